#include "first_rank.h"

#include "boot/boot.h"

int first_rank_of(int node) {
    static int *first_ranks;
    if (!first_ranks) {
        first_ranks = fs_allocate_zeroed((size_t)fs_job.nodes, sizeof *first_ranks);
        for (int rank = fs_job.size - 1; rank >= 0; rank--)
            first_ranks[fs_job_node_of(rank)] = rank;
    }
    return first_ranks[node];
}

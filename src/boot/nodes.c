#include "boot/nodes.h"

#include <stdlib.h>

// From `first_rank` up to the next span's, consecutive nodes take `ranks_each` ranks in turn. The
// usual block placement is one span, however large the job.
typedef struct {
    int first_rank, first_node, ranks_each;
} span;

static span *spans;
static size_t span_count;
static int *neighbours; // the ranks of this node, ascending

static int node_in(const span *range, int rank) {
    return range->first_node + (rank - range->first_rank) / range->ranks_each;
}

static void extend_spans(int rank, int node) {
    if (span_count) {
        span *last = &spans[span_count - 1];
        if (node == last->first_node && rank == last->first_rank + last->ranks_each)
            last->ranks_each++;
        if (node == node_in(last, rank)) return;
    }
    spans = fs_reallocate(spans, span_count + 1, sizeof *spans);
    spans[span_count++] = (span){rank, node, 1};
}

// The last block is one host's, which may still grow. Once it cannot, it may join the one before.
static void close_last_block(fs_host_layout *layout) {
    if (layout->count < 2) return;
    fs_host_block *last = &layout->blocks[layout->count - 1], *before = last - 1;
    if (before->first_host + before->hosts != last->first_host ||
        before->ranks_each != last->ranks_each)
        return;
    before->hosts++;
    layout->count--;
}

void fs_host_layout_add(fs_host_layout *layout, int host) {
    if (layout->count > 0 && layout->blocks[layout->count - 1].first_host == host) {
        layout->blocks[layout->count - 1].ranks_each++;
        return;
    }
    close_last_block(layout);
    layout->blocks = fs_reallocate(layout->blocks, layout->count + 1, sizeof *layout->blocks);
    layout->blocks[layout->count++] = (fs_host_block){host, 1, 1};
}

// Deals out the ranks in order, telling each one's host.
typedef struct {
    const fs_host_layout *layout;
    size_t block;
    int64_t dealt; // in that block
} rank_cursor;

static int next_host(rank_cursor *deal) {
    const fs_host_block *block = &deal->layout->blocks[deal->block];
    int host = block->first_host + (int)(deal->dealt / block->ranks_each);
    if (++deal->dealt == (int64_t)block->hosts * block->ranks_each) {
        deal->block++;
        deal->dealt = 0;
    }
    return host;
}

typedef struct {
    int first_rank, size, seen;
    int piece, node; // those of the last rank seen
} host_tally;

static void number_nodes(const fs_host_layout *layout, host_tally *hosts, int pieces) {
    rank_cursor deal = {.layout = layout};
    fs_job.nodes = fs_job.hosts = 0;
    for (int rank = 0; rank < fs_job.size; rank++) {
        host_tally *host = &hosts[next_host(&deal)];
        int piece = (int)((int64_t)host->seen * pieces / host->size);
        if (host->seen == 0 || piece != host->piece) host->node = fs_job.nodes++;
        if (host->seen++ == 0) {
            host->first_rank = rank;
            fs_job.hosts++;
        }
        host->piece = piece;
        extend_spans(rank, host->node);
        if (rank != fs_job.rank) continue;
        fs_job.node = host->node;
        fs_job.host_first = host->first_rank;
        fs_job.host_size = host->size;
    }
}

static void list_neighbours(void) {
    neighbours = fs_allocate_zeroed((size_t)fs_job.host_size, sizeof *neighbours);
    fs_job.node_size = 0;
    for (int rank = 0; rank < fs_job.size; rank++) {
        if (rank == fs_job.rank) fs_job.node_index = fs_job.node_size;
        if (fs_job_node_of(rank) == fs_job.node) neighbours[fs_job.node_size++] = rank;
    }
    fs_job.node_first = neighbours[0];
    fs_job.node_span = neighbours[fs_job.node_size - 1] - neighbours[0] + 1;
}

void fs_nodes_map(const fs_host_layout *layout, int pieces) {
    host_tally *hosts = fs_allocate_zeroed((size_t)fs_job.size, sizeof *hosts);
    rank_cursor deal = {.layout = layout};
    for (int rank = 0; rank < fs_job.size; rank++) hosts[next_host(&deal)].size++;
    number_nodes(layout, hosts, pieces);
    free(hosts);
    list_neighbours();
}

void fs_nodes_forget(void) {
    free(spans);
    free(neighbours);
    spans = NULL;
    neighbours = NULL;
    span_count = 0;
}

int fs_job_node_of(int rank) {
    size_t low = 0, high = span_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (spans[middle].first_rank <= rank)
            low = middle;
        else
            high = middle;
    }
    return node_in(&spans[low], rank);
}

static int compare_ranks(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

int fs_job_search_node(int rank) {
    const int *found =
        bsearch(&rank, neighbours, (size_t)fs_job.node_size, sizeof rank, compare_ranks);
    return found ? (int)(found - neighbours) : -1;
}

int fs_job_rank_at(int node_index) { return neighbours[node_index]; }

// The launcher's client serves one thread at a time. The library's progress thread does not compete
// for it: that answers only peers whose addresses the main thread has looked up already. So nothing
// here takes the engine lock, and peers are served while this rank waits in a fence.
#include "exchange.h"

#include "boot/boot.h"
#include "first_rank.h"
#include "watchdog.h"

#include <stdlib.h>

#define NODE_KEY "doctor-node"
#define RANK_KEY "doctor-rank"
#define BROADCAST_KEY "doctor-all"

static void require(int status) {
    if (status != MPI_SUCCESS) fs_fatal("%s", fs_error_cause());
}

static void fence(void) {
    watch_launcher("the other ranks");
    require(fs_boot_fence());
}

// Every node's store gets a copy, so the zeros at the end stay here.
static void publish(const char *key, const void *record, size_t bytes) {
    while (bytes > 1 && ((const char *)record)[bytes - 1] == 0) bytes--;
    watch_launcher("the launcher");
    require(fs_boot_publish(key, record, bytes));
}

static void look_up(int rank, const char *key, void *zeroed_record, size_t bytes) {
    watch_launcher("the launcher");
    require(fs_boot_lookup(rank, key, zeroed_record, bytes, NULL));
}

bool exchange_all_can_go_on(bool this_rank_can) {
    watch_launcher("the other ranks");
    int can = this_rank_can && !watchdog_failure().happened;
    require(fs_boot_minimum(&can, 1));
    return can;
}

void exchange_gather_nodes(const own_facts *own, job_facts *job) {
    if (fs_job.node_index == 0) publish(NODE_KEY, &own->node, sizeof own->node);
    fence();
    if (fs_job.rank != 0) return;
    job->node_count = fs_job.nodes;
    job->nodes = fs_allocate_zeroed((size_t)fs_job.nodes, sizeof *job->nodes);
    for (int node = 0; node < fs_job.nodes; node++)
        look_up(first_rank_of(node), NODE_KEY, &job->nodes[node], sizeof *job->nodes);
}

void exchange_gather_ranks(const own_facts *own, job_facts *job) {
    publish(RANK_KEY, &own->rank, sizeof own->rank);
    fence();
    if (fs_job.rank != 0) return;
    job->rank_count = fs_job.size;
    job->ranks = fs_allocate_zeroed((size_t)fs_job.size, sizeof *job->ranks);
    for (int rank = 0; rank < fs_job.size; rank++)
        look_up(rank, RANK_KEY, &job->ranks[rank], sizeof *job->ranks);
}

typedef struct {
    char text[32];
} link_key;

// A launcher takes each key only once.
static link_key link_key_of(int gathering, int round) {
    link_key key;
    snprintf(key.text, sizeof key.text, "doctor-%d-%d", gathering, round);
    return key;
}

static void append_link(job_facts *job, int node, link_key key) {
    look_up(first_rank_of(node), key.text, &job->links[job->link_count++], sizeof *job->links);
}

void exchange_gather_links(const own_facts *own, job_facts *job) {
    static int gatherings;
    int rounds = schedule_rounds(fs_job.nodes), gathering = gatherings++;
    for (int round = 0; fs_job.node_index == 0 && round < rounds; round++)
        publish(link_key_of(gathering, round).text, &own->links[round], sizeof *own->links);
    fence();
    if (fs_job.rank != 0) return;
    free(job->links);
    job->links = fs_allocate_zeroed((size_t)fs_job.nodes * (size_t)rounds, sizeof *job->links);
    job->link_count = 0;
    for (int node = 0; node < fs_job.nodes; node++) {
        for (int round = 0; round < rounds; round++) {
            int partner = schedule_partner(fs_job.nodes, round, node);
            if (partner >= node) append_link(job, node, link_key_of(gathering, round));
            if (partner > node) append_link(job, partner, link_key_of(gathering, round));
        }
    }
}

void exchange_broadcast(void *record, size_t bytes) {
    if (fs_job.rank == 0) publish(BROADCAST_KEY, record, bytes);
    fence();
    if (fs_job.rank != 0) look_up(0, BROADCAST_KEY, record, bytes);
}

void exchange_close(void) {
    fence();
    fs_boot_finalize();
    watch_nothing();
}

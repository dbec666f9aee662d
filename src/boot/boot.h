// The job: who this process is, where the other ranks run, and the launcher's key store.
#ifndef FS_BOOT_BOOT_H
#define FS_BOOT_BOOT_H

#include "core/select.h"

enum { FS_JOB_KEY_BYTES = 16 };

// Constant after fs_boot_init. A node is a host, or the part of one that FARSIDE_NODES cuts out.
typedef struct {
    int rank, size;
    int node, nodes;           // nodes are numbered from 0, in order of their lowest rank
    int node_index, node_size; // this rank among its node's ranks, in rank order
    int node_first, node_span; // its lowest rank, and the count from that to its highest
    int hosts, host_size;      // host_size: the ranks on this host, whatever FARSIDE_NODES says
    int host_first;            // the lowest of those
    int host_cpus;             // how many CPUs they may use between them
    int host_launcher;         // the process that they all descend from, past any wrappers; or 0
    int application;           // MPI_APPNUM
    uint64_t id;               // random; may appear in names that others can see
    unsigned char key[FS_JOB_KEY_BYTES]; // random and secret; proves membership of the job
} fs_job_state;

extern FS_INTERNAL fs_job_state fs_job;
extern const fs_framework fs_boot_framework;

// Also tells core the rank for its log lines, and how to abort the job.
int fs_boot_init(void);
// Its two halves. The first is local, and finds the rank, the size and the application. The second
// waits for every rank, and needs no engine lock.
int fs_boot_open(void);
int fs_boot_join(void);
void fs_boot_finalize(void);

// Takes the same time wherever the keys differ.
bool fs_job_key_matches(const unsigned char key[FS_JOB_KEY_BYTES]);

// The job's size, at any time. Before fs_boot_init it is what the launcher's variables say, or 0.
int fs_job_expected_size(void);

int fs_job_node_of(int rank);
// A rank's index on this node, or -1 if it runs on another; and the reverse.
int fs_job_search_node(int rank);
static inline int fs_job_node_index_of(int rank) {
    int distance = rank - fs_job.node_first;
    if ((unsigned)distance >= (unsigned)fs_job.node_span) return -1;
    return FS_LIKELY(fs_job.node_span == fs_job.node_size) ? distance : fs_job_search_node(rank);
}
int fs_job_rank_at(int node_index);

// A value is published once, and others can look it up, at any time, after the next fence.
int fs_boot_publish(const char *key, const void *value, size_t bytes);
int fs_boot_fence(void);
int fs_boot_lookup(int rank, const char *key, void *value, size_t capacity, size_t *bytes);

// Collective over the job: replaces each value by its minimum over all ranks. Includes a fence.
int fs_boot_minimum(int *values, size_t count);

#endif

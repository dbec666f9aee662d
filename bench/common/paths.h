// Which way one-sided operations took, by Farside's performance variables.
#ifndef BENCH_PATHS_H
#define BENCH_PATHS_H

// Sums over all ranks. With another MPI they are all 0.
typedef struct {
    double by_nic, by_target;        // operations between nodes, by what carried them out
    double cache_hits, cache_misses; // of the registration cache
} bench_paths;

// Counting slows every operation down, so nothing is timed between these two. Both are collective.
void paths_start(void);
bench_paths paths_finish(void);

#endif

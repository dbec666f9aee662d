// The tests in which each origin has one target. They differ only in their shape.
#include "../common/epoch.h"
#include "../common/job.h"
#include "../common/measure.h"
#include "options.h"
#include "stream.h"
#include "tests.h"

#include <stdlib.h>

enum { BURST = 64, LONG_BURST = 1024, BURST_BYTES = 4 << 20 };

// Whom a rank addresses, and who addresses it.
typedef struct {
    peers target, origins;
} roles;

typedef struct {
    roles roles;
    int burst, threads; // 0 is taken as 1
    bool is_strided, is_contended, target_computes;
} traffic_shape;

typedef struct {
    epochs epochs;
    stream streams[MOST_THREADS];
} traffic;

// ---- Roles. Launchers fill one node after another, so the ranks of a pair lie far apart.

static peers only(int peer) { return (peers){.count = 1, .first = peer}; }

// The first `pairs` ranks address the last ones.
static roles one_way(int pairs) {
    int distance = ranks - pairs;
    if (rank < pairs) return (roles){.target = only(rank + distance)};
    if (rank >= distance) return (roles){.origins = only(rank - distance)};
    return (roles){0};
}

static roles both_ways(void) {
    roles r = one_way(1);
    peers partner = r.target.count ? r.target : r.origins;
    return (roles){partner, partner};
}

static roles all_to_first(void) { return (roles){only(0), {.count = rank == 0 ? ranks : 0}}; }

// ---- The run

static void run_rounds(void *state, int thread, int count) {
    traffic *t = state;
    while (count--) {
        round_open(&t->epochs);
        if (t->epochs.target_count) stream_issue_burst(&t->streams[thread]);
        round_close(&t->epochs);
    }
}

static size_t greatest_common_divisor(size_t a, size_t b) {
    return b ? greatest_common_divisor(b, a % b) : a;
}

// Blocks are smaller where --block does not divide the size. Bursts of large operations are
// shorter, to bound the memory.
static slot_layout layout_of(const bench_trial *trial, const traffic_shape *shape) {
    size_t slots = BURST_BYTES / trial->bytes;
    if (slots > (size_t)shape->burst) slots = (size_t)shape->burst;
    size_t block = greatest_common_divisor(trial->bytes, options.block);
    return (slot_layout){.words = trial->bytes / sizeof(word),
                         .block = shape->is_strided ? block / sizeof(word) : 0,
                         .slots = slots ? (int)slots : 1};
}

static bench_result run(const bench_trial *trial, traffic_shape shape) {
    slot_layout layout = layout_of(trial, &shape);
    int threads = shape.threads ? shape.threads : 1;
    int streams = shape.roles.target.count ? threads : 0;
    size_t words = layout.words * (size_t)(layout.slots * threads);
    window w = window_create(trial->flavor, layout_position(&layout, words));
    traffic *t = allocate(1, sizeof *t);
    for (int i = 0; i < streams; i++)
        t->streams[i] = stream_create(&w, trial->operation, layout, shape.roles.target.first, i);

    t->epochs = epochs_start(&w, trial->sync, shape.roles.target, shape.roles.origins);
    bench_timing timing =
        measure(&(workload){.run_rounds = epochs_involve_us(&t->epochs) ? run_rounds : NULL,
                            .state = t,
                            .operations = streams ? layout.slots : 0,
                            .threads = threads,
                            .computes = shape.target_computes && shape.roles.origins.count});
    epochs_finish(&t->epochs);
    window_settle(&w);

    // Only contention may make a compare-and-swap miss.
    long ours = trial->operation == GET ? 0 : timing.rounds, updates = ours;
    if (shape.is_contended) {
        ours -= stream_missed_swaps(&t->streams[0]);
        MPI_Allreduce(&ours, &updates, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    }
    if (shape.roles.origins.count) stream_verify_target(&w, trial->operation, &layout, updates);
    for (int i = 0; i < streams; i++) {
        stream_verify_origin(&t->streams[i], ours, updates - ours);
        stream_free(&t->streams[i]);
    }
    free(t);
    return window_finish(&w, timing);
}

bench_result run_latency(const bench_trial *trial) {
    return run(trial, (traffic_shape){one_way(1)});
}

bench_result run_bandwidth(const bench_trial *trial) {
    return run(trial, (traffic_shape){one_way(1), .burst = BURST});
}

bench_result run_bidirectional(const bench_trial *trial) {
    return run(trial, (traffic_shape){both_ways(), .burst = BURST});
}

bench_result run_rate(const bench_trial *trial) {
    return run(trial, (traffic_shape){one_way(ranks / 2), .burst = LONG_BURST});
}

bench_result run_busy(const bench_trial *trial) {
    return run(trial, (traffic_shape){one_way(1), .target_computes = true});
}

bench_result run_strided(const bench_trial *trial) {
    return run(trial, (traffic_shape){one_way(1), .is_strided = true});
}

bench_result run_threads(const bench_trial *trial) {
    return run(trial, (traffic_shape){one_way(1), .burst = BURST, .threads = options.threads});
}

bench_result run_contention(const bench_trial *trial) {
    return run(trial, (traffic_shape){all_to_first(), .is_contended = true});
}

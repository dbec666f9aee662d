// Advice on a window. Each rule quotes the counts that it follows from, and is given only if the
// time that was measured for them matters to the run. docs/report.md lists the rules.
#include "report/summary.h"

#include "boot/boot.h"

enum {
    MANY = 10000, // below this, no change of route would be noticed
    LONG_WAIT_NS = 100000000,
};

static fs_cost cost_of(const fs_win_record *window, fs_pattern_of_use pattern) {
    return window->evidence.costs[pattern];
}

// Each rule returns the time at stake, over all ranks, or 0 if the counts do not show its pattern.

static uint64_t map_memory(const fs_win_record *window, fs_text *out) {
    fs_cost small = cost_of(window, FS_SMALL_UNMAPPED);
    if (small.count < MANY) return 0;
    bool are_puts = fs_counts_operations(&window->counts, FS_EVERY, FS_ROUTE_UNMAPPED, FS_EVERY) ==
                    fs_counts_operations(&window->counts, FS_OSC_PUT, FS_ROUTE_UNMAPPED, FS_EVERY);
    fs_text_add(out, " ", "It took %s small %s on memory that the node has not mapped.",
                fs_figure_count(small.count).chars, are_puts ? "puts" : "operations");
    fs_text_add(out, " ",
                "On memory from MPI_Alloc_mem or MPI_Win_allocate, each would be a plain copy.");
    if (!window->asks_for_mapping)
        fs_text_add(out, " ", "FARSIDE_MAP_USER_MEMORY=1 maps it with no change to the program.");
    else if (*window->unmapped_because)
        fs_text_add(out, " ", "Mapping was asked for and declined: %s.", window->unmapped_because);
    else
        fs_text_add(out, " ", "Only whole pages are mapped, so aligning it to pages would do too.");
    return small.ns;
}

static uint64_t combine_transfers(const fs_win_record *window, fs_text *out) {
    fs_cost small = cost_of(window, FS_SMALL_TRANSFERS);
    uint64_t joinable = cost_of(window, FS_JOINABLE_TRANSFERS).count;
    if (joinable < MANY / 2 || small.count < MANY) return 0;
    fs_text_add(
        out, " ",
        "%s puts and gets of at most %s crossed the network, and %s of them followed another "
        "to the same target with no synchronisation between. One call with a longer buffer "
        "or a derived datatype costs less.",
        fs_figure_count(small.count).chars, fs_figure_bytes(FS_SMALL_OPERATION_BYTES).chars,
        fs_figure_count(joinable).chars);
    return (uint64_t)((double)small.ns * (double)joinable / (double)small.count);
}

// A flush after a get or a fetch proves nothing, since the next step may need the value.
static uint64_t flush_less(const fs_win_record *window, fs_text *out) {
    fs_cost lone = cost_of(window, FS_LONE_FLUSHES);
    if (lone.count < MANY / 2) return 0;
    fs_text_add(
        out, " ",
        "%s flushes each completed one put or accumulate, and the very next call was another. "
        "Operations from separate buffers can share one flush, and MPIX_Win_order keeps "
        "them in order where that matters.",
        fs_figure_count(lone.count).chars);
    return lone.ns;
}

static uint64_t use_word_mode(const fs_win_record *window, fs_text *out) {
    fs_cost atomics = cost_of(window, FS_CPU_ATOMICS);
    if (atomics.count < MANY || !window->has_nic_atomics || window->has_word_mode ||
        window->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        return 0;
    fs_text_add(
        out, " ",
        "%s atomic operations of at most 8 bytes went as messages, for the target's CPU to "
        "apply. The NIC takes those on 8-byte integers by itself, unless other accumulates "
        "keep touching the same words. With the info key mpi_accumulate_granularity set to 8, "
        "it takes all on 8-byte elements.",
        fs_figure_count(atomics.count).chars);
    return atomics.ns;
}

static uint64_t lock_less(const fs_win_record *window, fs_text *out) {
    const fs_counts *counts = &window->counts;
    fs_cost locks = cost_of(window, FS_CONTENDED_LOCKS);
    fs_text_add(
        out, " ",
        "%s of its %s locks waited long for their turn. A shorter epoch frees its lock sooner.",
        fs_figure_count(locks.count).chars, fs_figure_count(counts->calls[FS_SYNC_LOCK]).chars);
    uint64_t all = fs_counts_traffic(counts, FS_EVERY, FS_EVERY).operations;
    if (all > 0 && all == fs_counts_traffic(counts, FS_OSC_ACCUMULATE, FS_EVERY).operations)
        fs_text_add(
            out, " ",
            "All of its operations were accumulates, which are atomic under shared locks too.");
    return locks.ns;
}

static uint64_t fence_less(const fs_win_record *window, fs_text *out) {
    fs_cost barriers = cost_of(window, FS_FENCE_BARRIERS);
    fs_text_add(
        out, " ",
        "In %s calls of MPI_Win_fence, its ranks waited for each other. A fence waits for the "
        "slowest rank of all. Even out the work, or use MPI_Win_post and MPI_Win_start, "
        "which wait only for neighbours.",
        fs_figure_count(barriers.count).chars);
    return barriers.ns;
}

// Some waiting is part of any program, so it must be more of the run before it is worth a change.
static const struct {
    const char *topic;
    uint64_t (*weigh)(const fs_win_record *window, fs_text *out);
    uint64_t least_percent, least_ns; // of the time at stake
} rules[] = {
    {"map_memory", map_memory, 1},
    {"combine_transfers", combine_transfers, 1},
    {"flush_less", flush_less, 1},
    {"use_word_mode", use_word_mode, 1},
    {"lock_less", lock_less, 25, LONG_WAIT_NS},
    {"fence_less", fence_less, 25, LONG_WAIT_NS},
};

const char *fs_advice_topic(size_t rule) {
    return rule < FS_LENGTH(rules) ? rules[rule].topic : NULL;
}

// A group's windows may have different members. Taking them for as many ranks as they could be
// never overstates the time.
bool fs_advise(size_t rule, const fs_summary *summary, const fs_win_record *window,
               fs_advice *out) {
    *out = (fs_advice){0};
    uint64_t ranks = FS_MIN(window->memberships, (uint64_t)fs_job.size);
    uint64_t ns = out->at_stake_ns = rules[rule].weigh(window, &out->text) / ranks;
    if (ns == 0 || ns < rules[rule].least_ns ||
        ns * 100 < summary->elapsed_ns * rules[rule].least_percent)
        return false;
    fs_text_add(&out->text, " ", "At stake: up to %s of the run's %s, on average over its ranks.",
                fs_figure_time(ns).chars, fs_figure_time(summary->elapsed_ns).chars);
    return true;
}

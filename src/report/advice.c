// Advice on a window. Each rule quotes the counts that it follows from. docs/report.md lists them.
#include "report/summary.h"

enum {
    MANY = 10000,      // below this, no change of route would be noticed
    SMALL_CLASSES = 6, // up to 256 bytes
    LONG_WAIT_NS = 100000000,
};

static uint64_t small_operations(const fs_win_record *window, int verb, int route) {
    uint64_t sum = 0;
    for (int size_class = 0; size_class < SMALL_CLASSES; size_class++)
        sum += fs_counts_operations(&window->counts, verb, route, size_class);
    return sum;
}

static bool map_memory(FS_UNUSED const fs_summary *summary, const fs_win_record *window,
                       fs_text *out) {
    uint64_t count = small_operations(window, FS_EVERY, FS_ROUTE_UNMAPPED);
    if (count < MANY) return false;
    bool are_puts = count == small_operations(window, FS_OSC_PUT, FS_ROUTE_UNMAPPED);
    fs_text_add(out, " ", "It took %s small %s on memory that the node has not mapped.",
                fs_figure_count(count).chars, are_puts ? "puts" : "operations");
    fs_text_add(out, " ",
                "On memory from MPI_Alloc_mem or MPI_Win_allocate, each would be a plain copy.");
    if (!window->asks_for_mapping)
        fs_text_add(out, " ", "FARSIDE_MAP_USER_MEMORY=1 maps it with no change to the program.");
    else if (*window->unmapped_because)
        fs_text_add(out, " ", "Mapping was asked for and declined: %s.", window->unmapped_because);
    else
        fs_text_add(out, " ", "Only whole pages are mapped, so aligning it to pages would do too.");
    return true;
}

static bool combine_transfers(FS_UNUSED const fs_summary *summary, const fs_win_record *window,
                              fs_text *out) {
    uint64_t count = 0;
    for (int route = FS_ROUTE_NETWORK; route <= FS_ROUTE_MESSAGES; route++)
        count += small_operations(window, FS_OSC_PUT, route) +
                 small_operations(window, FS_OSC_GET, route);
    if (count < MANY) return false;
    fs_text_add(out, " ",
                "%s puts and gets of at most %s crossed the network. Where several go to one "
                "target, one call with a longer buffer or a derived datatype costs less.",
                fs_figure_count(count).chars,
                fs_figure_bytes(fs_size_class_limit(SMALL_CLASSES - 1)).chars);
    return true;
}

static bool flush_less(FS_UNUSED const fs_summary *summary, const fs_win_record *window,
                       fs_text *out) {
    const fs_counts *counts = &window->counts;
    uint64_t all = fs_counts_traffic(counts, FS_EVERY, FS_EVERY).operations;
    uint64_t unmapped = all - fs_counts_traffic(counts, FS_EVERY, FS_ROUTE_MAPPED).operations;
    uint64_t completions = counts->calls[FS_SYNC_FLUSH] + counts->calls[FS_SYNC_UNLOCK];
    if (unmapped < MANY || completions < all / 2) return false;
    fs_text_add(out, " ",
                "It had %s flushes and unlocks for %s operations, of which %s needed a round trip "
                "to complete. Operations that do not depend on each other can share one flush.",
                fs_figure_count(completions).chars, fs_figure_count(all).chars,
                fs_figure_count(unmapped).chars);
    return true;
}

static bool use_word_mode(FS_UNUSED const fs_summary *summary, const fs_win_record *window,
                          fs_text *out) {
    uint64_t count = 0;
    for (int verb = FS_OSC_ACCUMULATE; verb < FS_OSC_VERBS; verb++)
        count += fs_counts_operations(&window->counts, verb, FS_ROUTE_MESSAGES, 0);
    if (count < MANY || !window->has_nic_atomics || window->has_word_mode ||
        window->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        return false;
    fs_text_add(
        out, " ",
        "%s atomic operations of at most 8 bytes went as messages, for the target's CPU to "
        "apply. The NIC takes those on 8-byte integers by itself, unless other accumulates "
        "keep touching the same words. With the info key mpi_accumulate_granularity set to 8, "
        "it takes all on 8-byte elements.",
        fs_figure_count(count).chars);
    return true;
}

// Begins the advice if the window's ranks spent a quarter of the run in these waits.
static bool waits_long(const fs_summary *summary, const fs_win_record *window, fs_sync kind,
                       fs_text *out) {
    uint64_t mean_ns = window->counts.waited_ns[kind] / (uint64_t)window->ranks;
    if (mean_ns < LONG_WAIT_NS || mean_ns < summary->elapsed_ns / 4) return false;
    fs_text_add(out, " ", "On average its ranks waited %s of the run's %s in MPI_Win_%s.",
                fs_figure_time(mean_ns).chars, fs_figure_time(summary->elapsed_ns).chars,
                fs_sync_names[kind]);
    return true;
}

static bool lock_less(const fs_summary *summary, const fs_win_record *window, fs_text *out) {
    if (!waits_long(summary, window, FS_SYNC_LOCK, out)) return false;
    fs_text_add(out, " ",
                "Accumulates are atomic under shared locks, which wait only for "
                "exclusive ones; and a shorter epoch frees its lock sooner.");
    return true;
}

static bool fence_less(const fs_summary *summary, const fs_win_record *window, fs_text *out) {
    if (!waits_long(summary, window, FS_SYNC_FENCE, out)) return false;
    fs_text_add(out, " ",
                "A fence waits for the slowest rank of all. Even out the work, or use "
                "MPI_Win_post and MPI_Win_start, which wait only for neighbours.");
    return true;
}

static const struct {
    const char *topic;
    bool (*applies)(const fs_summary *summary, const fs_win_record *window, fs_text *out);
} rules[] = {
    {"map_memory", map_memory}, {"combine_transfers", combine_transfers},
    {"flush_less", flush_less}, {"use_word_mode", use_word_mode},
    {"lock_less", lock_less},   {"fence_less", fence_less},
};

const char *fs_advice_topic(size_t rule) {
    return rule < FS_LENGTH(rules) ? rules[rule].topic : NULL;
}

bool fs_advise(size_t rule, const fs_summary *summary, const fs_win_record *window, fs_text *out) {
    *out = (fs_text){0};
    return rules[rule].applies(summary, window, out);
}

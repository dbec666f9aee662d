#include "osc/monitor/counts.h"

#include "core/map.h"
#include "osc/monitor/ledger.h"

const char *const fs_verb_names[] = {"put", "get", "accumulate", "fetch", "compare_and_swap"};
const char *const fs_route_names[] = {"mapped", "unmapped", "network", "messages"};
const char *const fs_sync_names[] = {"fence",       "post", "start",     "complete",
                                     "wait",        "lock", "unlock",    "flush",
                                     "notify_wait", "free", "operation", "other"};

fs_counts fs_osc_totals;
static fs_map traffic_by_target; // only of the ranks in use

static bool selects(int selector, int value) { return selector == FS_EVERY || selector == value; }

uint64_t fs_counts_operations(const fs_counts *counts, int verb, int route, int size_class) {
    uint64_t sum = 0;
    for (int v = 0; v < FS_OSC_VERBS; v++)
        for (int r = 0; r < FS_ROUTES; r++)
            for (int s = 0; s < FS_SIZE_CLASSES; s++)
                if (selects(verb, v) && selects(route, r) && selects(size_class, s))
                    sum += counts->operations[v][r][s];
    return sum;
}

fs_traffic fs_counts_traffic(const fs_counts *counts, int verb, int route) {
    fs_traffic sum = {.operations = fs_counts_operations(counts, verb, route, FS_EVERY)};
    for (int v = 0; v < FS_OSC_VERBS; v++)
        for (int r = 0; r < FS_ROUTES; r++)
            if (selects(verb, v) && selects(route, r)) sum.bytes += counts->bytes[v][r];
    return sum;
}

void fs_counts_add(fs_counts *sum, const fs_counts *more) {
    uint64_t *to = (uint64_t *)sum;
    const uint64_t *from = (const uint64_t *)more;
    for (size_t word = 0; word < sizeof *sum / sizeof(uint64_t); word++) to[word] += from[word];
}

fs_traffic fs_osc_traffic_to(int job_rank) {
    const fs_traffic *traffic = fs_map_find(&traffic_by_target, (uint64_t)job_rank);
    return traffic ? *traffic : (fs_traffic){0};
}

static void count_in(fs_counts *counts, fs_route route, const fs_osc_operation *operation) {
    int size_class = 0;
    while (size_class < FS_SIZE_CLASSES - 1 && operation->bytes > fs_size_class_limit(size_class))
        size_class++;
    counts->operations[operation->verb][route][size_class]++;
    counts->bytes[operation->verb][route] += operation->bytes;
}

void fs_osc_count(const fs_osc_peer *peer, fs_route route, const fs_osc_operation *operation) {
    const fs_win *win = peer->win;
    count_in(&fs_osc_totals, route, operation);
    if (win->record) {
        count_in(&win->record->counts, route, operation);
        fs_evidence_note_operation(&win->record->evidence, win->targets[peer->rank].peer, route,
                                   operation);
    }

    uint64_t target = (uint64_t)peer->job_rank;
    fs_traffic *traffic = fs_map_find(&traffic_by_target, target);
    if (!traffic) fs_map_set(&traffic_by_target, target, traffic = FS_NEW(fs_traffic));
    traffic->operations++;
    traffic->bytes += operation->bytes;
}

#include "osc/monitor/evidence.h"

enum { CONTENDED_NS = 200000 };

const char *const fs_pattern_of_use_names[] = {
    "small_unmapped", "small_transfers", "cpu_atomics",   "joinable_transfers",
    "lone_flushes",   "contended_locks", "fence_barriers"};

// What one call has done.
typedef struct {
    uint64_t began_ns;
    unsigned patterns;          // of its operation
    const fs_evidence *written; // the window's, if it was a put or an accumulate on a link
    const fs_evidence *flushed; // the same, if it flushed that operation alone
    uint64_t flush_ns;
} deed;

// The windows are only compared, so they may have been freed.
static _Thread_local deed current, previous;

static void charge(fs_evidence *evidence, unsigned patterns, fs_cost cost) {
    for (unsigned pattern = 0; patterns >> pattern; pattern++) {
        if (!(patterns >> pattern & 1)) continue;
        evidence->costs[pattern].count += cost.count;
        evidence->costs[pattern].ns += cost.ns;
    }
}

void fs_evidence_begin_call(fs_sync kind) {
    previous = current;
    current = (deed){kind == FS_SYNC_OTHER ? 0 : fs_now_ns()};
}

static unsigned patterns_of(fs_route route, const fs_osc_operation *operation) {
    if (operation->bytes > FS_SMALL_OPERATION_BYTES) return 0;
    if (route == FS_ROUTE_UNMAPPED) return 1U << FS_SMALL_UNMAPPED;
    if (!fs_osc_verb_is_atomic(operation->verb)) return 1U << FS_SMALL_TRANSFERS;
    return route == FS_ROUTE_MESSAGES && operation->bytes <= sizeof(uint64_t) ? 1U << FS_CPU_ATOMICS
                                                                              : 0;
}

// A notified transfer tells its target something by itself, so it cannot be joined to another.
static bool is_joinable(const fs_evidence *evidence, fs_osc_peer *peer,
                        const fs_osc_operation *operation) {
    if (operation->notifies) return false;
    uint64_t *last = &peer->small_transfer_rounds[operation->verb == FS_OSC_GET];
    bool follows = *last == evidence->round + 1;
    *last = evidence->round + 1;
    return follows;
}

// The clock starts again here, since the call may have waited for its target's post or lock.
void fs_evidence_note_operation(fs_evidence *evidence, fs_osc_peer *peer, fs_route route,
                                const fs_osc_operation *operation) {
    if (route == FS_ROUTE_MAPPED) return;
    unsigned patterns = patterns_of(route, operation);
    current = (deed){fs_now_ns(), patterns, fs_osc_fetches(operation->verb) ? NULL : evidence};
    charge(evidence, patterns, (fs_cost){.count = 1});
    if (patterns & 1U << FS_SMALL_TRANSFERS && is_joinable(evidence, peer, operation))
        evidence->costs[FS_JOINABLE_TRANSFERS].count++;
    if (current.written && previous.flushed == evidence)
        charge(evidence, 1U << FS_LONE_FLUSHES, (fs_cost){1, previous.flush_ns});
    evidence->shared_patterns =
        evidence->operations++ ? evidence->shared_patterns & patterns : patterns;
}

// MPI_Win_complete may spend its time on a late post, so that is charged to no operation.
static void end_round(fs_evidence *evidence, fs_sync kind, uint64_t spent_ns) {
    if (kind == FS_SYNC_FLUSH && evidence->operations == 1 && previous.written == evidence) {
        current.flushed = evidence;
        current.flush_ns = spent_ns;
    }
    if (kind != FS_SYNC_COMPLETE)
        charge(evidence, evidence->shared_patterns, (fs_cost){.ns = spent_ns});
    evidence->round++;
    evidence->operations = evidence->shared_patterns = 0;
}

void fs_evidence_end_call(fs_evidence *evidence, fs_sync kind, uint64_t waited_ns,
                          uint64_t barrier_ns) {
    if (!current.began_ns) return;
    uint64_t spent_ns = fs_now_ns() - current.began_ns;
    if (kind == FS_SYNC_OPERATION) charge(evidence, current.patterns, (fs_cost){.ns = spent_ns});
    if (kind == FS_SYNC_LOCK && waited_ns >= CONTENDED_NS)
        charge(evidence, 1U << FS_CONTENDED_LOCKS, (fs_cost){1, waited_ns});
    if (kind == FS_SYNC_FENCE) charge(evidence, 1U << FS_FENCE_BARRIERS, (fs_cost){1, barrier_ns});
    if (kind == FS_SYNC_FLUSH || kind == FS_SYNC_UNLOCK || kind == FS_SYNC_FENCE ||
        kind == FS_SYNC_COMPLETE)
        end_round(evidence, kind, spent_ns - FS_MIN(barrier_ns, spent_ns));
}

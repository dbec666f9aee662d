// The slow path of every operation: checks the epoch and the range.
#include "osc/fast.h"

#include "core/settings.h"
#include "osc/watch.h"

static int out_of_range(const fs_osc_peer *peer, ptrdiff_t displacement, ptrdiff_t low,
                        ptrdiff_t high) {
    return fs_error(MPI_ERR_RMA_RANGE,
                    "%td bytes at displacement %td (unit %zu, offset %td) do not fit in the %zu "
                    "bytes of target rank %d's window",
                    high - low, displacement, (size_t)peer->card.unit, low,
                    (size_t)peer->card.memory.bytes, peer->rank);
}

// Fills in the target buffer's base, and finds its span and the region that holds all of that.
static int place(fs_osc_peer *peer, ptrdiff_t displacement, fs_buffer *target, fs_span *touched,
                 fs_osc_region **region) {
    ptrdiff_t low = target->type->true_lb, high, start, first, end;
    if (target->type->dense)
        high = low + (ptrdiff_t)fs_buffer_bytes(target);
    else
        fs_datatype_span(target->type, target->count, &low, &high);
    if (peer->win->flavor == MPI_WIN_FLAVOR_DYNAMIC) {
        target->base = (uintptr_t)displacement;
        *touched = (fs_span){target->base + (uintptr_t)low, target->base + (uintptr_t)high};
        return fs_osc_peer_locate(peer, target, touched->low, touched->high, region);
    }
    if (__builtin_mul_overflow(displacement, peer->card.unit, &start) ||
        __builtin_add_overflow(start, low, &first) || __builtin_add_overflow(start, high, &end) ||
        first < 0 || (size_t)end > peer->card.memory.bytes)
        return out_of_range(peer, displacement, low, high);
    target->base = peer->card.memory.address + (uintptr_t)start;
    *touched = (fs_span){target->base + (uintptr_t)low, target->base + (uintptr_t)high};
    *region = &peer->memory;
    return MPI_SUCCESS;
}

int fs_osc_issue(fs_win *win, int rank, ptrdiff_t displacement, fs_osc_operation *operation) {
    fs_osc_peer *peer = fs_osc_peer_at(win, rank);
    FS_TRY(fs_osc_peer_access(peer));
    if (operation->bytes == 0) return MPI_SUCCESS;
    fs_osc_region *region;
    fs_span touched;
    FS_TRY(place(peer, displacement, &operation->target, &touched, &region));
    if (fs_osc_is_counting())
        fs_osc_count(peer, fs_osc_route_of(peer, region, touched, operation), operation);
    if (peer->card.word_mode && fs_osc_verb_is_atomic(operation->verb))
        return fs_osc_issue_words(peer, touched, operation);
    return fs_osc_route(peer, region, touched, operation);
}

// The setting is for programs that read a get's buffer before they unlock, which only mapped memory
// forgives.
int fs_win_issue(fs_win *win, int rank, ptrdiff_t displacement, fs_osc_operation *operation) {
    FS_TRY(fs_osc_issue(win, rank, displacement, operation));
    bool blocks = operation->verb == FS_OSC_GET && win->locked_peers &&
                  fs_setting_enabled(FS_SETTING_BLOCKING_GET);
    return blocks ? fs_win_flush(win, rank, FS_COMPLETE_LOCALLY) : MPI_SUCCESS;
}

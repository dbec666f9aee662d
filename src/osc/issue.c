// The slow path of every operation: check the epoch and the range, then pick the route.
#include "osc/fast.h"

#include "core/progress.h"

// A NIC takes a work request for each block. Many small ones go faster packed into messages.
enum { MANY_BLOCKS = 32, SMALL_BLOCK_BYTES = 256 };

static void *direct(const fs_buffer *buffer, size_t position) {
    return fs_buffer_is_contiguous(buffer) ? fs_buffer_start(buffer) + position : NULL;
}

// Waits come before the buffers are filled, since other threads use them meanwhile.
static bool try_step(const fs_osc_operation *operation, size_t position, const fs_osc_step *step,
                     const fs_run *runs, const fs_osc_reach *reach) {
    static _Alignas(FS_CACHE_LINE) char packed_outbound[FS_OSC_STEP_BYTES],
        packed_inbound[FS_OSC_STEP_BYTES];
    size_t out_bytes = fs_osc_step_outbound(step), in_bytes = fs_osc_step_inbound(step);
    // A small operand is copied, as it may share its buffer with the result.
    bool may_alias = in_bytes && out_bytes <= FS_CACHE_LINE;
    void *outbound = out_bytes && !may_alias ? direct(&operation->origin, position) : NULL;
    void *inbound = in_bytes ? direct(&operation->result, position) : NULL;
    if (out_bytes && !outbound)
        fs_buffer_pack(&operation->origin, position, out_bytes, outbound = packed_outbound);
    if (!fs_osc_step_apply(step, runs, outbound, inbound ? inbound : packed_inbound, reach))
        return false;
    if (in_bytes && !inbound)
        fs_buffer_unpack(&operation->result, position, in_bytes, packed_inbound);
    return true;
}

static void apply_mapped(const fs_osc_peer *peer, uintptr_t shift,
                         const fs_osc_operation *operation) {
    fs_buffer target = operation->target;
    target.base += shift;
    if (operation->verb == FS_OSC_PUT) {
        fs_buffer_copy(&target, &operation->origin, 0, operation->bytes);
    } else if (operation->verb == FS_OSC_GET) {
        fs_buffer_copy(&operation->result, &target, 0, operation->bytes);
    } else {
        fs_osc_reach reach = {peer->owner, .shift = shift};
        fs_run runs[FS_OSC_STEP_RUNS];
        for (size_t position = 0; position < operation->bytes;) {
            fs_osc_step step = fs_osc_step_cut(operation, position, FS_OSC_STEP_BYTES, runs);
            FS_POLL_UNTIL(try_step(operation, position, &step, runs, &reach));
            position += step.bytes;
        }
    }
    fs_osc_thread.has_stored |= operation->verb != FS_OSC_GET && operation->op != FS_OP_NO_OP;
}

static bool is_finely_scattered(const fs_osc_operation *operation) {
    if (fs_buffer_is_contiguous(&operation->target)) return false;
    fs_run runs[MANY_BLOCKS];
    size_t bytes = operation->bytes, blocks = 0;
    size_t count = fs_datatype_runs(operation->target.type, 0, &bytes, runs, MANY_BLOCKS);
    for (size_t i = 0; i < count; i++) blocks += runs[i].count;
    return blocks >= MANY_BLOCKS && bytes / blocks < SMALL_BLOCK_BYTES;
}

static fs_osc_link_kind link_for(const fs_osc_peer *peer, const fs_osc_region *region,
                                 const fs_osc_operation *operation) {
    if (peer->is_local) return FS_LINK_NODE;
    bool by_key = region && region->is_imported && !fs_osc_verb_is_atomic(operation->verb) &&
                  !is_finely_scattered(operation);
    return by_key ? FS_LINK_NETWORK : FS_LINK_MESSAGES;
}

int fs_osc_route(fs_osc_peer *peer, const fs_osc_region *region,
                 const fs_osc_operation *operation) {
    fs_win *win = peer->win;
    if (peer->rank == win->rank || (peer->is_local && region && region->is_mapped)) {
        apply_mapped(peer, region ? region->shift : 0, operation);
        return MPI_SUCCESS;
    }
    fs_osc_link_kind kind = link_for(peer, region, operation);
    int status = fs_osc_carrier(win, kind)->issue(&peer->links[kind], region ? region->imported : 0,
                                                  operation);
    fs_osc_peer_mark_dirty(peer);
    // One of these regions may be mapped, and the next accumulate on it must not overtake this one.
    if (!region && kind == FS_LINK_NODE) fs_osc_link_drain(peer, kind);
    return status;
}

static int out_of_range(const fs_osc_peer *peer, ptrdiff_t displacement, ptrdiff_t low,
                        ptrdiff_t high) {
    return fs_error(MPI_ERR_RMA_RANGE,
                    "%td bytes at displacement %td (unit %zu, offset %td) do not fit in the %zu "
                    "bytes of target rank %d's window",
                    high - low, displacement, (size_t)peer->card.unit, low,
                    (size_t)peer->card.memory.bytes, peer->rank);
}

// Fills in the target buffer's base, and finds the region that holds all of the buffer.
static int place(fs_osc_peer *peer, ptrdiff_t displacement, fs_buffer *target,
                 fs_osc_region **region) {
    ptrdiff_t low = target->type->true_lb, high, start, first, end;
    if (target->type->dense)
        high = low + (ptrdiff_t)fs_buffer_bytes(target);
    else
        fs_datatype_span(target->type, target->count, &low, &high);
    if (peer->win->flavor == MPI_WIN_FLAVOR_DYNAMIC) {
        target->base = (uintptr_t)displacement;
        return fs_osc_peer_locate(peer, target, target->base + (uintptr_t)low,
                                  target->base + (uintptr_t)high, region);
    }
    if (__builtin_mul_overflow(displacement, peer->card.unit, &start) ||
        __builtin_add_overflow(start, low, &first) || __builtin_add_overflow(start, high, &end) ||
        first < 0 || (size_t)end > peer->card.memory.bytes)
        return out_of_range(peer, displacement, low, high);
    target->base = peer->card.memory.address + (uintptr_t)start;
    *region = peer->recent_region = &peer->memory;
    return MPI_SUCCESS;
}

int fs_win_issue(fs_win *win, int rank, ptrdiff_t displacement, fs_osc_operation *operation) {
    fs_osc_peer *peer = fs_osc_peer_at(win, rank);
    if (FS_UNLIKELY(!peer->is_open)) FS_TRY(fs_osc_peer_open(peer));
    if (win->fence == FS_FENCE_TENTATIVE) win->fence = FS_FENCE_ACTIVE;
    if (operation->bytes == 0) return MPI_SUCCESS;
    fs_osc_region *region;
    FS_TRY(place(peer, displacement, &operation->target, &region));
    if (peer->card.word_mode && fs_osc_verb_is_atomic(operation->verb))
        return fs_osc_issue_words(peer, operation);
    return fs_osc_route(peer, region, operation);
}

// A dynamic window's card has a unit of 1 and no address, so one sum serves both kinds.
bool fs_osc_try_small_put(fs_osc_peer *peer, ptrdiff_t displacement, const void *data,
                          size_t bytes) {
    if (!peer || !peer->is_open || bytes > FS_OSC_SMALL_BYTES) return false;
    const fs_osc_region *region = peer->recent_region;
    uintptr_t address;
    if (!region || displacement < 0 ||
        __builtin_mul_overflow(displacement, peer->card.unit, &address))
        return false;
    address += peer->card.memory.address;
    size_t offset = address - region->extent.address;
    if (offset >= region->extent.bytes || bytes > region->extent.bytes - offset) return false;
    if (peer->is_local && region->is_mapped) {
        fs_osc_copy((void *)(address + region->shift), data, bytes);
        return fs_osc_thread.has_stored = true;
    }
    fs_osc_link_kind kind = peer->is_local        ? FS_LINK_NODE
                            : region->is_imported ? FS_LINK_NETWORK
                                                  : FS_LINK_MESSAGES;
    const fs_osc_component *carrier = fs_osc_carrier(peer->win, kind);
    if (!carrier->try_put ||
        !carrier->try_put(&peer->links[kind], region->imported, address, data, bytes))
        return false;
    fs_osc_peer_mark_dirty(peer);
    return true;
}

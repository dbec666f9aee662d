// Gives a checked operation to mapped memory, or to one of its peer's links.
#include "osc/fast.h"

#include "core/settings.h"
#include "osc/sm/sm.h"
#include "osc/watch.h"

// A NIC takes a work request for each block. Many small ones go faster packed into messages.
enum { MANY_BLOCKS = 32, SMALL_BLOCK_BYTES = 256 };

static bool can_be_cut(const fs_osc_operation *operation) {
    return operation->verb != FS_OSC_COMPARE_SWAP && fs_buffer_is_contiguous(&operation->target) &&
           (!fs_osc_sends(operation->verb, operation->op) ||
            fs_buffer_is_contiguous(&operation->origin)) &&
           (!fs_osc_fetches(operation->verb) || fs_buffer_is_contiguous(&operation->result));
}

static void copy_through_mapping(uintptr_t shift, const fs_osc_operation *operation, size_t bytes) {
    fs_buffer target = operation->target;
    target.base += shift;
    if (operation->verb == FS_OSC_PUT)
        fs_buffer_copy(&target, &operation->origin, 0, bytes);
    else
        fs_buffer_copy(&operation->result, &target, 0, bytes);
}

// Like any operation on mapped memory, it is done on return. Other threads may go on meanwhile.
static void copy_large(fs_osc_peer *peer, uintptr_t shift, const fs_osc_operation *operation) {
    fs_osc_link *link = &peer->links[FS_LINK_NODE];
    bool is_own = peer->rank == peer->win->rank;
    fs_choice *sharing = is_own ? NULL : fs_osc_sm_sharing(link, operation, FS_OSC_LARGE_BYTES);
    fs_turn turn = sharing ? fs_choice_next(sharing) : (fs_turn){0};
    uint64_t start_ns = fs_now_ns();
    size_t shared = turn.way ? fs_osc_sm_share_mapped(link, operation) : 0;
    unsigned depth = fs_engine_suspend();
    copy_through_mapping(shift, operation, operation->bytes - shared);
    fs_engine_resume(depth);
    if (shared) fs_osc_link_drain(peer, FS_LINK_NODE);
    if (turn.is_trial)
        fs_choice_report(sharing, turn.way, fs_now_ns() - start_ns, operation->bytes);
}

static void apply_mapped(fs_osc_peer *peer, uintptr_t shift, const fs_osc_operation *operation) {
    if (!fs_osc_verb_is_atomic(operation->verb)) {
        if (operation->bytes >= FS_OSC_LARGE_BYTES && can_be_cut(operation))
            copy_large(peer, shift, operation);
        else
            copy_through_mapping(shift, operation, operation->bytes);
    } else {
        fs_osc_accumulate_mapped(&(fs_osc_reach){peer->owner, .shift = shift}, operation);
    }
    fs_osc_thread.has_stored |= fs_osc_sends(operation->verb, operation->op);
}

static bool is_finely_scattered(const fs_osc_operation *operation) {
    size_t block_bytes = fs_buffer_block_bytes(&operation->target);
    return block_bytes < SMALL_BLOCK_BYTES && operation->bytes >= MANY_BLOCKS * block_bytes;
}

static fs_osc_link_kind link_for(fs_osc_peer *peer, const fs_osc_region *region,
                                 const fs_osc_operation *operation) {
    if (peer->is_local) return FS_LINK_NODE;
    bool by_key = region && region->is_imported && !fs_osc_verb_is_atomic(operation->verb) &&
                  !is_finely_scattered(operation) && !fs_osc_order_needs_messages(peer, operation);
    return by_key ? FS_LINK_NETWORK : FS_LINK_MESSAGES;
}

// A dynamic window's card has no address, so its offsets are addresses. An operation that took the
// shortcut would go unwatched.
static void leave_shortcut(fs_osc_peer *peer, const fs_osc_operation *operation,
                           fs_osc_shortcut way) {
    if ((operation->verb != FS_OSC_PUT && !way.step) || !way.put || fs_osc_is_watching()) return;
    way.offsets.low -= peer->card.memory.address;
    way.offsets.high -= peer->card.memory.address;
    peer->shortcut = way;
    peer->shortcut_limit = peer->is_open ? way.offsets.high : 0;
}

static void put_mapped(const void *data, size_t bytes, uintptr_t address,
                       FS_UNUSED fs_osc_link *link, uintptr_t shift) {
    fs_osc_thread.has_stored = true;
    fs_copy((void *)(address + shift), data, bytes);
}

static void route_to_mapping(fs_osc_peer *peer, const fs_osc_region *region,
                             const fs_osc_operation *operation) {
    if (region)
        leave_shortcut(peer, operation,
                       (fs_osc_shortcut){region->mapped, put_mapped, NULL, region->shift});
    apply_mapped(peer, region ? region->shift : 0, operation);
}

// As much of a region as is like the place where an operation starts, in not being mapped.
static fs_span unmapped_around(const fs_osc_peer *peer, const fs_osc_region *region,
                               const fs_osc_operation *operation) {
    fs_span whole = {region->extent.address, region->extent.address + region->extent.bytes};
    if (!peer->is_local || region->mapped.high == 0) return whole;
    return (uintptr_t)fs_buffer_start(&operation->target) < region->mapped.low
               ? (fs_span){whole.low, region->mapped.low}
               : (fs_span){region->mapped.high, whole.high};
}

// Whether a region's gets and accumulates take the link of its puts, and need nothing more.
static bool treats_verbs_alike(const fs_osc_peer *peer, const fs_osc_region *region) {
    return (peer->is_local || !region->is_imported) && !peer->card.word_mode &&
           !fs_setting_enabled(FS_SETTING_BLOCKING_GET);
}

// The shortcut is left before the issue, since the region can go once the operation is complete.
static int route_by_link(fs_osc_peer *peer, const fs_osc_region *region,
                         const fs_osc_operation *operation) {
    fs_osc_link_kind kind = link_for(peer, region, operation);
    const fs_osc_component *carrier = fs_osc_carrier(peer->win, kind);
    fs_osc_link *link = &peer->links[kind];
    if (FS_UNLIKELY(peer->is_ordered)) fs_osc_order_await(peer, kind);
    if (region && link->state && fs_buffer_is_contiguous(&operation->target) &&
        !operation->notifies)
        leave_shortcut(peer, operation,
                       (fs_osc_shortcut){unmapped_around(peer, region, operation), carrier->put,
                                         link, region->imported,
                                         treats_verbs_alike(peer, region) ? carrier->step : NULL});
    int status = carrier->issue(link, region ? region->imported : 0, operation);
    fs_osc_peer_mark_dirty(peer);
    return status;
}

// For an operation of which some elements may be mapped. A later accumulate on one of those is
// applied at once, and must not overtake this one.
static int route_across_mappings(fs_osc_peer *peer, const fs_osc_region *region,
                                 const fs_osc_operation *operation) {
    int status = route_by_link(peer, region, operation);
    if (fs_osc_verb_is_atomic(operation->verb)) fs_osc_link_drain(peer, FS_LINK_NODE);
    return status;
}

static fs_osc_operation part_of(const fs_osc_operation *whole, size_t from, size_t to) {
    fs_osc_operation part = *whole;
    part.bytes = to - from;
    part.origin.base += from;
    part.result.base += from;
    part.target.base += from;
    return part;
}

// The elements that lie wholly on mapped pages are applied here, and those at the edges are not.
static int route_by_page(fs_osc_peer *peer, const fs_osc_region *region,
                         const fs_osc_operation *operation, uintptr_t low) {
    size_t size = fs_osc_verb_is_atomic(operation->verb) ? operation->target.type->basic->size : 1;
    size_t lead = region->mapped.low - FS_MIN(region->mapped.low, low);
    size_t from = FS_MIN(operation->bytes, (lead + size - 1) / size * size);
    size_t to = FS_MAX(from, FS_MIN(operation->bytes, (region->mapped.high - low) / size * size));
    fs_osc_operation head = part_of(operation, 0, from), body = part_of(operation, from, to),
                     tail = part_of(operation, to, operation->bytes);
    if (head.bytes) FS_TRY(route_by_link(peer, region, &head));
    if (tail.bytes) FS_TRY(route_by_link(peer, region, &tail));
    if (body.bytes) apply_mapped(peer, region->shift, &body);
    return MPI_SUCCESS;
}

typedef enum { ALL_MAPPED, NONE_MAPPED, CUT_AT_EDGES, NOT_CUT } coverage;

static coverage coverage_of(const fs_osc_peer *peer, const fs_osc_region *region, fs_span touched,
                            const fs_osc_operation *operation) {
    if (!peer->is_local) return NONE_MAPPED;
    if (peer->rank == peer->win->rank) return ALL_MAPPED;
    if (!region) return NOT_CUT;
    if (fs_osc_region_maps(region, touched.low, touched.high)) return ALL_MAPPED;
    if (!fs_spans_overlap(region->mapped, touched)) return NONE_MAPPED;
    return can_be_cut(operation) ? CUT_AT_EDGES : NOT_CUT;
}

int fs_osc_route(fs_osc_peer *peer, const fs_osc_region *region, fs_span touched,
                 const fs_osc_operation *operation) {
    switch (coverage_of(peer, region, touched, operation)) {
    case ALL_MAPPED: route_to_mapping(peer, region, operation); return MPI_SUCCESS;
    case NONE_MAPPED: return route_by_link(peer, region, operation);
    case CUT_AT_EDGES: return route_by_page(peer, region, operation, touched.low);
    default: return route_across_mappings(peer, region, operation);
    }
}

fs_route fs_osc_route_of(fs_osc_peer *peer, const fs_osc_region *region, fs_span touched,
                         const fs_osc_operation *operation) {
    static const fs_route routes[FS_LINKS] = {[FS_LINK_NODE] = FS_ROUTE_UNMAPPED,
                                              [FS_LINK_NETWORK] = FS_ROUTE_NETWORK,
                                              [FS_LINK_MESSAGES] = FS_ROUTE_MESSAGES};
    if (fs_osc_takes_nic_atomics(peer, operation)) return FS_ROUTE_NETWORK;
    coverage covered = coverage_of(peer, region, touched, operation);
    return covered == ALL_MAPPED || covered == CUT_AT_EDGES
               ? FS_ROUTE_MAPPED
               : routes[link_for(peer, region, operation)];
}

// The slow path of every operation: checks its range, resolves its route, and issues it there.
#include "osc/access/access.h"

#include "core/agent.h"
#include "core/settings.h"
#include "core/wait.h"
#include "osc/access/lease_holder.h"
#include "osc/access/nic.h"
#include "osc/access/word.h"
#include "osc/endpoint/message.h"
#include "osc/window/dynamic.h"
#include "osc/window/region.h"
#include "osc/window/window.h"

// Where an operation lands.
typedef struct {
    fs_span touched;            // by the target's addresses
    const fs_region *region;    // NULL if it takes several; it may go during a wait
    const fs_held_lease *lease; // to use for it, or NULL; so may this
} place;

// The resolver's answer. Issuing, the shortcut and the listener all follow it.
typedef struct {
    fs_route route;
    enum {
        WHOLE,
        WHOLE_AND_WAIT, // some of its elements are mapped, where a later accumulate could overtake
        CUT_AT_EDGES,   // the pages in its middle are mapped, and its ends are not
        WORD_BY_WORD,
        UNDER_LEASE,
    } manner;
    fs_span extent; // the addresses around it that have the same route and key
    uintptr_t key;  // the network's, or the shift of mapped memory
} resolution;

// ---- The range

static int out_of_range(const fs_osc_peer *peer, ptrdiff_t displacement, ptrdiff_t low,
                        ptrdiff_t high) {
    const fs_window_descriptor *window = &peer->memory.descriptor;
    return fs_error(MPI_ERR_RMA_RANGE,
                    "%td bytes at displacement %td (unit %zu, offset %td) do not fit in the %zu "
                    "bytes of target rank %d's window",
                    high - low, displacement, (size_t)window->unit, low,
                    (size_t)window->memory.bytes, peer->rank);
}

// Also fills in the target buffer's base.
static int find_place(fs_osc_peer *peer, ptrdiff_t displacement, fs_buffer *target, place *out) {
    const fs_window_descriptor *window = &peer->memory.descriptor;
    bool is_dynamic = peer->win->flavor == MPI_WIN_FLAVOR_DYNAMIC;
    ptrdiff_t low = target->type->true_lb, high = low + (ptrdiff_t)fs_buffer_bytes(target);
    if (!target->type->dense) fs_datatype_span(target->type, target->count, &low, &high);
    ptrdiff_t offset;
    if (!is_dynamic &&
        (__builtin_mul_overflow(displacement, window->unit, &offset) ||
         __builtin_add_overflow(offset, low, &offset) ||
         !fs_osc_fits((fs_span){0, window->memory.bytes}, offset, (size_t)(high - low))))
        return out_of_range(peer, displacement, low, high);
    target->base = window->memory.address + (uintptr_t)displacement * window->unit;
    fs_span touched = {target->base + (uintptr_t)low, target->base + (uintptr_t)high};
    fs_region *region = &peer->memory.whole;
    if (is_dynamic) FS_TRY(fs_peer_locate(peer, target, touched, &region));
    *out = (place){touched, region};
    return MPI_SUCCESS;
}

int fs_osc_check_range(fs_osc_peer *peer, ptrdiff_t displacement, fs_osc_operation *operation,
                       fs_span *touched) {
    place where;
    FS_TRY(find_place(peer, displacement, &operation->target, &where));
    *touched = where.touched;
    return MPI_SUCCESS;
}

// ---- The resolver

static bool can_be_cut(const fs_osc_operation *operation) {
    return operation->verb != FS_OSC_COMPARE_SWAP && fs_buffer_is_contiguous(&operation->target) &&
           (!fs_osc_sends(operation->verb, operation->op) ||
            fs_buffer_is_contiguous(&operation->origin)) &&
           (!fs_osc_fetches(operation->verb) || fs_buffer_is_contiguous(&operation->result));
}

static resolution resolve_on_node(const fs_osc_peer *peer, place where,
                                  const fs_osc_operation *operation) {
    const fs_region *region = where.region;
    if (region && fs_span_holds(region->mapped, where.touched))
        return (resolution){FS_ROUTE_MAPPED, WHOLE, region->mapped, region->shift};
    if (peer->rank == peer->win->rank) return (resolution){FS_ROUTE_MAPPED, WHOLE};
    if (region && !fs_spans_overlap(region->mapped, where.touched)) {
        fs_span around = fs_region_span(region);
        if (region->mapped.high && where.touched.low < region->mapped.low)
            around.high = region->mapped.low;
        else if (region->mapped.high)
            around.low = region->mapped.high;
        return (resolution){FS_ROUTE_UNMAPPED, WHOLE, around};
    }
    if (region && can_be_cut(operation))
        return (resolution){FS_ROUTE_MAPPED, CUT_AT_EDGES, region->mapped, region->shift};
    return (resolution){FS_ROUTE_UNMAPPED,
                        fs_osc_verb_is_atomic(operation->verb) ? WHOLE_AND_WAIT : WHOLE};
}

static bool is_finely_scattered(const fs_win *win, const fs_osc_operation *operation) {
    enum { MANY_BLOCKS = 32 };
    size_t block_bytes = fs_buffer_block_bytes(&operation->target);
    return block_bytes < win->endpoints.capabilities.least_block_bytes &&
           operation->bytes >= MANY_BLOCKS * block_bytes;
}

// Where the target's CPU serves keys too, a request takes a packet of its own. Messages share one,
// with each other and with the message that ends an epoch.
static bool can_share_packet(fs_osc_peer *peer, const fs_osc_operation *operation) {
    const fs_osc_capabilities *network = &peer->win->endpoints.capabilities;
    return network->needs_target_cpu && operation->bytes < network->least_block_bytes &&
           (!fs_peer_is_idle(peer) || (operation->verb == FS_OSC_PUT &&
                                       fs_peer_link(peer, FS_ROUTE_NETWORK)->ends_with_message));
}

static resolution resolve_on_network(fs_osc_peer *peer, place where,
                                     const fs_osc_operation *operation) {
    const fs_region *region = where.region;
    if (region && can_share_packet(peer, operation))
        return (resolution){FS_ROUTE_MESSAGES, WHOLE, fs_region_span(region)};
    if (!region || fs_peer_has_keys_held(peer)) return (resolution){FS_ROUTE_MESSAGES, WHOLE};
    bool goes_by_key = region->is_imported && !fs_osc_verb_is_atomic(operation->verb) &&
                       !is_finely_scattered(peer->win, operation) &&
                       !fs_peer_order_needs_messages(peer, operation);
    return (resolution){goes_by_key ? FS_ROUTE_NETWORK : FS_ROUTE_MESSAGES, WHOLE,
                        fs_region_span(region), region->imported};
}

static bool is_in_word_mode(const fs_osc_peer *peer, const fs_osc_operation *operation) {
    return FS_UNLIKELY(peer->memory.descriptor.word_mode) && fs_osc_verb_is_atomic(operation->verb);
}

// A NIC's atomics take 8 bytes, and a CPU's any smaller power of two as well.
static resolution resolve(fs_osc_peer *peer, place where, const fs_osc_operation *operation) {
    if (where.lease) return (resolution){FS_ROUTE_NETWORK, UNDER_LEASE};
    if (is_in_word_mode(peer, operation)) {
        size_t size = fs_dense_sizes[operation->target.type->basic->index];
        bool by_nic = peer->win->endpoints.capabilities.has_atomics;
        uintptr_t address_if_single = operation->bytes == size ? where.touched.low : 0;
        if (fs_is_aligned_word(address_if_single, size) && (size == 8 || !by_nic))
            return (resolution){by_nic ? FS_ROUTE_NETWORK : FS_ROUTE_MAPPED, WORD_BY_WORD};
    }
    return peer->is_local ? resolve_on_node(peer, where, operation)
                          : resolve_on_network(peer, where, operation);
}

// Whatever has an order with other routes, or is being watched, stays in the main context.
static fs_endpoint *choose_endpoint(fs_osc_peer *peer, fs_route route,
                                    const fs_osc_operation *operation) {
    fs_peer_endpoints *endpoints = &peer->endpoints;
    bool is_atomic = fs_osc_verb_is_atomic(operation->verb);
    fs_endpoint *chosen = atomic_load_explicit(&endpoints->for_accumulates, memory_order_relaxed);
    if (is_atomic && chosen) return chosen;
    bool has_contexts =
        route == FS_ROUTE_MAPPED || fs_peer_link(peer, route)->component->capabilities.has_contexts;
    bool stays = !has_contexts || endpoints->has_barrier || is_in_word_mode(peer, operation) ||
                 (operation->notifies && !peer->is_local) || fs_wait_observer;
    chosen = fs_peer_endpoint_in(peer, stays ? FS_MAIN_CONTEXT : fs_context_of_caller());
    if (is_atomic) atomic_store_explicit(&endpoints->for_accumulates, chosen, memory_order_release);
    return chosen;
}

// ---- The shortcut

static void put_mapped(const void *data, size_t bytes, uintptr_t address,
                       FS_UNUSED fs_osc_link *link, uintptr_t shift) {
    fs_osc_thread.has_stored = true;
    fs_copy((void *)(address + shift), data, bytes);
}

// Whether gets and accumulates take the link of the puts, and need nothing more.
static bool treats_verbs_alike(const fs_osc_peer *peer) {
    return (peer->is_local || !peer->win->endpoints.capabilities.uses_keys) &&
           !peer->memory.descriptor.word_mode && !fs_setting_enabled(FS_SETTING_BLOCKING_GET);
}

// `link` is NULL for mapped memory. An operation that took the shortcut would go unwatched.
static void leave_shortcut(fs_endpoint *endpoint, fs_osc_link *link, resolution way,
                           const fs_osc_operation *operation) {
    fs_osc_peer *peer = endpoint->peer;
    if (operation->bytes > FS_OSC_SMALL_BYTES || !fs_buffer_is_contiguous(&operation->target) ||
        operation->notifies || fs_wait_observer)
        return;
    const fs_window_descriptor *window = &peer->memory.descriptor;
    uintptr_t base = window->memory.address;
    fs_osc_shortcut shortcut = {{way.extent.low - base, way.extent.high - base},
                                (ptrdiff_t)window->unit,
                                base,
                                link,
                                way.key,
                                link ? link->component->issue_small_put : put_mapped,
                                link && treats_verbs_alike(peer) ? link->component->issue_small
                                                                 : NULL};
    if (peer->is_local && peer->win->endpoints.capabilities.has_atomics)
        shortcut.lessor = &fs_node.mailboxes[peer->node_index];
    shortcut.needs_company = !peer->is_local && peer->win->endpoints.capabilities.needs_target_cpu;
    if (shortcut.needs_company && way.route == FS_ROUTE_NETWORK) return;
    if (!shortcut.issue_small_put || (operation->verb != FS_OSC_PUT && !shortcut.issue_small))
        return;
    fs_context_lock(endpoint->context);
    endpoint->shortcut = shortcut;
    fs_context_unlock(endpoint->context);
    if (!fs_osc_verb_is_atomic(operation->verb))
        atomic_store_explicit(&peer->endpoints.recent[fs_context_index(fs_context_of_caller())],
                              endpoint, memory_order_release);
}

// ---- Issuing

// Sending much through the kernel takes as long as a wait. The agent could serve nothing meanwhile,
// and being woken by the peer's packets, it would only hold up both ranks.
static bool sends_for_long(const fs_osc_peer *peer, const fs_osc_operation *operation) {
    enum { LONG_SEND_BYTES = 64 * 1024 };
    return operation->bytes >= LONG_SEND_BYTES && !peer->is_local && fs_progress_is_costly() &&
           fs_osc_sends(operation->verb, operation->op);
}

// The shortcut is left first, since the region can go as soon as the operation is complete.
static int issue_on_link(fs_osc_peer *peer, resolution way, const fs_osc_operation *operation,
                         fs_endpoint **pending) {
    fs_endpoint *endpoint = *pending = choose_endpoint(peer, way.route, operation);
    fs_osc_link *link = fs_endpoint_link(endpoint, way.route);
    FS_TRY(fs_link_open(link));
    FS_TRY(fs_peer_await_barrier(peer, way.route));
    if (way.extent.high) leave_shortcut(endpoint, link, way, operation);
    bool relieves_agent = sends_for_long(peer, operation);
    if (relieves_agent) fs_agent_relieve();
    fs_context_enter(endpoint->context);
    link->follows_others = fs_is_dirty(&endpoint->dirtiness);
    link->issuers++;
    int status = link->component->issue(link, way.key, operation);
    link->issuers--;
    fs_endpoint_mark_dirty(endpoint);
    fs_context_leave();
    if (relieves_agent) fs_agent_resume_after_send();
    if (fs_osc_verb_is_atomic(operation->verb)) fs_peer_drop_word_shortcut(peer);
    return way.manner == WHOLE_AND_WAIT && status == MPI_SUCCESS ? fs_link_complete(link) : status;
}

static void issue_mapped(fs_osc_peer *peer, resolution way, const fs_osc_operation *operation) {
    fs_osc_link *link = fs_peer_link(peer, FS_ROUTE_UNMAPPED);
    // The fast path knows only of a window's one segment.
    if (peer->win->flavor == MPI_WIN_FLAVOR_DYNAMIC && operation->verb == FS_OSC_PUT &&
        way.extent.high)
        leave_shortcut(choose_endpoint(peer, way.route, operation), NULL, way, operation);
    if (operation->bytes >= FS_OSC_LARGE_BYTES && !fs_osc_verb_is_atomic(operation->verb) &&
        can_be_cut(operation) && peer->rank != peer->win->rank &&
        fs_link_open(link) == MPI_SUCCESS) {
        fs_osc_on_node->copy_large(link, way.key, operation);
        fs_osc_thread.has_stored = true;
    } else {
        fs_osc_apply_mapped(peer, way.key, operation);
    }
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
static int issue_in_parts(fs_osc_peer *peer, resolution way, const fs_osc_operation *operation,
                          fs_endpoint **pending) {
    uintptr_t low = (uintptr_t)fs_buffer_start(&operation->target);
    size_t size = fs_osc_verb_is_atomic(operation->verb) ? operation->target.type->basic->size : 1;
    size_t lead = way.extent.low - FS_MIN(way.extent.low, low);
    size_t from = FS_MIN(operation->bytes, (lead + size - 1) / size * size);
    size_t to = FS_MAX(from, FS_MIN(operation->bytes, (way.extent.high - low) / size * size));
    fs_osc_operation head = part_of(operation, 0, from), body = part_of(operation, from, to),
                     tail = part_of(operation, to, operation->bytes);
    const resolution edge = {FS_ROUTE_UNMAPPED, WHOLE};
    if (body.bytes) issue_mapped(peer, way, &body);
    if (head.bytes) FS_TRY(issue_on_link(peer, edge, &head, pending));
    return tail.bytes ? issue_on_link(peer, edge, &tail, pending) : MPI_SUCCESS;
}

static int issue_by_route(fs_osc_peer *peer, resolution way, const fs_osc_operation *operation,
                          fs_endpoint **pending) {
    // The NIC's atomics are in no order with those that take the accumulate lock.
    if (is_in_word_mode(peer, operation))
        FS_TRY(fs_link_complete(fs_peer_link(peer, FS_ROUTE_NETWORK)));
    if (way.manner == CUT_AT_EDGES) return issue_in_parts(peer, way, operation, pending);
    if (way.route != FS_ROUTE_MAPPED) return issue_on_link(peer, way, operation, pending);
    issue_mapped(peer, way, operation);
    return MPI_SUCCESS;
}

// An element that is not aligned takes the accumulate lock, as an operation of its own.
static int issue_misaligned(fs_osc_peer *peer, const fs_osc_operation *whole, size_t position,
                            fs_fragment element) {
    uint64_t operands[2], old;
    fs_osc_operation single = {whole->verb,
                               whole->op,
                               element.bytes,
                               fs_buffer_of_bytes(operands, sizeof operands),
                               fs_buffer_of_bytes(&old, sizeof old),
                               {element.address, 1, whole->target.type->basic}};
    if (fs_osc_sends(whole->verb, whole->op))
        fs_buffer_pack(&whole->origin, position, fs_fragment_outbound(&element), operands);
    place where = {{element.address, element.address + element.bytes}, &peer->memory.whole};
    FS_TRY(issue_by_route(peer, resolve(peer, where, &single), &single, &(fs_endpoint *){NULL}));
    FS_TRY(fs_peer_complete(peer, FS_COMPLETE_REMOTELY));
    if (fs_osc_fetches(whole->verb)) fs_buffer_unpack(&whole->result, position, single.bytes, &old);
    return MPI_SUCCESS;
}

// In word mode there is no other way.
static int insist_on_nic(fs_osc_peer *peer, const fs_osc_operation *operation, size_t position,
                         uintptr_t address) {
    for (bool is_issued = false; !is_issued;)
        FS_TRY(fs_nic_try_word(peer, peer->memory.whole.imported, operation, position, address,
                               &is_issued));
    return MPI_SUCCESS;
}

static int issue_word_by_word(fs_osc_peer *peer, fs_route route, const fs_osc_operation *operation,
                              fs_endpoint **pending) {
    const fs_region *whole = &peer->memory.whole;
    if (route == FS_ROUTE_NETWORK) {
        *pending = &peer->endpoints.main;
        FS_TRY(fs_peer_learn_keys(peer));
        FS_TRY(fs_nic_await_other_routes(peer));
        fs_nic_leave_shortcut(peer, fs_region_span(whole), whole->imported);
    }
    size_t size = operation->target.type->basic->size;
    for (size_t position = 0; position < operation->bytes; position += size) {
        fs_stretch blocks;
        fs_fragment element = fs_fragment_cut(operation, position, size, NULL, &blocks);
        if (!fs_is_aligned_word(element.address, size))
            FS_TRY(issue_misaligned(peer, operation, position, element));
        else if (route == FS_ROUTE_NETWORK)
            FS_TRY(insist_on_nic(peer, operation, position, element.address));
        else
            fs_osc_apply_word_by_cpu(peer, operation, position, element.address);
    }
    return MPI_SUCCESS;
}

// A loop that the other holders keep outrunning goes to the CPU after all, and so recalls the
// lease.
static int issue_under_lease(fs_osc_peer *peer, ptrdiff_t displacement, fs_osc_operation *operation,
                             place where, fs_endpoint **pending) {
    bool is_issued;
    *pending = &peer->endpoints.main;
    fs_nic_leave_shortcut(peer, where.lease->range, where.lease->key);
    FS_TRY(fs_nic_try_word(peer, where.lease->key, operation, 0, where.touched.low, &is_issued));
    if (is_issued) return MPI_SUCCESS;
    FS_TRY(find_place(peer, displacement, &operation->target, &where));
    return issue_by_route(peer, resolve(peer, where, operation), operation, pending);
}

// Seeking a lease may wait, and the place's region may go meanwhile.
static int find_lease(fs_osc_peer *peer, ptrdiff_t displacement, fs_osc_operation *operation,
                      place *where) {
    const fs_held_lease *lease;
    FS_TRY(fs_peer_seek_lease(peer, operation, where->touched, &lease));
    where->lease = lease;
    return lease ? MPI_SUCCESS : find_place(peer, displacement, &operation->target, where);
}

int fs_osc_issue(fs_osc_peer *peer, ptrdiff_t displacement, fs_osc_operation *operation,
                 fs_endpoint **pending) {
    *pending = NULL;
    if (operation->bytes == 0) return MPI_SUCCESS;
    place where;
    FS_TRY(find_place(peer, displacement, &operation->target, &where));
    if (fs_peer_may_use_lease(peer, operation, where.touched))
        FS_TRY(find_lease(peer, displacement, operation, &where));
    resolution way = resolve(peer, where, operation);
    if (FS_UNLIKELY(fs_osc_on_operation)) fs_osc_on_operation(peer, way.route, operation);
    if (way.manner == UNDER_LEASE)
        return issue_under_lease(peer, displacement, operation, where, pending);
    return way.manner == WORD_BY_WORD ? issue_word_by_word(peer, way.route, operation, pending)
                                      : issue_by_route(peer, way, operation, pending);
}

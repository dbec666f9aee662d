#include "osc/access/nic.h"

#include "core/wait.h"
#include "osc/access/word.h"

fs_peer_atomics *fs_peer_atomics_of(fs_osc_peer *peer) {
    if (!peer->access.atomics) {
        peer->access.atomics = FS_NEW(fs_peer_atomics);
        peer->access.atomics->peer = peer;
    }
    return peer->access.atomics;
}

bool fs_nic_is_basic_atomic(const fs_osc_operation *operation) {
    return operation->verb == FS_OSC_COMPARE_SWAP || operation->op == FS_OP_NO_OP ||
           fs_word_op_is_addition(operation->target.type->basic->index, operation->op);
}

bool fs_nic_has_atomic_for(const fs_osc_peer *peer, const fs_osc_operation *operation) {
    const fs_osc_component *component = peer->win->endpoints.component;
    return component->has_atomic_for &&
           component->has_atomic_for(operation->target.type->basic->index, operation->op);
}

// ---- Order. A NIC may reorder atomics, so each waits for those before it on the same word, unless
// nobody could tell. (A fenced work request would do too, but soft-RoCE can lose one.)

enum { FETCHES = 1, ADDS = 2, REPLACES = 4, EFFECTS = 7, EFFECT_BITS = 3 };

static unsigned effects_of(const fs_osc_atomic *atomic) {
    static const uint8_t changes[] = {[FS_OSC_WORD_ADD] = ADDS,
                                      [FS_OSC_WORD_COMPARE_SWAP] = REPLACES,
                                      [FS_OSC_WORD_READ] = 0,
                                      [FS_OSC_WORD_OTHER] = REPLACES};
    return changes[atomic->kind] | (atomic->result ? FETCHES : 0U);
}

// The orderings that two atomics are subject to. Additions commute.
static unsigned orderings_between(unsigned earlier, unsigned later) {
    bool earlier_writes = earlier & (ADDS | REPLACES), later_writes = later & (ADDS | REPLACES);
    return (earlier & later & FETCHES ? FS_READ_AFTER_READ : 0U) |
           (earlier_writes && later & FETCHES ? FS_READ_AFTER_WRITE : 0U) |
           (earlier & FETCHES && later_writes ? FS_WRITE_AFTER_READ : 0U) |
           (earlier_writes && later_writes && (earlier | later) & REPLACES ? FS_WRITE_AFTER_WRITE
                                                                           : 0U);
}

static uint64_t *history_of(fs_peer_atomics *atomics, const fs_osc_atomic *atomic) {
    return &atomics->history[atomic->address / sizeof(uint64_t) % FS_LENGTH(atomics->history)];
}

static void forget_if_complete(fs_osc_peer *peer, const fs_osc_atomic *atomic) {
    uint64_t *history = history_of(peer->access.atomics, atomic);
    if (fs_link_has_reached(fs_peer_link(peer, FS_ROUTE_NETWORK), *history >> EFFECT_BITS))
        *history = 0;
}

// Returns the sequence number that must be complete first, or 0.
static uint64_t predecessor(fs_osc_peer *peer, const fs_osc_atomic *atomic) {
    forget_if_complete(peer, atomic);
    uint64_t history = *history_of(peer->access.atomics, atomic);
    if (history == 0) return 0;
    unsigned orderings = orderings_between(history & EFFECTS, effects_of(atomic));
    return orderings & ~peer->win->memory.waived_orderings ? history >> EFFECT_BITS : 0;
}

static void note_issued(fs_osc_peer *peer, const fs_osc_atomic *atomic) {
    uint64_t *history = history_of(peer->access.atomics, atomic);
    *history = fs_peer_link(peer, FS_ROUTE_NETWORK)->last << EFFECT_BITS | (*history & EFFECTS) |
               effects_of(atomic);
    fs_endpoint_mark_dirty(&peer->endpoints.main);
}

static void issue(fs_osc_peer *peer, uintptr_t key, const fs_osc_atomic *atomic) {
    fs_osc_link *link = fs_peer_link(peer, FS_ROUTE_NETWORK);
    link->component->issue_atomic(link, key, atomic);
    note_issued(peer, atomic);
}

static int issue_in_order(fs_osc_peer *peer, uintptr_t key, const fs_osc_atomic *atomic) {
    FS_TRY(fs_link_await(fs_peer_link(peer, FS_ROUTE_NETWORK), predecessor(peer, atomic)));
    forget_if_complete(peer, atomic);
    issue(peer, key, atomic);
    return MPI_SUCCESS;
}

// The other way round needs no wait here: a CPU gets a leased word only after its atomics.
int fs_nic_await_other_routes(fs_osc_peer *peer) {
    fs_endpoint *used =
        atomic_load_explicit(&peer->endpoints.for_accumulates, memory_order_relaxed);
    if (used && peer->win->memory.waived_orderings != FS_ALL_ORDERINGS)
        FS_TRY(fs_link_complete(
            fs_endpoint_link(used, peer->is_local ? FS_ROUTE_UNMAPPED : FS_ROUTE_MESSAGES)));
    return fs_peer_await_barrier(peer, FS_ROUTE_NETWORK);
}

// ---- The slow path

static int issue_and_wait(fs_osc_peer *peer, uintptr_t key, fs_osc_atomic atomic, uint64_t *old) {
    atomic.result = old;
    FS_TRY(issue_in_order(peer, key, &atomic));
    return fs_link_complete(fs_peer_link(peer, FS_ROUTE_NETWORK));
}

// *is_done stays false, and nothing is changed, if the word is another at each of the tries.
static int swap_until_unchanged(fs_osc_peer *peer, uintptr_t key, const fs_osc_operation *operation,
                                fs_osc_atomic wanted, uint64_t *old, bool *is_done) {
    enum { TRIES = 4 };
    uint8_t type = operation->target.type->basic->index;
    *is_done = false;
    for (int tries = 0; tries < TRIES && !*is_done; tries++) {
        uint64_t guess = *old, value = fs_word_combine(type, operation->op, guess, wanted.operand);
        FS_TRY(issue_and_wait(
            peer, key, (fs_osc_atomic){FS_OSC_WORD_COMPARE_SWAP, wanted.address, value, {guess}},
            old));
        *is_done = *old == guess;
    }
    return MPI_SUCCESS;
}

static fs_osc_atomic atomic_for(const fs_osc_operation *operation, size_t position,
                                uintptr_t address) {
    uint64_t operands[2] = {0};
    fs_word_take_operands(operation, position, operands);
    if (!fs_nic_is_basic_atomic(operation))
        return (fs_osc_atomic){
            FS_OSC_WORD_OTHER, address, operands[0],
            .other = {operation->target.type->basic->index, (uint8_t)operation->op}};
    return (fs_osc_atomic){operation->verb == FS_OSC_COMPARE_SWAP ? FS_OSC_WORD_COMPARE_SWAP
                           : operation->op == FS_OP_NO_OP         ? FS_OSC_WORD_READ
                                                                  : FS_OSC_WORD_ADD,
                           address, operands[0], .comparand = operands[1]};
}

// A single atomic is not waited for, if its result can land in place.
static int issue_element(fs_osc_peer *peer, uintptr_t key, const fs_osc_operation *operation,
                         size_t position, uintptr_t address, bool *is_issued) {
    bool fetches = fs_osc_fetches(operation->verb);
    uint64_t old = 0;
    fs_osc_atomic atomic = atomic_for(operation, position, address);
    *is_issued = true;
    if (atomic.kind == FS_OSC_WORD_OTHER && !fs_nic_has_atomic_for(peer, operation)) {
        FS_TRY(swap_until_unchanged(peer, key, operation, atomic, &old, is_issued));
    } else if (fetches && !fs_buffer_is_contiguous(&operation->result)) {
        FS_TRY(issue_and_wait(peer, key, atomic, &old));
    } else {
        if (fetches) atomic.result = fs_buffer_start(&operation->result) + position;
        return issue_in_order(peer, key, &atomic);
    }
    if (fetches && *is_issued) fs_buffer_unpack(&operation->result, position, sizeof old, &old);
    return MPI_SUCCESS;
}

int fs_nic_try_word(fs_osc_peer *peer, uintptr_t key, const fs_osc_operation *operation,
                    size_t position, uintptr_t address, bool *is_issued) {
    fs_peer_atomics_of(peer);
    fs_peer_link(peer, FS_ROUTE_NETWORK)->issuers++;
    int status = issue_element(peer, key, operation, position, address, is_issued);
    fs_peer_link(peer, FS_ROUTE_NETWORK)->issuers--;
    return status;
}

// ---- The shortcut

// Every accumulate by message drops it again, but one on a neighbour's memory takes no lock. An
// operation that took the shortcut would go unwatched.
void fs_nic_leave_shortcut(fs_osc_peer *peer, fs_span range, uintptr_t key) {
    fs_osc_link *messages = fs_peer_link(peer, FS_ROUTE_MESSAGES),
                *network = fs_peer_link(peer, FS_ROUTE_NETWORK);
    if (peer->is_local || fs_wait_observer || !fs_link_has_reached(messages, messages->last) ||
        !fs_link_has_reached(network, network->barrier))
        return;
    const fs_window_descriptor *window = &peer->memory.descriptor;
    uintptr_t base = window->memory.address;
    fs_peer_atomics_of(peer);
    peer->endpoints.word_shortcut = (fs_osc_shortcut){
        {range.low - base, range.high - base}, (ptrdiff_t)window->unit, base, .key = key};
    atomic_store_explicit(&peer->target->has_word_shortcut, true, memory_order_relaxed);
}

bool fs_nic_try_shortcut(fs_osc_peer *peer, ptrdiff_t displacement, fs_osc_atomic *atomic) {
    if (!fs_nic_shortcut_fits(peer, displacement, atomic) || predecessor(peer, atomic))
        return false;
    fs_peer_atomics *atomics = peer->access.atomics;
    atomics->credit++;
    fs_peer_link(peer, FS_ROUTE_NETWORK)->issuers++;
    issue(peer, peer->endpoints.word_shortcut.key, atomic);
    fs_peer_link(peer, FS_ROUTE_NETWORK)->issuers--;
    return true;
}

void fs_nic_note_first(fs_osc_peer *peer, const fs_osc_atomic *atomic) {
    fs_peer_link(peer, FS_ROUTE_NETWORK)->issuers--;
    peer->access.atomics->credit++;
    forget_if_complete(peer, atomic);
    note_issued(peer, atomic);
}

#include "osc/sync/lock_protocol.h"

#include "core/fence.h"
#include "core/wait.h"
#include "osc/endpoint/message.h"
#include "osc/window/window.h"

// A waiter rests for longer the longer it has waited. It starts afresh each time that it has come
// half of the way to the front of the queue, so that it is wide awake when its turn comes.
static bool has_come_closer(const fs_rwlock_attempt *attempt, uint32_t was_ahead) {
    return attempt->ahead != was_ahead && (was_ahead == 0 || attempt->ahead <= was_ahead / 2);
}

// ---- By this CPU

fs_rwlock_attempt fs_lock_begin_by_cpu(fs_rwlock *lock, bool is_exclusive) {
    return (fs_rwlock_attempt){fs_rwlock_fetch_add_by_cpu, lock, is_exclusive};
}

bool fs_lock_await_by_cpu(fs_rwlock_attempt *attempt, uint64_t deadline_ns) {
    bool holds = false;
    for (uint64_t now_ns = 0; !holds && now_ns < deadline_ns;) {
        uint32_t was_ahead = attempt->ahead;
        FS_POLL_UNTIL((holds = fs_rwlock_try(attempt, now_ns = fs_now_ns())) ||
                      now_ns >= deadline_ns || has_come_closer(attempt, was_ahead));
    }
    return holds;
}

static int acquire_by_cpu(fs_osc_peer *peer, bool is_exclusive) {
    if (fs_rwlock_enter_if_free(peer->sync.cpu_lock, is_exclusive)) return MPI_SUCCESS;
    fs_rwlock_attempt attempt = fs_lock_begin_by_cpu(peer->sync.cpu_lock, is_exclusive);
    fs_lock_await_by_cpu(&attempt, UINT64_MAX);
    return MPI_SUCCESS;
}

static int release_by_cpu(fs_osc_peer *peer, bool is_exclusive) {
    fs_rwlock_leave(peer->sync.cpu_lock, is_exclusive);
    return MPI_SUCCESS;
}

// ---- By the NIC

typedef struct {
    fs_rwlock_attempt attempt;
    fs_osc_peer *peer;
    int status;
} nic_attempt;

static uintptr_t address_of(const fs_osc_peer *peer, fs_rwlock_word word) {
    return peer->memory.descriptor.control_address + offsetof(fs_control_block, sync.lock) +
           word * sizeof(uint64_t);
}

// Waiting costs reads, which a NIC serves far more cheaply than atomics.
static void issue_fetch_add(fs_osc_peer *peer, fs_rwlock_word word, uint64_t amount,
                            uint64_t *old) {
    fs_osc_link *link = fs_peer_link(peer, FS_ROUTE_NETWORK);
    fs_osc_atomic atomic = {amount ? FS_OSC_WORD_ADD : FS_OSC_WORD_READ, address_of(peer, word),
                            amount, .result = old};
    link->component->issue_atomic(link, peer->memory.lock_key, &atomic);
    fs_endpoint_mark_dirty(&peer->endpoints.main);
    link->component->flush(link, link->last);
}

// After a failure every word reads as 0, which ends the attempt.
static uint64_t fetch_add_by_nic(fs_rwlock_attempt *attempt, fs_rwlock_word word, uint64_t amount) {
    nic_attempt *self = FS_CONTAINER(attempt, nic_attempt, attempt);
    uint64_t old = 0;
    if (self->status != MPI_SUCCESS) return 0;
    issue_fetch_add(self->peer, word, amount, &old);
    self->status = fs_link_complete(fs_peer_link(self->peer, FS_ROUTE_NETWORK));
    return self->status == MPI_SUCCESS ? old : 0;
}

// Each try waits for the NIC, so it cannot be the condition of a wait. Those far back in the queue
// try the least often, so the load on the target's NIC barely grows with the queue.
static int acquire_by_nic(fs_osc_peer *peer, bool is_exclusive) {
    enum { LONGEST_PAUSE_NS = 500000 }; // for each place in the queue
    FS_TRY(fs_peer_learn_keys(peer));
    nic_attempt self = {{fetch_add_by_nic, .is_writer = is_exclusive}, peer};
    uint32_t was_ahead = 0;
    for (uint64_t since_ns = fs_now_ns();
         !fs_rwlock_try(&self.attempt, fs_now_ns()) && self.status == MPI_SUCCESS;) {
        uint64_t now_ns = fs_now_ns();
        if (has_come_closer(&self.attempt, was_ahead)) {
            was_ahead = self.attempt.ahead;
            since_ns = now_ns;
        }
        uint64_t longest_ns = LONGEST_PAUSE_NS * (self.attempt.ahead + UINT64_C(1));
        fs_wait_until_time(now_ns + FS_MIN((now_ns - since_ns) / 4, longest_ns));
    }
    return self.status;
}

static int release_by_nic(fs_osc_peer *peer, bool is_exclusive) {
    issue_fetch_add(peer, FS_RWLOCK_STATE, -fs_rwlock_unit(is_exclusive), NULL);
    return MPI_SUCCESS;
}

// An atomic follows the writes on its own link, and shows that they have arrived.
static bool release_by_nic_behind_operations(fs_osc_peer *peer, bool is_exclusive) {
    fs_osc_link *network = fs_peer_link(peer, FS_ROUTE_NETWORK),
                *messages = fs_peer_link(peer, FS_ROUTE_MESSAGES);
    return !peer->is_local && !fs_peer_is_idle(peer) &&
           fs_link_has_reached(messages, messages->last) &&
           !network->component->capabilities.has_contexts && network->component->keeps_order &&
           network->component->keeps_order(network, false) &&
           release_by_nic(peer, is_exclusive) == MPI_SUCCESS;
}

// ---- By message

static int request_lock(fs_osc_peer *peer, bool is_exclusive) {
    fs_peer_request(peer, FS_MESSAGE_LOCK, is_exclusive, FS_OSC_MAY_BE_HELD);
    return MPI_SUCCESS;
}

// Only a message waits at the target for a lock's grant.
static int request_lock_ahead_of_keys(fs_osc_peer *peer, bool is_exclusive) {
    request_lock(peer, is_exclusive);
    fs_peer_hold_keys(peer, fs_peer_link(peer, FS_ROUTE_MESSAGES)->last);
    return MPI_SUCCESS;
}

static int request_lock_and_wait(fs_osc_peer *peer, bool is_exclusive) {
    request_lock(peer, is_exclusive);
    return fs_link_complete(fs_peer_link(peer, FS_ROUTE_MESSAGES));
}

static int request_unlock(fs_osc_peer *peer, bool is_exclusive) {
    fs_peer_request(peer, FS_MESSAGE_UNLOCK, is_exclusive, FS_OSC_AT_ONCE);
    return MPI_SUCCESS;
}

// A reply that is streamed from the window must leave before the lock does.
static bool request_unlock_behind_operations(fs_osc_peer *peer, bool is_exclusive) {
    fs_osc_link *network = fs_peer_link(peer, FS_ROUTE_NETWORK);
    if (fs_peer_is_idle(peer) || !fs_peer_precedes_message(peer, FS_ROUTE_MESSAGES) ||
        !fs_link_has_reached(network, network->last))
        return false;
    fs_peer_request(peer, FS_MESSAGE_UNLOCK, is_exclusive, 0);
    return true;
}

bool fs_lock_serve(fs_osc_peer *origin, fs_osc_message message) {
    fs_control_block *control = origin->win->control;
    fs_rwlock_attempt *request = &origin->sync.request;
    bool is_exclusive = message.argument;
    if (message.kind == FS_MESSAGE_UNLOCK) {
        fs_rwlock_leave(&control->sync.lock, is_exclusive);
        return true;
    }
    if (!request->lock) *request = fs_lock_begin_by_cpu(&control->sync.lock, is_exclusive);
    if (!fs_rwlock_try(request, fs_now_ns())) return false;
    *request = (fs_rwlock_attempt){0};
    if (is_exclusive) fs_lock_record_writer(control, origin->rank);
    return true;
}

// ---- The choice

static const fs_lock_protocol by_cpu = {acquire_by_cpu, release_by_cpu};
static const fs_lock_protocol by_nic = {acquire_by_nic, release_by_nic,
                                        release_by_nic_behind_operations};
// If anything can reach the target's memory ahead of the messages, the grant must come first.
static const fs_lock_protocol by_message = {request_lock_and_wait, request_unlock};
static const fs_lock_protocol pipelined = {request_lock, request_unlock,
                                           request_unlock_behind_operations, true};
static const fs_lock_protocol pipelined_with_keys = {request_lock_ahead_of_keys, request_unlock,
                                                     request_unlock_behind_operations, true};

static const fs_lock_protocol *protocol_of_messages(const fs_osc_peer *peer) {
    const fs_osc_capabilities *network = &peer->win->endpoints.capabilities;
    if (peer->sync.is_queried) return &by_message;
    if (!network->uses_keys) return &pipelined;
    return network->needs_target_cpu ? &pipelined_with_keys : &by_message;
}

// NIC and CPU atomics on one word lose updates, so where the NIC works a lock, it does so for all.
void fs_peer_choose_lock_protocol(fs_osc_peer *peer) {
    const fs_osc_capabilities *network = &peer->win->endpoints.capabilities;
    peer->sync.protocol = network->has_atomics ? &by_nic
                          : peer->is_local     ? &by_cpu
                                               : protocol_of_messages(peer);
    if (peer->sync.protocol == &by_cpu) peer->sync.cpu_lock = &peer->control->sync.lock;
}

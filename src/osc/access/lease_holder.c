// A hand-over costs round trips, and holds up whoever needs the range meanwhile. So an origin pays
// for each request with atomics that went through the target's CPU, and the price doubles whenever
// a lease proves to be of little use.
#include "osc/access/lease_holder.h"

#include "core/agent.h"
#include "core/progress.h"
#include "core/settings.h"
#include "osc/access/nic.h"
#include "osc/endpoint/message.h"
#include "osc/window/lease_owner.h"

#include <stdlib.h>

enum {
    MOST_DOUBLINGS = 7,
    WORTHWHILE_NS = 100000000, // a lease that has lasted this long has repaid its hand-overs
    // An op that the NIC lacks is a loop of compare-and-swaps, and two round trips at best. It
    // uses up what this many others have saved, and only so much can be saved up.
    LOOP_COST = 2,
    MOST_CREDIT = 64,
    // The NIC is far slower than a neighbour's CPU. So after this many times the price, a neighbour
    // has the lease recalled, to find out whether other nodes still want it.
    NEIGHBOURS_ALLOWANCE = 128,
};

static LIST_HEAD(, fs_peer_atomics) debtors; // those that owe a lease

bool fs_peer_may_use_lease(const fs_osc_peer *peer, const fs_osc_operation *operation,
                           fs_span touched) {
    return peer->win->endpoints.capabilities.has_atomics &&
           fs_osc_verb_is_atomic(operation->verb) && operation->bytes == sizeof(uint64_t) &&
           fs_span_bytes(touched) == sizeof(uint64_t) && touched.low % sizeof(uint64_t) == 0 &&
           (fs_integer_sizes[operation->target.type->basic->index] == sizeof(uint64_t) ||
            fs_nic_has_atomic_for(peer, operation)) &&
           !peer->memory.descriptor.word_mode &&
           (!peer->is_local || fs_is_leased(&fs_node.mailboxes[peer->node_index], touched));
}

// ---- Asking

static uint64_t price(const fs_peer_atomics *atomics) {
    uint64_t usual = (uint64_t)fs_setting_number(FS_SETTING_NIC_ATOMICS_AFTER);
    if (usual == 0) return UINT64_MAX;
    if (atomics->doublings == 0 && atomics->peer->win->memory.expects_atomics) return 1;
    return 1 + ((usual - 1) << atomics->doublings);
}

static void raise_price(fs_peer_atomics *atomics) {
    atomics->doublings = FS_MIN(atomics->doublings + 1, MOST_DOUBLINGS);
}

static const fs_held_lease *lease_on(const fs_peer_atomics *atomics, fs_span word) {
    for (const fs_held_lease *each = atomics->leases; each < atomics->leases + FS_NODE_LEASES;
         each++)
        if (fs_span_holds(each->range, word)) return each;
    return NULL;
}

static bool spend(fs_peer_atomics *atomics, uint64_t cost) {
    bool can_pay = atomics->credit >= cost;
    atomics->credit = can_pay ? atomics->credit - cost : 0;
    return can_pay;
}

static bool neighbour_prefers_nic(fs_peer_atomics *atomics, fs_span word, bool holds) {
    if (holds) return spend(atomics, 1);
    const fs_mailbox *owner = &fs_node.mailboxes[atomics->peer->node_index];
    return !(fs_leases_over(owner, word) &
             atomic_load_explicit(&owner->leases.disputed, memory_order_relaxed));
}

// Any but an addition waits for those before it on its word, as messages need not. That is no loss
// to a program that waits for the result.
static bool gains_by_nic(const fs_osc_peer *peer, const fs_osc_operation *operation) {
    return fs_nic_is_basic_atomic(operation) ||
           (fs_osc_fetches(operation->verb) && fs_nic_has_atomic_for(peer, operation));
}

static bool prefers_nic(fs_peer_atomics *atomics, const fs_osc_operation *operation, fs_span word) {
    bool holds = lease_on(atomics, word);
    if (atomics->peer->is_local) return neighbour_prefers_nic(atomics, word, holds);
    if (gains_by_nic(atomics->peer, operation)) {
        atomics->credit += holds;
        return holds || ++atomics->misses >= price(atomics);
    }
    atomics->misses -= FS_MIN(atomics->misses, LOOP_COST);
    atomics->credit = FS_MIN(atomics->credit, MOST_CREDIT);
    return holds && spend(atomics, LOOP_COST);
}

static int accept(fs_peer_atomics *atomics, const fs_lease_grant *grant) {
    fs_osc_link *link = fs_peer_link(atomics->peer, FS_ROUTE_NETWORK);
    fs_held_lease *held = &atomics->leases[grant->slot];
    if (!held->has_key) FS_TRY(link->component->import(link, &grant->key, &held->key));
    held->has_key = true;
    held->range = grant->range;
    atomics->granted_ns = fs_now_ns();
    if (atomics->peer->is_local)
        atomics->credit = NEIGHBOURS_ALLOWANCE * FS_MIN(price(atomics), UINT32_MAX);
    return MPI_SUCCESS;
}

// A recall may be served between the answer's arrival and this thread's waking. The owner then
// counts the lease as given back, so the answer is void.
static int ask(fs_peer_atomics *atomics, fs_span word) {
    uint64_t recalls = atomics->recalls;
    fs_lease_grant grant = {.slot = FS_NODE_LEASES};
    atomics->misses = 0;
    FS_TRY(fs_peer_ask(atomics->peer, FS_MESSAGE_LEASE, word.low, &grant, sizeof grant));
    if (grant.slot < FS_NODE_LEASES && recalls == atomics->recalls) return accept(atomics, &grant);
    raise_price(atomics);
    return MPI_SUCCESS;
}

// An earlier accumulate on the word has its lease recalled, so that is looked up last.
int fs_peer_seek_lease(fs_osc_peer *peer, const fs_osc_operation *operation, fs_span word,
                       const fs_held_lease **out) {
    fs_peer_atomics *atomics = fs_peer_atomics_of(peer);
    *out = NULL;
    if (!prefers_nic(atomics, operation, word)) return MPI_SUCCESS;
    FS_TRY(fs_nic_await_other_routes(peer));
    if (!lease_on(atomics, word)) FS_TRY(ask(atomics, word));
    *out = lease_on(atomics, word);
    return MPI_SUCCESS;
}

// ---- Giving back

static void forget_key(const fs_peer_atomics *atomics, fs_held_lease *held) {
    const fs_osc_component *component = atomics->peer->win->endpoints.component;
    if (held->has_key && component->forget) component->forget(held->key);
    held->has_key = false;
}

static bool settle_debts(void);

static fs_rest arm(void) { return settle_debts() ? FS_REST_NONE : FS_REST_NAP; }

static fs_source source = {.poll = settle_debts, .arm = arm};

static void clear_debts(fs_peer_atomics *atomics) {
    atomics->owed = 0;
    LIST_REMOVE(atomics, in_debtors);
    if (LIST_EMPTY(&debtors)) fs_progress_remove(&source);
}

static bool try_paying(fs_peer_atomics *atomics) {
    if (!fs_link_has_drained(fs_peer_link(atomics->peer, FS_ROUTE_NETWORK), &atomics->drain))
        return false;
    for (unsigned rest = atomics->owed; rest; rest &= rest - 1) {
        unsigned slot = (unsigned)__builtin_ctz(rest);
        forget_key(atomics, &atomics->leases[slot]);
        fs_peer_signal(atomics->peer, FS_MESSAGE_LEASE_RETURNED, slot);
    }
    clear_debts(atomics);
    return true;
}

static bool settle_debts(void) {
    bool worked = false;
    for (fs_peer_atomics *each = LIST_FIRST(&debtors), *next; each; each = next) {
        next = LIST_NEXT(each, in_debtors);
        worked |= try_paying(each);
    }
    return worked;
}

void fs_peer_give_lease_back(fs_osc_peer *peer, uint64_t slot) {
    if (slot >= FS_NODE_LEASES) return;
    fs_peer_atomics *atomics = fs_peer_atomics_of(peer);
    atomics->leases[slot].range = (fs_span){0};
    fs_peer_drop_word_shortcut(peer);
    atomics->recalls++;
    if (fs_now_ns() - atomics->granted_ns < WORTHWHILE_NS ||
        (peer->is_local && atomics->credit == 0))
        raise_price(atomics);
    else
        atomics->doublings = 0;
    if (LIST_EMPTY(&debtors)) fs_progress_add(&source);
    if (!atomics->owed) LIST_INSERT_HEAD(&debtors, atomics, in_debtors);
    atomics->owed |= 1U << slot;
    atomics->drain = (fs_link_drain){0};
    if (!try_paying(atomics)) fs_agent_attend();
}

void fs_peer_close_atomics(fs_osc_peer *peer) {
    fs_peer_atomics *atomics = peer->access.atomics;
    if (!atomics) return;
    if (atomics->owed) clear_debts(atomics);
    for (size_t slot = 0; slot < FS_NODE_LEASES; slot++)
        forget_key(atomics, &atomics->leases[slot]);
    free(atomics);
    peer->access.atomics = NULL;
}

// Order between operations, and the notices that follow one. Each link is in order by itself, or
// nearly; so the engine keeps to one link where it can, and waits only where it cannot.
#include "osc/fast.h"

#include "core/wait.h"
#include "osc/pt2pt/pt2pt.h"
#include "osc/sm/sm.h"

static bool is_past_barrier(fs_osc_peer *peer, fs_osc_link_kind kind) {
    return fs_osc_link_reached(peer, kind, peer->links[kind].barrier);
}

static bool network_leads(fs_osc_peer *peer, fs_osc_link_kind next) {
    const fs_osc_component *network = peer->win->component;
    return network->leads && network->leads(&peer->links[FS_LINK_NETWORK], next != FS_LINK_NETWORK);
}

bool fs_osc_order_needs_messages(fs_osc_peer *peer, const fs_osc_operation *operation) {
    if (operation->notifies &&
        (operation->verb != FS_OSC_PUT || !network_leads(peer, FS_LINK_MESSAGES)))
        return true;
    return peer->is_ordered &&
           (!peer->win->component->leads || !is_past_barrier(peer, FS_LINK_MESSAGES));
}

void fs_osc_order_await(fs_osc_peer *peer, fs_osc_link_kind next) {
    if (!is_past_barrier(peer, FS_LINK_NETWORK) && !network_leads(peer, next))
        fs_osc_link_drain(peer, FS_LINK_NETWORK);
    if (!is_past_barrier(peer, FS_LINK_MESSAGES) &&
        (next != FS_LINK_MESSAGES || fs_osc_pt2pt_is_streaming(&peer->links[FS_LINK_MESSAGES])))
        fs_osc_link_drain(peer, FS_LINK_MESSAGES);
}

// On a node, mapped memory overtakes any link, and completing one takes no help from the target.
int fs_win_order(fs_win *win, int rank) {
    fs_osc_peer *peer = fs_osc_peer_at(win, rank);
    FS_TRY(fs_osc_peer_access(peer));
    fs_osc_fence();
    if (peer->is_local) return fs_osc_peer_drain(peer, FS_COMPLETE_REMOTELY);
    for (fs_osc_link_kind kind = 0; kind < FS_LINKS; kind++)
        peer->links[kind].barrier = peer->links[kind].last;
    peer->is_ordered = true;
    fs_osc_peer_drop_shortcut(peer);
    return MPI_SUCCESS;
}

// The notice must arrive even if this rank now computes, so a batch is seen to its end.
static void notify_on_node(fs_osc_peer *peer, unsigned index) {
    fs_osc_link *link = &peer->links[FS_LINK_NODE];
    _Atomic uint64_t *counter = &peer->seat->counters[index];
    fs_osc_link_drain(peer, FS_LINK_NETWORK);
    if (fs_osc_link_reached(peer, FS_LINK_NODE, link->last)) {
        fs_osc_raise(counter, peer->owner);
        return;
    }
    fs_osc_sm_raise(link, counter,
                    peer->card.lock_address + (uintptr_t)counter - (uintptr_t)&peer->seat->lock);
    fs_osc_link_drain(peer, FS_LINK_NODE);
}

int fs_win_issue_notifying(fs_win *win, int rank, ptrdiff_t displacement,
                           fs_osc_operation *operation, unsigned counter) {
    fs_osc_peer *peer = fs_osc_peer_at(win, rank);
    const fs_osc_link *network = &peer->links[FS_LINK_NETWORK];
    uint64_t before = network->last;
    operation->notifies = true;
    FS_TRY(fs_win_issue(win, rank, displacement, operation));
    if (peer->is_local) {
        notify_on_node(peer, counter);
        return MPI_SUCCESS;
    }
    if (network->last != before && !network_leads(peer, FS_LINK_MESSAGES))
        fs_osc_link_drain(peer, FS_LINK_NETWORK);
    if (peer->is_ordered) fs_osc_order_await(peer, FS_LINK_MESSAGES);
    fs_osc_pt2pt_notify(&peer->links[FS_LINK_MESSAGES], counter);
    fs_osc_peer_mark_dirty(peer);
    return MPI_SUCCESS;
}

static bool take_notices(fs_win *win, unsigned counter, uint64_t count) {
    uint64_t raised = atomic_load_explicit(&win->seat->counters[counter], memory_order_acquire);
    if (raised - win->notices_taken[counter] < count) return false;
    win->notices_taken[counter] += count;
    return true;
}

void fs_win_await_notices(fs_win *win, unsigned counter, uint64_t count) {
    FS_WAIT_UNTIL(take_notices(win, counter, count));
}

bool fs_win_test_notices(fs_win *win, unsigned counter, uint64_t count) {
    if (take_notices(win, counter, count)) return true;
    fs_wait_poll_politely();
    return take_notices(win, counter, count);
}

// Works out what a stalled call waits for from its window's state, so that no wait has to say.
#include "osc/monitor/stall.h"

#include "core/log.h"
#include "core/text.h"
#include "osc/endpoint/endpoint.h"
#include "osc/monitor/ledger.h"
#include "osc/sync/gate.h"
#include "osc/sync/lock_protocol.h"
#include "osc/window/window.h"

enum { TARGETS_NAMED = 4 };

static uint64_t lock_state(const fs_control_block *control) {
    return atomic_load_explicit(&control->sync.lock.words[FS_RWLOCK_STATE], memory_order_relaxed);
}

static void add_holder(fs_text *text, const fs_win *win, const fs_control_block *control) {
    if (!control || win->endpoints.capabilities.has_atomics) return; // a NIC signs nothing
    uint64_t state = lock_state(control);
    int writer = atomic_load_explicit(&control->sync.last_writer, memory_order_relaxed) - 1;
    int lock_alls = fs_gate_is_on_one_node(win) ? fs_gate_count_on_node(win, FS_GATE_LOCK_ALL) : 0;
    if ((state & FS_WRITERS) && writer >= 0)
        fs_text_add(text, ", ", "which rank %d holds exclusively", writer);
    else if (state & FS_READERS)
        fs_text_add(text, ", ", "which is held shared (holders: %d)", (int)(state & FS_READERS));
    else if (lock_alls > 0)
        fs_text_add(text, ", ", "which is held by MPI_Win_lock_all (holders: %d)", lock_alls);
}

static bool has_outstanding(fs_osc_peer *peer, fs_route route) {
    fs_osc_link *link = fs_peer_link(peer, route);
    return !fs_link_has_reached(link, link->last);
}

// Returns whether the call may be waiting for this peer.
static bool add_target(fs_text *text, fs_osc_peer *peer, fs_sync kind) {
    const fs_win *win = peer->win;
    const fs_peer_sync *epoch = &peer->sync;
    bool is_locking = (kind == FS_SYNC_LOCK && epoch->is_locked && !epoch->is_open) ||
                      (epoch->is_opening && win->sync.locked_all);
    bool owes_reply = has_outstanding(peer, FS_ROUTE_MESSAGES);
    bool may_owe_lock = owes_reply && epoch->protocol && epoch->protocol->is_granted_later &&
                        (epoch->is_locked || win->sync.locked_all);
    if (epoch->needs_post && (epoch->is_opening || kind == FS_SYNC_COMPLETE)) {
        fs_text_add(text, "; ", "target rank %d to call MPI_Win_post", peer->rank);
    } else if (is_locking || may_owe_lock) {
        fs_text_add(text, "; ", "%sthe lock of target rank %d", is_locking ? "" : "a reply or ",
                    peer->rank);
        add_holder(text, win, peer->control);
    } else if (owes_reply || has_outstanding(peer, FS_ROUTE_UNMAPPED) ||
               has_outstanding(peer, FS_ROUTE_NETWORK)) {
        fs_text_add(text, "; ", "operations on target rank %d to complete", peer->rank);
    } else {
        return false;
    }
    return true;
}

static void add_targets(fs_text *text, fs_win *win, fs_sync kind) {
    int found = 0;
    fs_text unnamed = {0};
    fs_osc_peer *peer;
    LIST_FOREACH (peer, &win->peers, in_all)
        found += add_target(found < TARGETS_NAMED ? text : &unnamed, peer, kind);
    if (found > TARGETS_NAMED) fs_text_add(text, "; ", "and %d more", found - TARGETS_NAMED);
}

// On one node, MPI_Win_lock_all waits for every exclusive lock.
static void add_first_writer(fs_text *text, const fs_win *win) {
    for (int rank = 0; rank < win->size; rank++) {
        const fs_control_block *control = fs_win_control_block(win, rank);
        if (!(lock_state(control) & FS_WRITERS)) continue;
        fs_text_add(text, "; ", "the lock of target rank %d", rank);
        add_holder(text, win, control);
        return;
    }
}

static void add_causes(fs_text *text, fs_win *win, fs_sync kind) {
    if (kind == FS_SYNC_WAIT) {
        uint64_t done = atomic_load_explicit(&win->control->sync.completions, memory_order_relaxed);
        fs_text_add(text, "", "%d of its origins to call MPI_Win_complete",
                    (int)(win->sync.completions_due - (int64_t)done));
    } else if (kind == FS_SYNC_NOTIFY_WAIT) {
        fs_text_add(text, "", "a notified operation on this rank");
    } else if (kind == FS_SYNC_LOCK && win->sync.gate.waiters > 0) {
        fs_text_add(text, "", "other ranks to end their %s",
                    win->sync.locked_all ? "exclusive locks" : "MPI_Win_lock_all");
    } else if (kind == FS_SYNC_LOCK && win->sync.locked_all && fs_gate_is_on_one_node(win)) {
        add_first_writer(text, win);
    } else {
        add_targets(text, win, kind);
    }
    if (!*text->chars && (kind == FS_SYNC_FENCE || kind == FS_SYNC_FREE))
        fs_text_add(text, "", "the window's other ranks to make the same call");
}

void fs_osc_explain_stall(const char *call, fs_sync kind, fs_win *win) {
    fs_text text = {0}, causes = {0};
    fs_text_add(&text, "", "%s has waited %d s", call, fs_setting_number(FS_SETTING_STALL_SECONDS));
    if (win) {
        if (win->record && *win->record->name)
            fs_text_add(&text, " ", "on window \"%s\"", win->record->name);
        else
            fs_text_add(&text, " ", "on an unnamed window");
        fs_text_add(&text, " ", "(%s, as rank %d of %d)", win->endpoints.component->base.name,
                    win->rank, win->size);
        add_causes(&causes, win, kind);
    }
    fs_log("stall", "%s%s%s", text.chars, *causes.chars ? " for " : "", causes.chars);
}

// Works out what a stalled call waits for from its window's state, so that no wait has to say.
#include "osc/watch.h"

#include "core/log.h"
#include "core/settings.h"
#include "core/text.h"
#include "osc/global.h"

enum { TARGETS_NAMED = 4 };

static void add_holder(fs_text *text, const fs_win *win, const struct fs_osc_seat *seat) {
    if (!seat || win->component->atomic) return; // those who lock by NIC sign nothing
    uint64_t word = atomic_load_explicit(&seat->lock, memory_order_relaxed);
    uint64_t global = atomic_load_explicit(&win->table->global_lock, memory_order_relaxed);
    int writer = atomic_load_explicit(&seat->last_writer, memory_order_relaxed) - 1;
    if (word & FS_READERS)
        fs_text_add(text, ", ", "which is held shared (holders: %d)", (int)(word & FS_READERS));
    else if ((word & FS_WRITERS) && writer >= 0)
        fs_text_add(text, ", ", "which rank %d holds exclusively", writer);
    else if (global & FS_READERS)
        fs_text_add(text, ", ", "which is held by MPI_Win_lock_all (holders: %d)",
                    (int)(global & FS_READERS));
}

static bool has_outstanding(fs_osc_peer *peer, fs_osc_link_kind kind) {
    fs_osc_link *link = &peer->links[kind];
    return link->last && !fs_osc_carrier(peer->win, kind)->is_complete(link, link->last);
}

// Returns whether the call may be waiting for this peer.
static bool add_target(fs_text *text, fs_osc_peer *peer, fs_sync kind) {
    const fs_win *win = peer->win;
    bool is_locking = (kind == FS_SYNC_LOCK && peer->is_locked && !peer->is_open) ||
                      (peer->is_opening && win->locked_all);
    bool owes_reply = has_outstanding(peer, FS_LINK_MESSAGES);
    // A lock by message is granted in silence, ahead of the requests that follow it.
    bool may_owe_lock = owes_reply && !peer->lock_word && !win->component->atomic &&
                        (peer->is_locked || win->locked_all);
    if (peer->needs_post && (peer->is_opening || kind == FS_SYNC_COMPLETE)) {
        fs_text_add(text, "; ", "target rank %d to call MPI_Win_post", peer->rank);
    } else if (is_locking || may_owe_lock) {
        fs_text_add(text, "; ", "%sthe lock of target rank %d", is_locking ? "" : "a reply or ",
                    peer->rank);
        add_holder(text, win, peer->seat);
    } else if (owes_reply || has_outstanding(peer, FS_LINK_NODE) ||
               has_outstanding(peer, FS_LINK_NETWORK)) {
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
    int rank = fs_global_find_writer(win);
    if (rank < 0) return;
    fs_text_add(text, "; ", "the lock of target rank %d", rank);
    add_holder(text, win, &win->table->seats[rank]);
}

static void add_causes(fs_text *text, fs_win *win, fs_sync kind) {
    if (kind == FS_SYNC_WAIT) {
        uint64_t done = atomic_load_explicit(&win->seat->completions, memory_order_relaxed);
        fs_text_add(text, "", "%d of its origins to call MPI_Win_complete",
                    (int)(win->completions_due - (int64_t)done));
    } else if (kind == FS_SYNC_NOTIFY_WAIT) {
        fs_text_add(text, "", "a notified operation on this rank");
    } else if (kind == FS_SYNC_LOCK && win->locked_all && win->component == &fs_osc_sm) {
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
        fs_text_add(&text, " ", "(%s, as rank %d of %d)", win->component->base.name, win->rank,
                    win->size);
        add_causes(&causes, win, kind);
    }
    fs_log("stall", "%s%s%s", text.chars, *causes.chars ? " for " : "", causes.chars);
}

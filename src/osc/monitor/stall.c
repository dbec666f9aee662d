// Puts what a stalled call waits for into words. Ranks are those of the communicator or the window.
#include "osc/monitor/stall.h"

#include "core/backtrace.h"
#include "osc/window/window.h"

enum { ITEMS_NAMED = 4, ORIGINS_NAMED = 8 };

static int window_rank(const fs_win *win, int world_rank) {
    assert(win);
    return fs_group_rank_of(win->comm->group, world_rank);
}

// In a collective on an intercommunicator, the peer may be in either group.
static void add_peer(fs_text *text, const fs_awaited *item) {
    if (item->peer == MPI_ANY_SOURCE) {
        fs_text_add(text, " ", "any rank");
        return;
    }
    int rank = item->comm ? fs_group_rank_of(item->comm->peers, item->peer) : MPI_UNDEFINED;
    if (rank == MPI_UNDEFINED) {
        fs_text_add(text, " ", "rank %d of the job", item->peer);
        return;
    }
    fs_text_add(text, " ", "rank %d", rank);
    if (rank != item->peer) fs_text_add(text, " ", "(rank %d of the job)", item->peer);
}

static void add_communicator(fs_text *text, const fs_awaited *item) {
    fs_text_add(text, " ", "on");
    if (item->comm)
        fs_comm_add_label(text, item->comm);
    else
        fs_text_add(text, " ", "a communicator that is freed or not yet made");
}

static void add_message(fs_text *text, const char *before, const fs_awaited *item,
                        const char *after) {
    if (*before) fs_text_add(text, " ", "%s", before);
    add_peer(text, item);
    if (*after) fs_text_add(text, " ", "%s", after);
    if (item->tag == MPI_ANY_TAG)
        fs_text_add(text, " ", "with any tag");
    else
        fs_text_add(text, " ", "with tag %d", item->tag);
    add_communicator(text, item);
}

// The peer may only be passing on what a third rank has yet to send.
static void add_collective(fs_text *text, const fs_awaited *item) {
    add_peer(text, item);
    if (item->win) {
        fs_text_add(text, " ", "and the window's other ranks to make the same call");
        return;
    }
    fs_text_add(text, " ", "to do its part in a collective");
    add_communicator(text, item);
}

static void add_lock(fs_text *text, const fs_awaited *item) {
    int rank = window_rank(item->win, item->peer);
    fs_text_add(text, " ", "%sthe lock of target rank %d", item->may_be_held ? "a reply or " : "",
                rank);
    fs_lock_holders holders = fs_win_lock_holders(item->win, rank);
    if (holders.writer >= 0)
        fs_text_add(text, ", ", "which rank %d holds exclusively", holders.writer);
    else if (holders.readers > 0)
        fs_text_add(text, ", ", "which is held shared (holders: %d)", holders.readers);
    else if (holders.lock_alls > 0)
        fs_text_add(text, ", ", "which is held by MPI_Win_lock_all (holders: %d)",
                    holders.lock_alls);
}

static void add_origins(fs_text *text, const fs_awaited *item) {
    fs_text ranks = {0};
    const fs_group *origins = item->origins;
    for (int member = 0; member < FS_MIN(origins->size, ORIGINS_NAMED); member++)
        fs_text_add(&ranks, ", ", "%d",
                    window_rank(item->win, fs_group_world_rank(origins, member)));
    if (origins->size > ORIGINS_NAMED) fs_text_add(&ranks, ", ", "...");
    fs_text_add(text, " ", "%d of its origins (rank%s %s) to call MPI_Win_complete", item->count,
                origins->size == 1 ? "" : "s", ranks.chars);
}

static fs_text describe(const fs_awaited *item, const fs_win *own_window) {
    fs_text text = {0};
    if (item->win && item->win != own_window) {
        fs_win_add_label(&text, item->win);
        fs_text_add(&text, "", ":");
    }
    switch (item->kind) {
    case FS_AWAIT_MESSAGE: add_message(&text, "a message from", item, ""); break;
    case FS_AWAIT_MATCH: add_message(&text, "", item, "to receive a message"); break;
    case FS_AWAIT_DATA: add_message(&text, "data on its way to or from", item, ""); break;
    case FS_AWAIT_PARTITIONS: add_message(&text, "MPI_Pready on a send to", item, ""); break;
    case FS_AWAIT_COLLECTIVE: add_collective(&text, item); break;
    case FS_AWAIT_LOCK: add_lock(&text, item); break;
    case FS_AWAIT_GATE:
        fs_text_add(&text, " ", "other ranks to end their %s",
                    item->is_exclusive ? "MPI_Win_lock_all" : "exclusive locks");
        break;
    case FS_AWAIT_POST:
        fs_text_add(&text, " ", "target rank %d to call MPI_Win_post",
                    window_rank(item->win, item->peer));
        break;
    case FS_AWAIT_COMPLETE: add_origins(&text, item); break;
    case FS_AWAIT_NOTICE: fs_text_add(&text, " ", "a notified operation on this rank"); break;
    case FS_AWAIT_OPERATIONS:
        fs_text_add(&text, " ", "operations on target rank %d to complete",
                    window_rank(item->win, item->peer));
        break;
    case FS_AWAIT_OTHER: fs_text_add(&text, " ", "%s", item->what);
    }
    return text;
}

// A collective may both send to a peer and receive from it.
static bool repeats_earlier(const fs_awaited *items, const fs_awaited *item) {
    if (item->kind != FS_AWAIT_COLLECTIVE) return false;
    for (; items < item; items++)
        if (items->kind == item->kind && items->peer == item->peer &&
            items->context == item->context)
            return true;
    return false;
}

void fs_osc_add_awaited(fs_text *text, const fs_awaited_list *awaited, const fs_win *win) {
    size_t next = 0;
    for (int named = 0; next < awaited->count && named < ITEMS_NAMED; next++) {
        const fs_awaited *item = &awaited->items[next];
        if (repeats_earlier(awaited->items, item)) continue;
        bool is_alternative =
            next > 0 && awaited->needs_one_request && item->request != item[-1].request;
        fs_text_add(text,
                    named++ == 0     ? " for "
                    : is_alternative ? "; or "
                                     : "; ",
                    "%s", describe(item, win).chars);
    }
    if (next < awaited->count)
        fs_text_add(text, "; ", "%s %zu more", awaited->needs_one_request ? "or" : "and",
                    awaited->count - next);
}

void fs_osc_explain_stall(const fs_awaited_list *awaited, const fs_win *win) {
    fs_text text = {0};
    fs_text_add(&text, "", "%s has waited %d s", awaited->call,
                fs_setting_number(FS_SETTING_STALL_SECONDS));
    if (win) {
        fs_text_add(&text, " ", "on");
        fs_win_add_label(&text, win);
        fs_text_add(&text, " ", "(%s, as rank %d of %d)", win->endpoints.component->base.name,
                    win->rank, win->size);
    }
    fs_osc_add_awaited(&text, awaited, win);
    fs_log_with_backtrace("stall", text.chars, NULL);
}

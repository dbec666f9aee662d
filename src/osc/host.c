#include "osc/host.h"

#include "osc/access/lease_holder.h"
#include "osc/endpoint/message.h"
#include "osc/sync/gate.h"
#include "osc/sync/lock_protocol.h"
#include "osc/window/dynamic.h"
#include "osc/window/lease_owner.h"
#include "osc/window/window.h"

static fs_osc_link *find_link(uint64_t window, int sender, int source) {
    fs_win *win = fs_win_named(window);
    if (!win || !win->endpoints.component || sender < 0 || sender >= win->size ||
        fs_group_world_rank(win->comm->group, sender) != source)
        return NULL;
    return fs_peer_link(fs_peer_at(win, sender), FS_ROUTE_MESSAGES);
}

static fs_osc_peer *peer_of(fs_osc_link *link) {
    return FS_CONTAINER(link, fs_endpoint, links[FS_ROUTE_MESSAGES - FS_ROUTE_UNMAPPED])->peer;
}

static bool covers(fs_osc_link *link, uintptr_t address, size_t bytes) {
    return fs_win_covers(peer_of(link)->win, address, bytes);
}

static bool serve(fs_osc_link *link, fs_osc_message message, fs_osc_answer *answer) {
    fs_osc_peer *sender = peer_of(link);
    fs_win *win = sender->win;
    switch (message.kind) {
    case FS_MESSAGE_DESCRIBE: fs_win_describe(win, message.argument, answer); break;
    case FS_MESSAGE_LOCATE: fs_win_describe_attached(sender, message.argument, answer); break;
    case FS_MESSAGE_REVOKE: fs_peer_revoke(sender, message.argument); break;
    case FS_MESSAGE_REVOKED: fs_win_take_revoked(win); break;
    case FS_MESSAGE_LEASE:
        fs_lease_grant_to(sender, message.argument, fs_win_exposed_at(win, message.argument),
                          answer);
        break;
    case FS_MESSAGE_LEASE_RECALL: fs_peer_give_lease_back(sender, message.argument); break;
    case FS_MESSAGE_LEASE_RETURNED: fs_lease_take_back(sender, message.argument); break;
    case FS_MESSAGE_LOCK:
    case FS_MESSAGE_UNLOCK: return fs_lock_serve(sender, message);
    case FS_MESSAGE_NOTIFY:
        if (message.argument < FS_OSC_COUNTERS)
            fs_osc_raise(&win->control->sync.counters[message.argument], fs_node.index);
        break;
    case FS_MESSAGE_POST: sender->sync.posts++; break;
    case FS_MESSAGE_COMPLETE: win->sync.completions_due--; break;
    case FS_MESSAGE_GATE_WANTED:
    case FS_MESSAGE_GATE_CLOSE:
    case FS_MESSAGE_GATE_VACATED:
    case FS_MESSAGE_GATE_OPEN: fs_gate_serve(win, message); break;
    default: break;
    }
    return true;
}

const fs_osc_host fs_osc_engine_as_host = {find_link, covers, serve};

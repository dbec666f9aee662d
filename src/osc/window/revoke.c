// An origin's answer to a detach. The owner withdraws the region's key once it has that answer, so
// the answer waits for the operations that may still be on their way with that key.
#include "osc/window/dynamic.h"

#include "core/agent.h"
#include "core/progress.h"
#include "osc/endpoint/message.h"
#include "osc/window/region.h"

#include <stdlib.h>

typedef struct revocation {
    fs_osc_peer *peer;
    fs_region *region;   // which is no longer listed; or NULL
    fs_link_drain drain; // of the network's link
    LIST_ENTRY(revocation) link;
} revocation;

static LIST_HEAD(, revocation) pending;

static void close_region(fs_osc_peer *peer, fs_region *region) {
    fs_region_close(peer, region);
    free(region);
}

static void unlist(fs_osc_peer *peer, fs_region *region) {
    fs_peer_drop_shortcuts(peer);
    fs_region_remove(&peer->memory.regions, region);
    peer->memory.recent = NULL;
}

static bool answer_revocations(void);

static fs_rest arm(void) { return answer_revocations() ? FS_REST_NONE : FS_REST_NAP; }

static fs_source source = {.poll = answer_revocations, .arm = arm};

static void end(revocation *done) {
    if (done->region) close_region(done->peer, done->region);
    LIST_REMOVE(done, link);
    if (LIST_EMPTY(&pending)) fs_progress_remove(&source);
    free(done);
}

static bool try_answering(revocation *which) {
    if (!fs_link_has_drained(fs_peer_link(which->peer, FS_ROUTE_NETWORK), &which->drain))
        return false;
    fs_osc_peer *peer = which->peer;
    end(which);
    fs_peer_signal(peer, FS_MESSAGE_REVOKED, 0);
    return true;
}

static bool answer_revocations(void) {
    bool worked = false;
    for (revocation *each = LIST_FIRST(&pending), *next; each; each = next) {
        next = LIST_NEXT(each, link);
        worked |= try_answering(each);
    }
    return worked;
}

void fs_peer_revoke(fs_osc_peer *peer, uintptr_t address) {
    revocation *made = FS_NEW(revocation);
    *made = (revocation){peer, fs_region_find(&peer->memory.regions, address, 1)};
    if (made->region) unlist(peer, made->region);
    peer->memory.revocations++;
    if (LIST_EMPTY(&pending)) fs_progress_add(&source);
    LIST_INSERT_HEAD(&pending, made, link);
    if (!try_answering(made)) fs_agent_attend();
}

void fs_peer_forget_regions(fs_osc_peer *peer) {
    for (revocation *each = LIST_FIRST(&pending), *next; each; each = next) {
        next = LIST_NEXT(each, link);
        if (each->peer == peer) end(each);
    }
    for (fs_region *region; (region = fs_region_any(peer->memory.regions));) {
        unlist(peer, region);
        close_region(peer, region);
    }
}

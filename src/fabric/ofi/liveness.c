// A device gives up on a silent peer by itself, and reports an error. But some providers try to
// connect for ever, and only refuse requests meanwhile; and a socket may stay open for good after
// its link is cut. A living peer's agent answers within a second.
#include "fabric/ofi/liveness.h"

#include "core/progress.h"
#include "core/settings.h"
#include "fabric/ofi/memory.h"
#include "fabric/ofi/request.h"

#include <stdlib.h>

static void end_probe(fs_ofi_request *probe) {
    probe->peer->is_probed = false;
    free(probe);
}

// It is a read, because rxm completes a send before its delivery, whatever is asked for.
static void send_probe(fs_ofi_peer *peer) {
    fs_ofi_request *probe = FS_NEW(fs_ofi_request);
    *probe = (fs_ofi_request){.verb = FS_OFI_READ,
                              .peer = peer,
                              .local = fs_ofi_spare_byte(),
                              .bytes = 1,
                              .registration = fs_ofi_pool.registration,
                              .blocks = {peer->spare_byte},
                              .block_count = 1,
                              .awaits_delivery = true,
                              .done = end_probe};
    peer->is_probed = true;
    fs_ofi_submit(probe);
}

// Only where libfabric carries the messages does the peer's agent keep watch over it.
static void look_at(fs_ofi_peer *peer, int64_t limit) {
    bool needs_probes = fs_ofi_provider.uses_sockets && peer->takes_messages;
    peer->silent_seconds = needs_probes || fs_ofi_is_refused(peer)
                               ? peer->silent_seconds + FS_INSPECTION_INTERVAL_S
                               : 0;
    if (peer->silent_seconds > limit) {
        peer->silent_seconds = 0;
        fs_ofi_give_up(peer, "the peer does not answer (see FARSIDE_LINK_TIMEOUT)");
    } else if (needs_probes && !peer->is_probed && peer->silent_seconds > limit / 4) {
        send_probe(peer);
    }
}

void fs_ofi_look_for_silent_peers(void) {
    int64_t limit = fs_setting_number(FS_SETTING_LINK_TIMEOUT);
    if (limit == 0) return;
    fs_ofi_peer *peer;
    SLIST_FOREACH (peer, &fs_ofi.peers, in_known) look_at(peer, limit);
}

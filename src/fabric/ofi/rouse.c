#include "fabric/ofi/rouse.h"

#include "core/progress.h"
#include "fabric/ofi/memory.h"
#include "fabric/ofi/request.h"

#include <stdlib.h>

enum { PATIENCE_NS = 100000 };

static void discard(fs_ofi_request *message) { free(message); }

// Its receiver drops a message that is too short to be a packet.
static void rouse(fs_ofi_peer *peer) {
    fs_ofi_request *message = FS_NEW(fs_ofi_request);
    *message = (fs_ofi_request){.verb = FS_OFI_SEND,
                                .peer = peer,
                                .local = fs_ofi_spare_byte(),
                                .bytes = 1,
                                .registration = fs_ofi_pool.registration,
                                .done = discard};
    fs_ofi_submit(message);
}

// The time between two messages doubles, so a peer that is stopped collects few of them.
static bool rouse_if_stalled(void) {
    static uint64_t deliveries, since_ns, patience_ns;
    fs_ofi_peer *peer = fs_ofi_awaited_peer();
    if (!peer || !peer->takes_messages || deliveries != fs_ofi_deliveries) {
        deliveries = fs_ofi_deliveries;
        since_ns = 0;
    } else if (!since_ns) {
        since_ns = fs_now_ns();
        patience_ns = PATIENCE_NS;
    } else if (fs_now_ns() - since_ns >= patience_ns) {
        patience_ns *= 2;
        rouse(peer);
    }
    return false;
}

static fs_source source = {.poll = rouse_if_stalled};

void fs_ofi_rousing_begin(void) { fs_progress_add(&source); }

void fs_ofi_rousing_end(void) { fs_progress_remove(&source); }

// Messages as libfabric's untagged sends. A provider may complete receives in any order, even if it
// matches them in order, so packets are numbered.
#include "mtl/component.h"

#include "boot/boot.h"
#include "core/agent.h"
#include "core/map.h"
#include "fabric/ofi/memory.h"
#include "fabric/ofi/receive.h"
#include "fabric/ofi/request.h"
#include "mtl/ofi/address.h"
#include "mtl/ofi/direct.h"

#include <stdlib.h>

enum {
    MOST_IN_FLIGHT = 16, // to one peer, so that it cannot tie up more than half of the pool
    SPARE_ROOM = 2048,   // for what follows a message at once, such as a flush
};

// Starts each packet.
typedef struct {
    int32_t source;
    uint32_t number;
} label;

// Both directions between this rank and one other.
typedef struct {
    fs_ofi_peer *peer; // NULL until it is first sent to
    char *open;        // the packet that is being filled
    size_t open_bytes;
    unsigned in_flight, needing_help;
    uint32_t next_to_send, next_to_deliver;
    fs_map early; // copies of packets that have overtaken others, by number
} stream;

typedef struct {
    fs_ofi_request request;
    stream *stream;
    bool needs_help; // it may not leave unless this process polls
} outbound_packet;

typedef struct {
    size_t bytes;
    _Alignas(8) char data[];
} early_packet;

static fs_map streams; // by rank

static stream *stream_with(int rank) {
    stream *found = fs_map_find(&streams, (uint64_t)rank);
    if (!found) fs_map_set(&streams, (uint64_t)rank, found = FS_NEW(stream));
    return found;
}

// ---- Receiving

static void keep_for_later(stream *from, uint32_t number, const char *data, size_t bytes) {
    early_packet *copy = fs_allocate(sizeof *copy + bytes);
    copy->bytes = bytes;
    memcpy(copy->data, data, bytes);
    fs_map_set(&from->early, number, copy);
}

static void receive(const char *packet, size_t bytes) {
    const label *head = (const label *)packet;
    if (bytes < sizeof *head || head->source < 0 || head->source >= fs_job.size) return;
    stream *from = stream_with(head->source);
    if (head->number != from->next_to_deliver) {
        keep_for_later(from, head->number, packet + sizeof *head, bytes - sizeof *head);
        return;
    }
    fs_mtl_receive(head->source, packet + sizeof *head, bytes - sizeof *head);
    for (early_packet *next; (next = fs_map_find(&from->early, ++from->next_to_deliver));) {
        fs_map_remove(&from->early, from->next_to_deliver);
        fs_mtl_receive(head->source, next->data, next->bytes);
        free(next);
    }
    fs_mtl_push(head->source);
}

// ---- Sending

// It takes the rest of a slab, and `end` gives back what was not used.
static char *begin(int rank, size_t least, size_t *room) {
    stream *to = stream_with(rank);
    fs_slabs *slabs = &fs_ofi_pool.slabs;
    if (to->in_flight == MOST_IN_FLIGHT ||
        !fs_slabs_make_room(slabs, sizeof(label) + least + SPARE_ROOM))
        return NULL;
    to->open_bytes = fs_slabs_room(slabs);
    to->open = fs_slabs_take(slabs, to->open_bytes);
    *room = to->open_bytes - sizeof(label);
    return to->open + sizeof(label);
}

static void stop_helping(outbound_packet *packet) {
    packet->stream->needing_help -= packet->needs_help;
    packet->needs_help = false;
}

// A larger packet may go by a rendezvous of the provider's own.
static void on_posted(fs_ofi_request *request) {
    if (fs_ofi_is_injected(request)) stop_helping(FS_CONTAINER(request, outbound_packet, request));
}

static void on_sent(fs_ofi_request *request) {
    outbound_packet *packet = FS_CONTAINER(request, outbound_packet, request);
    stop_helping(packet);
    packet->stream->in_flight--;
    fs_slabs_return(&fs_ofi_pool.slabs, request->local);
    free(packet);
}

static void end(int rank, size_t bytes, FS_UNUSED bool urgent) {
    stream *to = stream_with(rank);
    if (!to->peer) to->peer = fs_mtl_ofi_peer(rank);
    to->peer->takes_messages = true;
    *(label *)to->open = (label){fs_job.rank, to->next_to_send++};
    outbound_packet *packet = fs_allocate(sizeof *packet);
    *packet = (outbound_packet){{.verb = FS_OFI_SEND,
                                 .peer = to->peer,
                                 .local = to->open,
                                 .bytes = sizeof(label) + bytes,
                                 .registration = fs_ofi_pool.registration,
                                 .done = on_sent,
                                 .posted = on_posted},
                                to,
                                .needs_help = true};
    fs_slabs_trim(&fs_ofi_pool.slabs, to->open, to->open_bytes, packet->request.bytes);
    to->in_flight++;
    to->needing_help++;
    fs_ofi_submit(&packet->request);
}

static bool is_sending(int rank) { return stream_with(rank)->needing_help > 0; }

// ---- The component

static int query(const void *job) {
    return fs_mtl_needs_network(job) ? fs_ofi_priority(job) : FS_CANNOT_RUN;
}

// Even a rank without windows must give its provider some progress while it computes: to accept a
// connection, to send a packet again, or to serve a read of a large message.
static int start_serving(void) {
    FS_TRY(fs_ofi_listen(receive));
    FS_TRY(fs_mtl_ofi_publish_address());
    return fs_agent_keep_watch(fs_ofi_is_busy);
}

static void forget(void *record) {
    fs_map_clear(&((stream *)record)->early, free);
    free(record);
}

static void close_ofi(void) {
    fs_agent_end_watch();
    fs_ofi_stop_listening();
    fs_ofi_close();
    fs_mtl_ofi_direct_close();
    fs_map_clear(&streams, forget);
}

static int open_ofi(void) {
    FS_TRY(fs_ofi_open());
    int status = start_serving();
    if (status != MPI_SUCCESS) close_ofi();
    return status;
}

static bool bypasses_kernel(void) { return !fs_ofi_provider.uses_sockets; }

const fs_mtl_component fs_mtl_ofi = {
    .base = {"ofi", "sends through libfabric", query},
    .open = open_ofi,
    .close = close_ofi,
    .begin = begin,
    .end = end,
    .is_sending = is_sending,
    .bypasses_kernel = bypasses_kernel,
    .direct = &fs_mtl_ofi_direct,
};

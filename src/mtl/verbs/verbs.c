// Messages as sends on the reliable connections that windows use too. When a receiver's buffers
// run out, the senders' NICs hold back and retry.
#include "mtl/component.h"

#include "boot/boot.h"
#include "core/map.h"
#include "fabric/verbs/verbs.h"
#include "mtl/verbs/direct.h"

#include <string.h>

#define ADDRESS_KEY "verbs"

enum { SPARE_ROOM = 2048 }; // for what follows a message at once, such as a flush

static fs_map packets; // the open ones, by peer

static int query(const void *job) {
    return fs_mtl_needs_network(job) ? fs_verbs_priority() : FS_CANNOT_RUN;
}

static void receive(int peer, const char *data, size_t bytes) {
    fs_mtl_receive(peer, data, bytes);
    fs_mtl_push(peer);
}

static int open_verbs(void) {
    FS_TRY(fs_verbs_choose_network());
    FS_TRY(fs_verbs_open());
    int status = fs_verbs_listen(FS_MTL_PACKET_MAX, receive);
    if (status == MPI_SUCCESS)
        status = fs_boot_publish(ADDRESS_KEY, fs_verbs_own_address(), sizeof(fs_verbs_address));
    if (status != MPI_SUCCESS) fs_verbs_close();
    return status;
}

static void close_verbs(void) {
    fs_mtl_verbs_direct_close();
    fs_map_clear(&packets, NULL);
    fs_verbs_close();
}

static fs_verbs_connection *connection_to(int peer) {
    fs_verbs_connection *connection = fs_verbs_find(peer);
    if (connection) return connection;
    fs_verbs_address address = {0};
    if (fs_boot_lookup(peer, ADDRESS_KEY, &address, sizeof address, NULL) != MPI_SUCCESS)
        fs_fatal("cannot connect to rank %d: %s", peer, fs_error_cause());
    return fs_verbs_connection_to(peer, &address);
}

static char *begin(int peer, size_t least, size_t *room) {
    fs_verbs_connection *connection = connection_to(peer);
    size_t bytes = FS_MIN(least + SPARE_ROOM, FS_MTL_PACKET_MAX);
    if (!fs_verbs_make_room(connection) || !fs_verbs_bounce_available(bytes)) return NULL;
    fs_verbs_reserve(connection, true); // windows may queue work before the packet ends
    char *packet = fs_verbs_bounce_take(bytes);
    fs_map_set(&packets, (uint64_t)peer, packet);
    *room = bytes;
    return packet;
}

// Every send wakes a sleeping agent, which must keep the shared buffers free for urgent ones.
static void end(int peer, size_t bytes, FS_UNUSED bool urgent) {
    fs_verbs_connection *connection = fs_verbs_find(peer);
    char *packet = fs_map_find(&packets, (uint64_t)peer), *data;
    fs_verbs_reserve(connection, false);
    struct ibv_send_wr *request;
    connection->sends++;
    if (bytes <= connection->inline_bytes) {
        fs_verbs_open_chain(connection);
        request = fs_verbs_queue_inline(connection, bytes, &data);
        memcpy(data, packet, bytes);
        fs_verbs_bounce_return(packet);
    } else {
        request = fs_verbs_queue(connection, packet, bytes, fs_verbs_bounce_registration()->lkey,
                                 &(fs_verbs_cleanup){packet});
    }
    request->opcode = IBV_WR_SEND;
    request->send_flags |= IBV_SEND_SOLICITED;
    fs_verbs_post(connection);
}

static bool bypasses_kernel(void) { return true; }

const fs_mtl_component fs_mtl_verbs = {
    .base = {"verbs", "sends on InfiniBand or RoCE reliable connections", query},
    .open = open_verbs,
    .close = close_verbs,
    .begin = begin,
    .end = end,
    .bypasses_kernel = bypasses_kernel,
    .direct = &fs_mtl_verbs_direct,
};

// One RDMA port, and one reliable connection to each peer, shared by messages and all windows.
#ifndef FS_FABRIC_VERBS_VERBS_H
#define FS_FABRIC_VERBS_VERBS_H

#include "core/text.h"
#include "datatype/datatype.h"

#include <infiniband/verbs.h>
#include <sys/queue.h>

// What a peer needs to call this rank.
typedef struct {
    union ibv_gid gid;
    uint32_t datagram_qp;
    uint16_t lid;
    uint8_t mtu, reads; // enum ibv_mtu; how many reads and atomics it serves at once
} fs_verbs_address;

// Whether a usable port exists. Loads the library on the first call.
int fs_verbs_probe(void);
// Lists every port, for farside-info.
int fs_verbs_describe(fs_text *out);

// Counted.
int fs_verbs_open(void);
void fs_verbs_close(void);
const fs_verbs_address *fs_verbs_own_address(void);
bool fs_verbs_has_atomics(void);
size_t fs_verbs_max_transfer(void);

// ---- Memory. All of these but fs_verbs_give_back may give up the engine lock meanwhile.

int fs_verbs_register(void *base, size_t bytes, unsigned access, struct ibv_mr **out);
void fs_verbs_deregister(struct ibv_mr *registration);
// A registration of the user's buffer for one transfer, or NULL.
struct ibv_mr *fs_verbs_borrow(void *base, size_t bytes, unsigned access);
void fs_verbs_give_back(struct ibv_mr *borrowed);
// A lasting registration that covers the range, if the library owns that memory; else NULL.
const struct ibv_mr *fs_verbs_owned_registration(const void *base, size_t bytes);

// Registered room for data on its way to or from the user's memory.
enum { FS_VERBS_BOUNCE_MAX = 64 * 1024 };
bool fs_verbs_bounce_available(size_t bytes);
char *fs_verbs_bounce_take(size_t bytes);
void fs_verbs_bounce_return(const char *room);
uint32_t fs_verbs_bounce_key(void);

// ---- Connections

enum {
    FS_VERBS_DEPTH = 128,
    FS_VERBS_CHAIN = 32,
    FS_VERBS_INLINE_MAX = 128,
    FS_VERBS_OUTSTANDING = 2048
};

// What the completion of a work request has to see to. All of it is optional.
typedef struct {
    const char *bounce;          // returned to the pool
    struct ibv_mr *registration; // given back
    fs_buffer into;              // gets `bytes` bytes from `bounce` first; its type is retained
    size_t position, bytes;
} fs_verbs_cleanup;

typedef struct fs_verbs_connection {
    int peer;
    size_t inline_bytes;
    bool is_up, is_reserved, carries_messages;
    // Work requests are numbered from 1. Those past `posted` wait in the chain, to share a doorbell
    // and one completion.
    uint64_t queued, posted, completed;
    uint64_t last_read;   // or atomic
    uint64_t chain_limit; // the chain certainly has room up to this number; 0 while there is none
    LIST_ENTRY(fs_verbs_connection) in_chained; // while queued > posted

    struct ibv_qp *qp;
    // While it is being made.
    fs_verbs_address address;
    struct ibv_ah *datagram_path;
    bool is_ready; // our end can receive
    bool is_calling;
    uint64_t first_call_ns, next_call_ns;
    LIST_ENTRY(fs_verbs_connection) in_calling;

    struct fs_verbs_link {
        struct ibv_send_wr request;
        struct ibv_sge segment;
        _Alignas(8) char inline_data[FS_VERBS_INLINE_MAX];
    } chain[FS_VERBS_CHAIN], *chain_end;
    bool needs_cleanup[FS_VERBS_DEPTH];
    fs_verbs_cleanup cleanups[FS_VERBS_DEPTH];
} fs_verbs_connection;

// NULL if neither side has begun to connect.
fs_verbs_connection *fs_verbs_find(int peer);
// Begins to connect, unless that is done or under way. Does not wait.
int fs_verbs_connect(int peer, const fs_verbs_address *address, fs_verbs_connection **out);

extern FS_INTERNAL struct fs_verbs_queues {
    LIST_HEAD(, fs_verbs_connection) chained;
    size_t outstanding; // queued and not yet complete, on all connections
} fs_verbs_queues;

// Whether one more work request may be queued.
static inline bool fs_verbs_has_room(const fs_verbs_connection *connection) {
    return connection->is_up &&
           connection->queued - connection->completed + connection->is_reserved < FS_VERBS_DEPTH &&
           fs_verbs_queues.outstanding < FS_VERBS_OUTSTANDING;
}

// The same, more cheaply, for one that would join a chain that has begun. That adds no completion.
static inline bool fs_verbs_can_extend_chain(const fs_verbs_connection *connection) {
    return connection->queued < connection->chain_limit;
}

// Sets that room aside for the holder of an open packet, or hands it back just before its use.
void fs_verbs_reserve(fs_verbs_connection *connection, bool reserved);

// Rings the doorbell for the chain. A full chain, and any poll, do so too.
void fs_verbs_post(fs_verbs_connection *connection);

// Makes sure of a chain with room for one more request, given fs_verbs_has_room.
void fs_verbs_open_chain(fs_verbs_connection *connection);

static inline struct fs_verbs_link *fs_verbs_extend_chain(fs_verbs_connection *connection,
                                                          unsigned flags) {
    struct fs_verbs_link *link = connection->chain_end++;
    connection->queued++;
    fs_verbs_queues.outstanding++;
    link->request.send_flags = flags;
    return link;
}

// Each queues a request, whose opcode and remote side the caller fills in at once. An inline one
// needs an open chain, and gives the room for its data.
struct ibv_send_wr *fs_verbs_queue(fs_verbs_connection *connection, const void *local, size_t bytes,
                                   uint32_t local_key, const fs_verbs_cleanup *cleanup);

static inline struct ibv_send_wr *fs_verbs_queue_inline(fs_verbs_connection *connection,
                                                        size_t bytes, char **data) {
    struct fs_verbs_link *link = fs_verbs_extend_chain(connection, IBV_SEND_INLINE);
    link->segment.addr = (uintptr_t)link->inline_data;
    link->segment.length = (uint32_t)bytes;
    *data = link->inline_data;
    return &link->request;
}

// Posts buffers for sends of up to `bytes`, which `receive` then gets in order.
int fs_verbs_listen(size_t bytes, void (*receive)(int peer, const char *data, size_t bytes));

#endif

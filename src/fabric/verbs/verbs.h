// One RDMA port, and one reliable connection to each peer, shared by messages and all windows.
#ifndef FS_FABRIC_VERBS_VERBS_H
#define FS_FABRIC_VERBS_VERBS_H

#include "datatype/datatype.h"
#include "fabric/verbs/port.h"

#include <sys/queue.h>

// What a peer needs to call this rank.
typedef struct {
    union ibv_gid gid;
    uint64_t flush_address; // of a word to read behind writes; see fs_verbs_confirm
    uint32_t flush_key;
    uint32_t datagram_qp;
    uint16_t lid;
    uint8_t mtu, max_rd_atomic; // enum ibv_mtu; how many reads and atomics it serves at once
    uint8_t always_answers;     // even while its program computes
    char name[67];              // of the port and its host, for messages
} fs_verbs_address;

// The port that this rank uses, or would. Loads the library on the first call.
int fs_verbs_find_port(const fs_verbs_port **out);
// Collective over the job, and before fs_verbs_open: where nodes have several ports, finds by trial
// those that reach each other. Without it, fs_verbs_find_port guesses from their addresses.
int fs_verbs_choose_network(void);

// How many peers a rank may be connected to at once through this port.
int fs_verbs_connection_limit(const fs_verbs_port *port);
// The bid of both verbs components, or FS_CANNOT_RUN.
int fs_verbs_priority(void);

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
    bool is_read; // or an atomic, and so confirms the writes before it
} fs_verbs_cleanup;

struct fs_verbs_request {
    struct ibv_send_wr request;
    struct ibv_sge segment;
    _Alignas(8) char inline_data[FS_VERBS_INLINE_MAX];
};

// It lasts while the device is open. Its queue pair is made when there is work for it, and is taken
// away again, once it is idle, if another connection needs one.
typedef struct fs_verbs_connection {
    int peer;
    bool is_up; // work may be queued
    bool is_reserved;
    size_t inline_bytes;
    // Work requests are numbered from 1. Those past `posted` wait in the chain, to share a doorbell
    // and one completion.
    uint64_t queued, posted, completed;
    uint64_t last_read;   // or atomic
    uint64_t confirmed;   // the last of those that has completed
    uint64_t chain_limit; // the chain certainly has room up to this number; 0 while there is none
    struct fs_verbs_request *chain_end;
    uint64_t sends, receives;

    // The rest is private to this folder.
    struct fs_verbs_pair *pair; // or NULL
    fs_verbs_address address;
    uint32_t generation;                    // how many queue pairs it has had before
    uint32_t peer_qp;                       // of this generation; 0 until that is known
    bool is_wanted;                         // by this rank, while it waits for a queue pair
    struct fs_verbs_wait_queue *wait_queue; // where it waits for a queue pair, or NULL
    TAILQ_ENTRY(fs_verbs_connection) in_wait_queue;
} fs_verbs_connection;

// NULL if neither side has heard of the other.
fs_verbs_connection *fs_verbs_find(int peer);
// Makes the record on first use, and sends nothing.
fs_verbs_connection *fs_verbs_connection_to(int peer, const fs_verbs_address *address);
// Sees to it that the connection comes up. It does not wait.
void fs_verbs_want(fs_verbs_connection *connection);

extern FS_INTERNAL size_t fs_verbs_outstanding; // queued and not yet complete, on all connections

static inline bool fs_verbs_has_room(const fs_verbs_connection *connection) {
    return connection->queued - connection->completed + connection->is_reserved < FS_VERBS_DEPTH &&
           fs_verbs_outstanding < FS_VERBS_OUTSTANDING;
}

// Whether one more work request may be queued. If not, that will be possible after some polls: this
// begins to connect if need be.
static inline bool fs_verbs_make_room(fs_verbs_connection *connection) {
    if (FS_UNLIKELY(!connection->is_up)) fs_verbs_want(connection);
    return connection->is_up && fs_verbs_has_room(connection);
}

// The same, more cheaply, for one that would join a chain that has begun. That adds no completion.
static inline bool fs_verbs_can_extend_chain(const fs_verbs_connection *connection) {
    return connection->queued < connection->chain_limit;
}

// Sets that room aside for the holder of an open packet, or hands it back just before its use.
void fs_verbs_reserve(fs_verbs_connection *connection, bool reserved);

// Rings the doorbell for the chain. A full chain, and any poll, do so too.
void fs_verbs_post(fs_verbs_connection *connection);

// A write's completion shows only that the target's NIC has the data, which may still be on its way
// to memory. A read behind it returns only once it is there. So this adds a read, unless one
// follows that request already, and posts. `confirmed` will then reach the number. It does not
// wait.
void fs_verbs_confirm(fs_verbs_connection *connection, uint64_t number);

// Makes sure of a chain with room for one more request, given fs_verbs_make_room.
void fs_verbs_open_chain(fs_verbs_connection *connection);

static inline struct fs_verbs_request *fs_verbs_extend_chain(fs_verbs_connection *connection,
                                                             unsigned flags) {
    struct fs_verbs_request *next = connection->chain_end++;
    connection->queued++;
    fs_verbs_outstanding++;
    next->request.send_flags = flags;
    return next;
}

// Each queues a request, whose opcode and remote side the caller fills in at once. An inline one
// needs an open chain, and gives the room for its data.
struct ibv_send_wr *fs_verbs_queue(fs_verbs_connection *connection, const void *local, size_t bytes,
                                   uint32_t local_key, const fs_verbs_cleanup *cleanup);

static inline struct ibv_send_wr *fs_verbs_queue_inline(fs_verbs_connection *connection,
                                                        size_t bytes, char **data) {
    struct fs_verbs_request *next = fs_verbs_extend_chain(connection, IBV_SEND_INLINE);
    next->segment.addr = (uintptr_t)next->inline_data;
    next->segment.length = (uint32_t)bytes;
    *data = next->inline_data;
    return &next->request;
}

// Before the first connection: posts buffers for sends of up to `bytes`, which `receive` then gets
// in order.
typedef void fs_verbs_receiver(int peer, const char *data, size_t bytes);
int fs_verbs_listen(size_t bytes, fs_verbs_receiver *receive);

#endif

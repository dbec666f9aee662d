// One RDMA port, and one reliable connection to each peer, shared by messages and all windows.
// That port is rail 0. Large transfers also use further rails, each with a connection of its own.
#ifndef FS_FABRIC_VERBS_VERBS_H
#define FS_FABRIC_VERBS_VERBS_H

#include "datatype/datatype.h"
#include "fabric/registry.h"
#include "fabric/verbs/port.h"

#include <sys/queue.h>

enum { FS_VERBS_RAILS = 4 };

// Where a further rail differs from the first. All rails' addresses have to fit in one datagram.
typedef struct {
    uint8_t gid[16];
    uint32_t flush_key;
    uint16_t lid;
    uint16_t networks; // see fs_verbs_spare_port; 0 if there is no such rail
    uint8_t mtu, max_rd_atomic;
} fs_verbs_rail_address;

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
    fs_verbs_rail_address rails[FS_VERBS_RAILS - 1];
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

// ---- Memory

// What a peer needs to reach registered memory, by the owner's rails. A further rail has 0 if the
// memory is not registered there.
typedef struct {
    uint32_t on[FS_VERBS_RAILS];
} fs_verbs_keys;

// For a window. It may give up the engine lock meanwhile, and fs_registry_drop undoes it.
int fs_verbs_register(void *base, size_t bytes, fs_registration **out);
// As fs_registry_borrow, but it first looks among the windows and the library's own memory.
fs_registration *fs_verbs_borrow(fs_span span, unsigned flags);
fs_verbs_keys fs_verbs_keys_of(const fs_registration *registration);

// Registered room for data on its way to or from the user's memory.
enum { FS_VERBS_BOUNCE_MAX = 64 * 1024 };
bool fs_verbs_bounce_available(size_t bytes);
char *fs_verbs_bounce_take(size_t bytes);
void fs_verbs_bounce_return(const char *room);
const struct ibv_mr *fs_verbs_bounce_registration(void);

// ---- Connections

enum {
    FS_VERBS_DEPTH = 128,
    FS_VERBS_CHAIN = 32,
    FS_VERBS_INLINE_MAX = 128,
    FS_VERBS_OUTSTANDING = 2048
};

// What the completion of a work request has to see to. All of it is optional.
typedef struct {
    const char *bounce;            // returned to the pool
    fs_registration *registration; // retained, and in flight, until then
    fs_buffer into;                // gets `bytes` bytes from `bounce` first; its type is retained
    size_t position, bytes;
    bool is_read;       // or an atomic, and so confirms the writes before it
    uint64_t stripe_of; // on a further rail: the number of the main connection's stripe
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
    size_t idle_below; // one more than that while it is up and has nothing to do; otherwise 0
    // Work requests are numbered from 1. Those past `posted` wait in the chain, to share a doorbell
    // and one completion.
    uint64_t queued, posted, completed;
    uint64_t last_read;   // or atomic
    uint64_t confirmed;   // the last of those that has completed
    uint64_t chain_limit; // the chain certainly has room up to this number; 0 while there is none
    struct fs_verbs_request *chain_end;
    struct ibv_send_wr *lone_word; // while it is up
    uint64_t sends, receives;
    struct fs_verbs_connection *next_rail; // the further rails to the same peer, as a list
    // On those: the main connection's numbers for the last stripe that was queued, that was
    // completed, and that has landed.
    uint64_t stripe_queued, stripe_completed, stripe_landed;

    // The rest is private to this folder.
    struct fs_verbs_pair *pair;       // or NULL
    struct fs_verbs_connection *main; // the peer's connection on rail 0, which may be this one
    uint8_t rail, far_rail;           // its rail at this end, and at the peer's
    bool has_paired_rails;
    bool was_refused; // a queue pair on a further rail, which this rank then does without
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

// Whether a request would have no company to wait for, and so may be posted alone, with this many
// bytes inline.
static inline bool fs_verbs_is_idle(const fs_verbs_connection *connection, size_t inline_bytes) {
    return inline_bytes < connection->idle_below && fs_verbs_outstanding < FS_VERBS_OUTSTANDING;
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

// Whether the stripes of the requests up to this number are in memory, or have been read from it.
static inline bool fs_verbs_stripes_have_landed(const fs_verbs_connection *connection,
                                                uint64_t number) {
    for (const fs_verbs_connection *rail = connection->next_rail; rail; rail = rail->next_rail)
        if (rail->stripe_landed < FS_MIN(number, rail->stripe_queued)) return false;
    return true;
}

static inline bool fs_verbs_has_confirmed(const fs_verbs_connection *connection, uint64_t number) {
    return connection->confirmed >= number && fs_verbs_stripes_have_landed(connection, number);
}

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

// An atomic, or a read of 8 bytes. `result`, unless NULL, gets the word at its completion.
struct ibv_send_wr *fs_verbs_queue_word(fs_verbs_connection *connection, void *result);

static inline void fs_verbs_aim(struct ibv_send_wr *request, enum ibv_wr_opcode opcode,
                                uintptr_t address, uint32_t key) {
    request->opcode = opcode;
    request->wr.rdma.remote_addr = address;
    request->wr.rdma.rkey = key;
}

// If the chain ends with an inline write that these bytes continue, and they fit, this lengthens it
// and returns the room for them. Otherwise it returns NULL.
static inline char *fs_verbs_grow_last_write(fs_verbs_connection *connection, size_t bytes,
                                             uintptr_t address, uint32_t key) {
    if (connection->queued == connection->posted) return NULL;
    struct fs_verbs_request *last = connection->chain_end - 1;
    uint32_t length = last->segment.length;
    if (last->request.wr.rdma.remote_addr + length != address ||
        last->request.wr.rdma.rkey != key || last->request.opcode != IBV_WR_RDMA_WRITE ||
        last->request.send_flags != IBV_SEND_INLINE || length + bytes > connection->inline_bytes)
        return NULL;
    last->segment.length += (uint32_t)bytes;
    return last->inline_data + length;
}

// On an idle connection, a request needs no chain. The first posts an inline write. The second is
// like fs_verbs_queue_word, for the `lone_word` that the caller has filled in.
void fs_verbs_write_alone(const void *data, size_t bytes, uintptr_t address,
                          fs_verbs_connection *connection, uint32_t key);
void fs_verbs_post_word_alone(fs_verbs_connection *connection, void *result);

// Before the first connection: posts buffers for sends of up to `bytes`, which `receive` then gets
// in order.
typedef void fs_verbs_receiver(int peer, const char *data, size_t bytes);
int fs_verbs_listen(size_t bytes, fs_verbs_receiver *receive);

#endif

// Active messages between the job's ranks: reliable, and in order for each pair, across all
// channels. A message is a small header and a payload of any size. Nothing here waits.
#ifndef FS_MTL_MTL_H
#define FS_MTL_MTL_H

#include "core/select.h"
#include "datatype/datatype.h"

enum {
    FS_MTL_HEADER_MAX = 128,
    FS_MTL_INLINE_MAX = 16 * 1024, // payloads up to this size reach the handler in one piece
};

typedef enum {
    FS_CHANNEL_MESSAGE,     // point-to-point messages and their rendezvous
    FS_CHANNEL_OSC_REPLY,   // answers to window requests
    FS_CHANNEL_CHECKER,     // the race checker's notes
    FS_CHANNEL_OSC_REQUEST, // window traffic that wakes the receiver's agent
    FS_CHANNEL_WAKE,        // empty messages that do only that
    FS_CHANNELS,
} fs_channel;

static inline bool fs_channel_is_urgent(fs_channel channel) {
    return channel >= FS_CHANNEL_OSC_REQUEST;
}

// Valid during the handler's call. Header and payload are 8-byte aligned.
typedef struct {
    int source;
    const void *header;
    size_t header_bytes;
    const void *payload; // NULL when it is larger than FS_MTL_INLINE_MAX: see fs_mtl_land
    size_t payload_bytes;
} fs_mtl_message;

// Runs under the engine lock, perhaps on the agent. It may send, and never waits or calls the user.
typedef void fs_mtl_handler(const fs_mtl_message *message);

extern const fs_framework fs_mtl_framework;

// Collective over the job.
int fs_mtl_init(void);
// Call after a barrier: waits until everything queued has left, then closes.
void fs_mtl_finalize(void);

// The name of the component that carries messages to other nodes.
const char *fs_mtl_component_name(void);

void fs_mtl_listen(fs_channel channel, fs_mtl_handler *handler);

// Sends `payload` (or none, if NULL) at once, to any rank, this one included. `sent` completes,
// perhaps before the return, when the message has left and its payload may be reused; the type is
// retained until then. A payload of up to FS_MTL_INLINE_MAX is copied at once. If `sent` is NULL,
// only an answer can show that a larger one has been read.
void fs_mtl_send(int peer, fs_channel channel, const void *header, size_t header_bytes,
                 const fs_buffer *payload, fs_completion *sent);

// The short way for a small message: sends it and returns true, unless it might not leave at once.
// The header's size is a multiple of 8, and the payload's at most FS_MTL_INLINE_MAX.
bool fs_mtl_try_send(int peer, fs_channel channel, const void *header, size_t header_bytes,
                     const void *payload, size_t payload_bytes);

// Builds a message in place. Returns room for the header, whose size is a multiple of 8, followed
// by the payload, at most FS_MTL_INLINE_MAX; fill it, then commit, with no other mtl call between.
// Such messages are coalesced, and leave at the next fs_mtl_push, fs_mtl_send or poll.
void *fs_mtl_reserve(int peer, fs_channel channel, size_t header_bytes, size_t payload_bytes);
void fs_mtl_commit(int peer);
void fs_mtl_push(int peer);

// Whether messages to the peer are queueing here. A sender that can wait does so, to bound them.
bool fs_mtl_is_backed_up(int peer);
// Whether each rank has one queue for all senders. A message that has left here is then handled
// before any that any rank sends there later.
bool fs_mtl_has_one_queue(void);
// A mark behind all that is in the queue from this node now, and whether that has all been handled.
uint64_t fs_mtl_mark_queue(void);
bool fs_mtl_has_handled(uint64_t mark);
// Whether every message to every peer has left.
bool fs_mtl_has_sent_all(void);
// Whether packets to a peer leave through a card, with no system call.
bool fs_mtl_bypasses_kernel(int peer);

// From a handler: unpacks the payload into `into` from stream position `position`, and drops what
// does not fit. `landed` (or NULL) completes when all has arrived, perhaps before the return, and
// before the source's next message is handled. A large payload that nobody lands is dropped.
void fs_mtl_land(const fs_mtl_message *message, const fs_buffer *into, size_t position,
                 fs_completion *landed);

#endif

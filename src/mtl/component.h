// What an mtl component is: an ordered, reliable stream of bytes to each peer, written in packets.
// The framework cuts messages into that stream, and queues what does not fit yet.
#ifndef FS_MTL_COMPONENT_H
#define FS_MTL_COMPONENT_H

#include "mtl/direct.h"
#include "mtl/mtl.h"

// Starts each message. Its header and its payload follow, each padded to 8 bytes. It is one word
// and no bit fields, to store which the compiler would read a cache line that the receiver is
// polling.
typedef uint64_t fs_mtl_frame;

static inline fs_mtl_frame fs_mtl_frame_of(fs_channel channel, size_t header_bytes,
                                           size_t payload_bytes) {
    return channel | header_bytes << 8 | payload_bytes << 16;
}

// No packet has to be larger, and a message with an inline payload never spans two.
enum { FS_MTL_PACKET_MAX = sizeof(fs_mtl_frame) + FS_MTL_HEADER_MAX + FS_MTL_INLINE_MAX };

typedef struct {
    fs_component base;
    // A component adds its own source to the progress engine, and publishes its address.
    int (*open)(void);
    void (*close)(void);
    // Starts a packet of at least `least` bytes, 8-byte aligned, and says how much room it has.
    // NULL means "not now": the peer is not connected yet, or has not caught up.
    char *(*begin)(int peer, size_t least, size_t *room);
    // Sends the packet's first `bytes`. An `urgent` packet wakes the receiver's agent.
    void (*end)(int peer, size_t bytes, bool urgent);
    // Optional: whether an ended packet still needs this process's help to leave.
    bool (*is_sending)(int peer);
    // Optional: whether the peer is not connected yet. The component then wakes sleepers at each
    // step of the connection, and calls fs_mtl_push once it stands.
    bool (*is_connecting)(int peer);
    // Optional: ends the open packet at `packet_bytes`, which is 0 if none is open, and sends some
    // of a payload from `position` on behind it, without a copy. Returns how many bytes of that.
    size_t (*send_in_place)(int peer, size_t packet_bytes, const fs_buffer *payload,
                            size_t position);
    // Optional: whether a packet leaves through a card, with no system call.
    bool (*bypasses_kernel)(void);
    const fs_mtl_direct *direct; // optional
} fs_mtl_component;

// Hands over bytes that arrived from `source`, and returns how many were used. The rest are the
// start of a message: offer them again with what follows. Stream offsets keep their alignment.
size_t fs_mtl_receive(int source, const char *data, size_t bytes);

// Where the next *bytes bytes from `source` belong, if they can be received in place; else NULL.
void *fs_mtl_receive_in_place(int source, size_t *bytes);
void fs_mtl_received_in_place(int source, size_t bytes);

// For the query of a component that is costly to ask: declines a job that has no use for it.
bool fs_mtl_needs_network(const void *job);

// Between the framework's own files.
void fs_mtl_sending_init(void);
// Names the components for peers on this node and on others, before the first message.
void fs_mtl_sending_use(const fs_mtl_component *local, const fs_mtl_component *remote);
void fs_mtl_sending_finalize(void);
void fs_mtl_receiving_finalize(void);

#endif

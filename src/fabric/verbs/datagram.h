// Datagrams between the job's ranks, with which they find a network and make connections on it. Any
// of them may be lost. Private to this folder.
#ifndef FS_FABRIC_VERBS_DATAGRAM_H
#define FS_FABRIC_VERBS_DATAGRAM_H

#include "boot/boot.h"
#include "fabric/verbs/device.h"

enum { FS_VERBS_DATAGRAMS = 64 }; // under way at once, in each direction

// The state of the sender's end of a connection; see connect.c.
typedef struct {
    uint32_t generation;
    uint32_t qp; // 0 if it has none
    uint64_t sends;
    uint8_t is_ready, has_drained;
    uint8_t rail; // that the connection is on; the greeting itself takes rail 0
} fs_verbs_greeting;

typedef struct {
    unsigned char key[FS_JOB_KEY_BYTES];
    int32_t sender, receiver;
    fs_verbs_address address; // the sender's
    uint8_t wants_answer;
    uint8_t is_probe;   // and so has no greeting
    uint8_t port_index; // which of its sender's ports answers a probe
    fs_verbs_greeting greeting;
} fs_verbs_datagram;

typedef struct {
    fs_verbs_device *device;
    struct ibv_qp *qp;
    struct ibv_mr *slots;
    uint64_t sent, done;
    struct ibv_ah *paths[FS_VERBS_DATAGRAMS]; // of the sends that are under way
} fs_verbs_datagrams;

// Puts the queue pair's number into the device's address. Closing is due after a failure too.
int fs_verbs_datagrams_open(fs_verbs_datagrams *queue, fs_verbs_device *device);
void fs_verbs_datagrams_close(fs_verbs_datagrams *queue);

static inline bool fs_verbs_datagrams_have_room(const fs_verbs_datagrams *queue) {
    return queue->sent - queue->done < FS_VERBS_DATAGRAMS;
}

// Fills in the key, the two ranks and the address. Without room the datagram is dropped, as the
// network might drop it. It fails if the kernel finds no route.
int fs_verbs_datagram_send(fs_verbs_datagrams *queue, int receiver, const fs_verbs_address *address,
                           fs_verbs_datagram datagram);

// For a successful completion of this queue pair. Returns whether a rank of the job has sent
// this one something, which is then in *heard.
bool fs_verbs_datagram_complete(fs_verbs_datagrams *queue, const struct ibv_wc *completion,
                                fs_verbs_datagram *heard);

#endif

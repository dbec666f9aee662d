// One send or receive in flight. Its owner supplies the memory, which may be the stack, and keeps
// it and the buffer's type alive until the transfer has finished.
#ifndef FS_COMM_P2P_TRANSFER_H
#define FS_COMM_P2P_TRANSFER_H

#include "comm/awaited.h"
#include "comm/p2p/match.h"
#include "datatype/datatype.h"

typedef struct fs_transfer {
    // The owner sets these three, and the envelope. Starting again needs no change to them.
    fs_buffer buffer;
    int rank; // to send: this process's, for the receiver's status. Received: the sender's
    // Optional. It may run before the start returns, and has the limits of an fs_completion.
    void (*finished)(struct fs_transfer *self);
    fs_posting posting;

    unsigned parts; // events still awaited; 0 once it has finished
    fs_completion part;
    int tag;       // received
    size_t bytes;  // that the sender sent, whether or not they fit
    uint64_t mark; // received: see observer.h
    enum { FS_TRANSFER_SOUND, FS_TRANSFER_CANCELLED, FS_TRANSFER_FAULTED } fate;
    bool is_reported;  // to the observer
    bool is_in_flight; // a receive whose sender is writing a share of it
    uint64_t offer;    // the cookie of a send whose rendezvous the receiver has not answered, or 0
    void *exposure;    // of such a send's buffer, or NULL
    fs_mtl_key key;    // to that
} fs_transfer;

void fs_transfers_init(void);
void fs_transfers_finalize(void);

// `peer` is a rank of `comm`, MPI_ANY_SOURCE or MPI_PROC_NULL.
static inline fs_envelope fs_envelope_in(const fs_comm *comm, fs_lane lane, int peer, int tag) {
    return (fs_envelope){comm->context + lane,
                         peer < 0 ? peer : fs_group_world_rank(comm->peers, peer), tag};
}

static inline fs_envelope *fs_transfer_envelope(fs_transfer *transfer) {
    return &transfer->posting.entry.key;
}

// The short way for a standard send that is small and contiguous: returns whether it has left.
bool fs_transfer_try_send(const fs_envelope *to, int rank, const fs_buffer *buffer);

// A synchronous send finishes only after a receive has matched it.
void fs_transfer_send(fs_transfer *send, bool synchronous);
void fs_transfer_receive(fs_transfer *receive);
// Receives a message that fs_match_take gave, and frees it.
void fs_transfer_receive_message(fs_transfer *receive, fs_message *message);

// Each makes the transfer finish as cancelled, unless it has been matched or has left.
void fs_transfer_cancel_send(fs_transfer *send);
void fs_transfer_cancel_receive(fs_transfer *receive);

// For a transfer that has been started: what it still waits for, unless it has finished.
fs_awaited_kind fs_transfer_awaits(const fs_transfer *transfer);
// As the subject of a wait. A transfer that has finished adds nothing.
void fs_transfer_list_awaited(void *transfer, fs_awaited_list *list);

// The outcome of a finished receive. `status` may be NULL.
int fs_transfer_report(fs_transfer *receive, MPI_Status *status);

#endif

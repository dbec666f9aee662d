// The user's point-to-point operations, in their blocking, nonblocking and persistent forms.
#ifndef FS_COMM_P2P_P2P_H
#define FS_COMM_P2P_P2P_H

#include "comm/p2p/transfer.h"
#include "comm/request.h"

// A ready send is a standard one.
typedef enum { FS_SEND_STANDARD, FS_SEND_SYNCHRONOUS, FS_SEND_BUFFERED, FS_RECEIVE } fs_p2p_mode;

// Valid arguments of one send or receive.
typedef struct {
    fs_buffer buffer;
    fs_envelope envelope;
    int rank; // this process's
    fs_p2p_mode mode;
    const void *comm, *session; // opaque: whose buffers a buffered send tries first
} fs_p2p;

static inline void fs_p2p_prepare(const fs_p2p *call, fs_transfer *transfer,
                                  void (*finished)(fs_transfer *)) {
    transfer->buffer = call->buffer;
    transfer->rank = call->rank;
    transfer->finished = finished;
    *fs_transfer_envelope(transfer) = call->envelope;
}

// `status` may be NULL.
int fs_p2p_send(const fs_p2p *send);
int fs_p2p_receive(const fs_p2p *receive, MPI_Status *status);
int fs_p2p_request(const fs_p2p *call, bool persistent, fs_request **out);

// A send and a receive as one operation. With `replace`, they share their buffer.
int fs_p2p_exchange(const fs_p2p *send, const fs_p2p *receive, bool replace, MPI_Status *status);
int fs_p2p_exchange_request(const fs_p2p *send, const fs_p2p *receive, bool replace,
                            fs_request **out);

// The first message that `wanted` accepts; NULL if there is none and `wait` is false.
fs_message *fs_p2p_probe(const fs_envelope *wanted, bool wait, MPI_Status *status);
// Starts to receive a message that fs_match_take gave, or MPI_PROC_NULL's if that is NULL.
fs_request *fs_p2p_message_request(fs_message *message, const fs_buffer *into);

#endif

// The point-to-point protocol's headers, and what its eager and rendezvous halves share.
#ifndef FS_COMM_P2P_WIRE_H
#define FS_COMM_P2P_WIRE_H

#include "comm/p2p/transfer.h"
#include "mtl/mtl.h"

typedef enum {
    // From the sender, with an fs_wire_envelope.
    FS_WIRE_EAGER,   // the payload is the message
    FS_WIRE_OFFER,   // an fs_offer follows
    FS_WIRE_RETRACT, // the same: drop that offer, if nothing has matched it
    // The rest are an fs_wire_step. From the receiver:
    FS_WIRE_PULL,      // deliver the data
    FS_WIRE_SHARE,     // deliver this part, while I copy the rest; TAKEN follows
    FS_WIRE_TAKEN,     // I need nothing more
    FS_WIRE_RETRACTED, // the offer is dropped
    // From the sender:
    FS_WIRE_DATA,    // the payload belongs at `position`
    FS_WIRE_WRITTEN, // my part is in your buffer
} fs_wire_kind;

typedef struct {
    uint32_t kind : 8, rank : 24;
} fs_wire_lead;

typedef struct {
    fs_wire_lead lead;
    int tag;
    uint64_t context;
} fs_wire_envelope;

typedef struct {
    fs_wire_envelope envelope;
    fs_offer offer;
} fs_wire_offer;

typedef struct {
    fs_wire_lead lead;
    uint32_t unused;
    uint64_t send, receive; // each side's cookie
    uint64_t position, bytes;
    uint64_t address; // where that part belongs in the receiver
} fs_wire_step;

static inline void fs_transfer_finish_part(fs_transfer *transfer) {
    if (--transfer->parts == 0 && transfer->finished) transfer->finished(transfer);
}

// Gives a send that is about to be offered its cookie, and its key if it can have one.
void fs_rendezvous_prepare(fs_transfer *send, int peer);
// Gets the data of an offer that `receive` has matched.
void fs_rendezvous_accept(fs_transfer *receive, int source, const fs_offer *offer);
// Tells the sender that its offer is dropped.
void fs_rendezvous_decline(int source, const fs_offer *offer);
// Returns false, having done nothing, if the message is malformed.
bool fs_rendezvous_handle(const fs_mtl_message *message);
void fs_rendezvous_finalize(void);

#endif

// One call into libfabric, from its submission to its completion. Nothing here waits. Engine lock.
#ifndef FS_FABRIC_OFI_REQUEST_H
#define FS_FABRIC_OFI_REQUEST_H

#include "fabric/ofi/atomic.h"
#include "fabric/ofi/endpoint.h"
#include "fabric/registry.h"

enum { FS_OFI_MOST_BLOCKS = 4, FS_OFI_MOST_UNREPORTED_BYTES = 256 };

typedef enum {
    FS_OFI_SEND,
    FS_OFI_RECEIVE,
    FS_OFI_WRITE,
    FS_OFI_READ,
    FS_OFI_ATOMIC,
} fs_ofi_verb;

// The local buffer of an atomic.
typedef struct {
    uint64_t result, operand, comparand;
} fs_ofi_atomic_words;

typedef struct fs_ofi_request {
    struct fi_context2 context; // the provider's, while it has the request
    fs_ofi_verb verb;
    fs_ofi_peer *peer; // NULL for a receive
    char *local;
    size_t bytes;                  // a receive's becomes what has arrived, which is 0 if it failed
    fs_registration *registration; // of `local`; NULL only if the provider pins no memory
    struct fi_rma_iov blocks[FS_OFI_MOST_BLOCKS]; // at the peer, one after the other
    size_t block_count;
    fs_ofi_atomic_kind atomic;
    // It is done only when it has taken effect at the peer, and not as soon as its buffer is free.
    bool awaits_delivery;
    // This runs after a failure too, if that has not ended the job. It may submit requests.
    void (*done)(struct fs_ofi_request *self);
    // Optional: the provider has taken it. This submits nothing.
    void (*posted)(struct fs_ofi_request *self);
    STAILQ_ENTRY(fs_ofi_request) in_backlog;
    LIST_ENTRY(fs_ofi_request) in_posted;
} fs_ofi_request;

// Whether the provider copies its data as it takes it.
static inline bool fs_ofi_is_injected(const fs_ofi_request *request) {
    return (request->verb == FS_OFI_SEND || request->verb == FS_OFI_WRITE) &&
           request->bytes <= fs_ofi_provider.info->tx_attr->inject_size;
}

// Whether the provider is asked for no completion. Over sockets one costs system calls, and probes
// show what it could: that the peer is gone.
static inline bool fs_ofi_is_unreported(const fs_ofi_request *request) {
    return fs_ofi_provider.uses_sockets && !request->awaits_delivery && request->block_count <= 1 &&
           request->bytes <= FS_OFI_MOST_UNREPORTED_BYTES && fs_ofi_is_injected(request);
}

// The provider gets a peer's requests in the order of their submission, now or at a later poll.
void fs_ofi_submit(fs_ofi_request *request);

// Whether any request but a receive is not done.
bool fs_ofi_is_busy(void);

// ---- post.c, for request.c

// Returns what libfabric does.
ssize_t fs_ofi_post(fs_ofi_request *request);

// ---- For this folder

// Returns whether there was anything to do.
bool fs_ofi_poll(void);
void fs_ofi_polling_begin(void (*inspect)(void));
void fs_ofi_polling_end(void);
// How many requests that await delivery have completed.
extern FS_INTERNAL uint64_t fs_ofi_deliveries;
// The peer of the latest write, read or atomic that the provider has, or NULL.
fs_ofi_peer *fs_ofi_awaited_peer(void);
// Whether the provider refuses the peer's requests, though it has none of ours and so has room.
bool fs_ofi_is_refused(const fs_ofi_peer *peer);
// Reports the peer as lost, and ends the requests in its backlog.
void fs_ofi_give_up(fs_ofi_peer *peer, const char *cause);
// Ends the receives that the provider has not taken yet.
void fs_ofi_discard_refused_receives(void);
// Ends the requests that a closed endpoint has left.
void fs_ofi_requests_discard(void);

#endif

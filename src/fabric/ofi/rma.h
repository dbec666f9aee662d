// Writes, reads and atomics on one peer's memory. Nothing here waits. Engine lock.
//
// A request that has no company is submitted at once. Those that follow it gather: as many blocks
// as the provider takes share one request, and adjacent writes share one block. What has gathered
// leaves when it is full, when the company is done, or when it is asked to.
#ifndef FS_FABRIC_OFI_RMA_H
#define FS_FABRIC_OFI_RMA_H

#include "datatype/datatype.h"
#include "fabric/ofi/memory.h"
#include "fabric/ofi/request.h"

// Its requests are numbered from 1, and are done in any order.
typedef struct {
    fs_ofi_peer *peer;
    uint64_t issued; // the last number
    TAILQ_HEAD(, fs_ofi_rma) pending;
    size_t pending_count, pending_fetches;
    struct fs_ofi_rma *gathering; // the last of them, or NULL
} fs_ofi_queue;

void fs_ofi_queue_init(fs_ofi_queue *queue, fs_ofi_peer *peer);
// Submits what has gathered.
void fs_ofi_queue_push(fs_ofi_queue *queue);
// Whether the request with this number, and all before it, are done.
bool fs_ofi_queue_has_reached(const fs_ofi_queue *queue, uint64_t number);
// Whether all that was issued takes effect before whatever is next submitted for the peer.
bool fs_ofi_queue_keeps_order(const fs_ofi_queue *queue);

typedef struct {
    fs_ofi_queue *queue;
    fs_ofi_verb verb; // FS_OFI_WRITE or FS_OFI_READ
    const fs_buffer *local;
    fs_ofi_key key;
    bool skips_delivery; // a write is done as soon as it has left
    // These are set by fs_ofi_transfer_begin, or else stay zero and the data is copied.
    bool is_alone;
    bool is_in_place; // the provider uses `local` itself
    fs_registration *registration;
} fs_ofi_transfer;

// `may_register` is false for memory that is not worth a registration.
void fs_ofi_transfer_begin(fs_ofi_transfer *transfer, size_t bytes, bool may_register);
// Moves the start of a block between the peer's `address` and `position` in the local buffer.
// Returns how many bytes, or 0 if there is no room yet.
size_t fs_ofi_transfer_move(const fs_ofi_transfer *transfer, uintptr_t address, size_t position,
                            size_t bytes);
void fs_ofi_transfer_end(const fs_ofi_transfer *transfer);

// Returns false if there is no room yet. `result`, unless NULL, gets the word's old value.
bool fs_ofi_try_atomic(fs_ofi_queue *queue, fs_ofi_atomic_kind kind, uintptr_t address,
                       fs_ofi_key key, fs_ofi_atomic_words operands, void *result);

#endif

// Memory that every rank of the node can map, carved from the node's file.
#ifndef FS_CORE_HEAP_H
#define FS_CORE_HEAP_H

#include "core/error.h"

// Names a place in the heap. It means the same to every rank of the node.
typedef struct {
    uint64_t arena;       // file offset; 0 in a reference to nothing
    uint64_t arena_bytes; // how much a peer maps
    uint64_t offset;      // within the arena
    uint64_t owner;       // a node index
} fs_heap_ref;

// A block with this alignment has fresh pages of its own, which end with it.
#define FS_HEAP_UNPOOLED (2 * FS_MIB)

typedef struct {
    void *base;
    size_t fresh_bytes; // of its pages, how much no earlier block has used
} fs_heap_block;

// The pages are neither touched nor, when a block is reused, zero. `alignment` is a power of two;
// blocks never share a cache line. The caller holds the block's first reference.
int fs_heap_allocate(size_t bytes, size_t alignment, fs_heap_block *out);

// Fails with MPI_ERR_NO_MEM unless the system can back this many more bytes. An oversized
// allocation would otherwise succeed, and kill the process that touches it.
int fs_heap_check_room(size_t bytes);
// Gives the freed blocks and pages that were kept for reuse back to the system. Returns whether
// there were any.
bool fs_heap_drop_spares(void);

// Whether the range lies in one live block of this rank's, or in a view of a peer's. If so, this
// names it, and takes a reference on that block or view.
bool fs_heap_share(const void *address, size_t bytes, fs_heap_ref *out);

// These take any address in a live block or view.
void fs_heap_release(const void *address);
fs_heap_ref fs_heap_ref_of(const void *address);

// Maps any rank's memory, this one's included. Views are shared and counted.
int fs_heap_map(const fs_heap_ref *ref, void **out);
void fs_heap_unmap(const fs_heap_ref *ref);

// Something that lives as long as an arena's mapping, such as its registration with a device.
typedef struct fs_heap_attachment {
    void (*detach)(struct fs_heap_attachment *self);
} fs_heap_attachment;

// The attachment slot and the bounds of the mapping that holds the range; NULL if none does.
fs_heap_attachment **fs_heap_attachment_of(const void *address, size_t bytes, void **arena,
                                           size_t *arena_bytes);

// The error for a mapping of the node's file that has just failed.
#define FS_HEAP_MMAP_FAILED(bytes)                                                                 \
    fs_error(MPI_ERR_NO_MEM, "cannot map %zu bytes: %m (see ulimit -v, vm.max_map_count)", bytes)

void fs_heap_finalize(void);

#endif

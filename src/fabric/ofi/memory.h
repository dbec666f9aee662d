// Memory that is registered with libfabric. A registration's handle is a `struct fid_mr *`. Engine
// lock, which none of these gives up.
#ifndef FS_FABRIC_OFI_MEMORY_H
#define FS_FABRIC_OFI_MEMORY_H

#include "fabric/ofi/endpoint.h"
#include "fabric/registry.h"
#include "fabric/slabs.h"

// What a peer needs to reach a registration.
typedef struct {
    uint64_t key;
    uint64_t base; // the provider counts addresses from this one
} fs_ofi_key;

// For memory that stays mapped until fs_registry_drop.
int fs_ofi_register(const void *base, size_t bytes, fs_access access, fs_registration **out);
// A registration for the time of a transfer, or NULL. The flags are those of fs_registry_borrow.
fs_registration *fs_ofi_borrow(const void *base, size_t bytes, unsigned flags);

fs_ofi_key fs_ofi_key_of(const fs_registration *registration);

// The bounce pool, which peers may read.
extern FS_INTERNAL struct fs_ofi_bounce_pool {
    fs_slabs slabs;
    fs_registration *registration;
} fs_ofi_pool;

// It is registered with the pool, and its value means nothing.
static inline char *fs_ofi_spare_byte(void) { return fs_ofi_pool.slabs.base + FS_SLAB_POOL_BYTES; }

// Maps and registers memory of the library's own, which stays until fs_ofi_memory_free.
int fs_ofi_buffer_create(size_t bytes, fs_registration **out);

// For open.c.
int fs_ofi_memory_open(void);
void fs_ofi_deregister_all(void);
void fs_ofi_memory_free(void);

#endif

// Memory that is registered with UCX. A registration's handle is a ucp_mem_h.
#ifndef FS_FABRIC_UCX_MEMORY_H
#define FS_FABRIC_UCX_MEMORY_H

#include "fabric/registry.h"
#include "fabric/ucx/ucx.h"

// Both may give up the engine lock meanwhile. The first is undone by fs_registry_drop.
int fs_ucx_register(void *base, size_t bytes, fs_registration **out);
// A registration of an origin's buffer, for the time of a transfer; or NULL.
fs_registration *fs_ucx_borrow(const void *base, size_t bytes);

// For ucx.c, while the context exists.
void fs_ucx_memory_open(ucp_context_h opened, bool has_rdma);
void fs_ucx_memory_close(void);

#endif

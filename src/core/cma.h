// Cross-memory attach: copying to and from another process of this node without its help.
#ifndef FS_CORE_CMA_H
#define FS_CORE_CMA_H

#include "core/base.h"

#include <sys/uio.h>

typedef enum { FS_CMA_READ, FS_CMA_WRITE } fs_cma_direction;

// Whether this process may attach to the rank with this node index. Probed once.
bool fs_cma_allowed(int index);

// Copies as many bytes as `local` has, which `remote` has at least. Both have at most IOV_MAX
// entries, and are used up.
int fs_cma_copy_vectors(int index, fs_cma_direction direction, struct iovec *local,
                        size_t local_count, struct iovec *remote, size_t remote_count);
int fs_cma_copy(int index, fs_cma_direction direction, void *local, uintptr_t remote, size_t bytes);

#endif

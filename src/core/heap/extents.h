// The parts of the node's file that the heap has in use. All ranks draw from one supply, so a limit
// on the file's size bounds only what is live on the node.
#ifndef FS_CORE_HEAP_EXTENTS_H
#define FS_CORE_HEAP_EXTENTS_H

#include "core/base.h"

enum { FS_EXTENT_GRAIN = 256 * 1024 };

// The offset is never 0, and the bytes there are zeros.
int fs_extent_take(size_t bytes, uint64_t *offset);
// Gives the extent's pages back to the system too.
void fs_extent_give_back(uint64_t offset, size_t bytes);
void fs_extents_finalize(void);

#endif

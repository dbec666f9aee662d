// Room for one translated argument during a call: on the stack, unless it is large.
#ifndef FS_COMPAT_SCRATCH_H
#define FS_COMPAT_SCRATCH_H

#include "core/base.h"

#include <stdlib.h>

typedef struct {
    void *allocated;
    _Alignas(void *) char local[512];
} fs_scratch;

// Initializes `room`. A negative count takes nothing.
static inline void *fs_scratch_take(fs_scratch *room, int64_t count, size_t size) {
    bool fits = count <= (int64_t)(sizeof room->local / size);
    room->allocated = fits ? NULL : fs_reallocate(NULL, (size_t)count, size);
    return fits ? room->local : room->allocated;
}

static inline void fs_scratch_release(fs_scratch *room) {
    if (room->allocated) free(room->allocated);
}

#endif

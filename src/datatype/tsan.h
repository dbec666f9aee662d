// What ThreadSanitizer is told of the user's buffers; see core/tsan.h.
#ifndef FS_DATATYPE_TSAN_H
#define FS_DATATYPE_TSAN_H

#include "core/tsan.h"
#include "datatype/datatype.h"

// The gaps in any other buffer may be another thread's. Only if the sanitizer is on.
static inline void fs_buffer_tell_tsan(const fs_buffer *buffer, bool is_write) {
    if (fs_buffer_bytes(buffer) > 0 && fs_buffer_is_contiguous(buffer))
        fs_tsan_access(fs_buffer_start(buffer), fs_buffer_bytes(buffer), is_write);
}

#endif

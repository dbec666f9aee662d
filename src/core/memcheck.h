// Running under valgrind's memcheck, which tracks whether each byte of this process is defined.
//
// It does not see what other processes and devices store, and it objects to undefined bytes in a
// system call, though a correct program may send such, as padding. So under memcheck the user's
// memory is copied by this process itself wherever a route allows that, which keeps the tracking
// exact. Memory that others must write, and copies on their way out, are declared defined.
#ifndef FS_CORE_MEMCHECK_H
#define FS_CORE_MEMCHECK_H

#include "core/base.h"

// Set when the library is loaded. It is false under valgrind's other tools, and in a build that had
// no header of valgrind's.
extern FS_INTERNAL bool fs_memcheck_is_on;

void fs_memcheck_request_defined(const void *start, size_t bytes) __attribute__((cold));

static inline void fs_memcheck_define(const void *start, size_t bytes) {
    if (FS_UNLIKELY(fs_memcheck_is_on)) fs_memcheck_request_defined(start, bytes);
}

#endif

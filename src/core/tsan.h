// Running in a program that was built with ThreadSanitizer, when the library was not.
//
// The sanitizer sees the library's calls of memcpy and free, but not the atomics that order them.
// Showing it the engine lock would order any two calls of MPI, and so hide the program's own races.
// So it sees no access by a thread that is inside the library, and is told what MPI promises:
// a call that tells other ranks something releases, and one that learns something acquires. News
// can come back through any chain of ranks, so they all do that on one object.
#ifndef FS_CORE_TSAN_H
#define FS_CORE_TSAN_H

#include "core/base.h"

// Set when the library is loaded. It is false in a library that is itself instrumented.
extern FS_INTERNAL bool fs_tsan_is_on;

typedef enum {
    FS_TSAN_HIDE, // from here on; it does not nest
    FS_TSAN_REVEAL,
    FS_TSAN_BEGIN_OWN_THREAD, // which stays hidden
    FS_TSAN_END_THREAD,       // the sanitizer objects to one that ends while hidden
    FS_TSAN_RELEASE,
    FS_TSAN_ACQUIRE,
    // The same two, for the library's memory as it passes from one of the user's blocks to another.
    FS_TSAN_FREE,
    FS_TSAN_ALLOCATE,
} fs_tsan_event;

void fs_tsan_annotate(fs_tsan_event event) __attribute__((cold));

static inline void fs_tsan_tell(fs_tsan_event event) {
    if (FS_UNLIKELY(fs_tsan_is_on)) fs_tsan_annotate(event);
}

// Counts as this thread's access to a buffer that it is handing to the library. Only if it is on.
void fs_tsan_access(const void *start, size_t bytes, bool is_write) __attribute__((cold));

#endif

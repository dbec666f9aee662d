// The functions that this library's stand in front of.
#ifndef FS_HOOKS_THREADS_NEXT_H
#define FS_HOOKS_THREADS_NEXT_H

#include "hooks/tap.h"

// The one that a call would have reached. `caller` is an address in the code that made the call.
// *cache, which starts as NULL, keeps an answer that holds for every caller.
void *fs_next_function(const char *name, void *_Atomic *cache, const void *caller);

#define FS_NEXT_FOR(function, caller)                                                              \
    __extension__({                                                                                \
        static void *_Atomic cache;                                                                \
        void *known = atomic_load_explicit(&cache, memory_order_relaxed);                          \
        (__typeof__(function) *)(FS_LIKELY(known) ? known                                          \
                                                  : fs_next_function(#function, &cache,            \
                                                                     (const void *)(caller)));     \
    })
// For use in the hook itself.
#define FS_NEXT(function) FS_NEXT_FOR(function, __builtin_return_address(0))

// Code of the program's that a hook is running on this thread. It stands in for a caller that has
// left by a tail call.
extern FS_INTERNAL _Thread_local const void *fs_running_code;

#endif

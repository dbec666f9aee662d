// Memory that is freed may next belong to another thread, with no order that the checker could see.
#include "hooks/threads/next.h"

#include <malloc.h>
#include <stdlib.h>

static void announce(void *block, const void *return_address) {
    const fs_tap_listener *listener = fs_tap_connected();
    if (!listener || !block) return;
    size_t bytes = malloc_usable_size(block);
    if (fs_filter_has_any(&farside_tap_1.filter, (uintptr_t)block, bytes))
        listener->freeing(block, bytes, (uintptr_t)return_address);
}

// Looking a function up frees the text of the loader's last error. That one block is let go.
FS_HOOK void free(void *block) {
    static _Thread_local bool is_looking_up;
    if (is_looking_up) return;
    is_looking_up = true;
    void (*next)(void *) = FS_NEXT(free);
    is_looking_up = false;
    announce(block, __builtin_return_address(0));
    next(block);
}

FS_HOOK void *realloc(void *block, size_t bytes) {
    announce(block, __builtin_return_address(0));
    return FS_NEXT(realloc)(block, bytes);
}

#include "core/memcheck.h"

bool fs_memcheck_is_on;

#if FS_HAVE_VALGRIND

#include <valgrind/memcheck.h>

// Only memcheck answers this request with anything but 0.
__attribute__((constructor)) static void detect(void) {
    fs_memcheck_is_on =
        VALGRIND_MAKE_MEM_DEFINED(&fs_memcheck_is_on, sizeof fs_memcheck_is_on) != 0;
}

void fs_memcheck_request_defined(const void *start, size_t bytes) {
    (void)VALGRIND_MAKE_MEM_DEFINED(start, bytes);
}

#else

void fs_memcheck_request_defined(FS_UNUSED const void *start, FS_UNUSED size_t bytes) {}

#endif

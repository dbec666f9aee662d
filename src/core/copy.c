#include "core/base.h"

#ifdef __x86_64__
// The C library and the kernel copy long blocks with a string instruction. If the destination lies
// just past the source within their pages, as one from malloc does, that takes twice as long on Zen
// 2, and 20 times as long on Zen 3 and 4.
bool fs_string_copy_is_slow(uintptr_t to, uintptr_t from) {
    enum { PAGE_BYTES = 4096, SLOW_DISTANCE = 32 };
    return (to - from - 1) % PAGE_BYTES < SLOW_DISTANCE - 1 && __builtin_cpu_is("amd");
}

__attribute__((target("avx2"))) static void copy_by_vectors(char *to, const char *from,
                                                            size_t bytes) {
    typedef char vector __attribute__((vector_size(32), aligned(1), may_alias));
    memcpy(to, from, FS_CACHE_LINE);
    for (size_t at = -(uintptr_t)to % FS_CACHE_LINE; at + FS_CACHE_LINE <= bytes;
         at += FS_CACHE_LINE) {
        vector low = ((const vector *)(from + at))[0], high = ((const vector *)(from + at))[1];
        __asm__("" : "+x"(low)); // or the compiler makes this loop a call of memcpy
        ((vector *)(to + at))[0] = low;
        ((vector *)(to + at))[1] = high;
    }
    memcpy(to + bytes - FS_CACHE_LINE, from + bytes - FS_CACHE_LINE, FS_CACHE_LINE);
}
#else
bool fs_string_copy_is_slow(FS_UNUSED uintptr_t to, FS_UNUSED uintptr_t from) { return false; }
#endif

void fs_copy_long(void *to, const void *from, size_t bytes) {
#ifdef __x86_64__
    size_t distance = (uintptr_t)to - (uintptr_t)from;
    bool overlaps = distance < bytes || -distance < bytes;
    if (fs_string_copy_is_slow((uintptr_t)to, (uintptr_t)from) && !overlaps &&
        __builtin_cpu_supports("avx2")) {
        copy_by_vectors(to, from, bytes);
        return;
    }
#endif
    memmove(to, from, bytes);
}

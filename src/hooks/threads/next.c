#include "hooks/threads/next.h"

#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>

fs_tap farside_tap_1;
_Thread_local const void *fs_running_code;

static const void *object_of(const void *address) {
    Dl_info info;
    return dladdr(address, &info) ? info.dli_fbase : NULL;
}

static bool is_here(const void *address) {
    return object_of(address) == object_of((const void *)object_of);
}

// A plug-in may have brought an OpenMP runtime that only it can see.
static void *find_for_caller(const char *name, const void *caller) {
    Dl_info info;
    void *object =
        caller && dladdr(caller, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *function = object ? dlsym(object, name) : NULL;
    if (object) dlclose(object);
    return function && !is_here(function) ? function : NULL;
}

// Before glibc 2.36, dlsym would give the oldest version of the condition variables. But asking for
// a version passes over a sanitizer's functions, which have none.
static void *find_for_all(const char *name) {
    void *newer = strstr(name, "pthread_cond_") ? dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2") : NULL;
    void *next = dlsym(RTLD_NEXT, name);
    return newer && object_of(newer) == object_of(next) ? newer : next;
}

void *fs_next_function(const char *name, void *_Atomic *cache, const void *caller) {
    void *function = find_for_all(name);
    atomic_store_explicit(cache, function, memory_order_relaxed);
    if (!function) function = find_for_caller(name, caller);
    if (!function) function = find_for_caller(name, fs_running_code);
    if (!function) errx(EXIT_FAILURE, "%s is called, but no loaded library defines it", name);
    return function;
}

__attribute__((constructor)) static void see_whether_in_front(void) {
    farside_tap_1.is_in_front = is_here(dlsym(RTLD_DEFAULT, "pthread_create"));
}

#include "core/library.h"

#include "core/error.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

bool fs_library_try(const char *soname, const char *const names[], size_t count, void *table) {
    void *library = dlopen(soname, RTLD_NOW | RTLD_LOCAL);
    if (!library) return false;
    for (size_t i = 0; i < count; i++) {
        void *function = dlsym(library, names[i]);
        if (!function) return false;
        memcpy((char *)table + i * sizeof function, &function, sizeof function);
    }
    return true;
}

int fs_library_load(const char *soname, const char *const names[], size_t count, void *table) {
    if (fs_library_try(soname, names, count, table)) return MPI_SUCCESS;
    return fs_error(MPI_ERR_OTHER, "%s", dlerror());
}

static bool is_set(const char *entry) {
    size_t length = strcspn(entry, "=") + 1;
    for (char **each = environ; each && *each; each++)
        if (strncmp(*each, entry, length) == 0) return true;
    return false;
}

// setenv could free the environment while another thread reads it. So this puts a longer copy in
// its place, and keeps every copy, since a reader may still have it.
void fs_library_set_defaults(char *const entries[], size_t count) {
    static struct copy {
        struct copy *earlier;
        char *entries[];
    } * latest;
    size_t length = 0, missing = 0;
    for (size_t i = 0; i < count; i++) missing += !is_set(entries[i]);
    if (missing == 0) return;
    while (environ && environ[length]) length++;
    struct copy *copy = fs_allocate_zeroed(1, sizeof *copy + (length + count + 1) * sizeof(char *));
    copy->earlier = latest;
    latest = copy;
    if (length) memcpy(copy->entries, environ, length * sizeof(char *));
    for (size_t i = 0; i < count; i++)
        if (!is_set(entries[i])) copy->entries[length++] = entries[i];
    __atomic_store_n(&environ, copy->entries, __ATOMIC_RELEASE);
}

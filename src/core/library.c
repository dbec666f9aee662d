#include "core/library.h"

#include "core/error.h"

#include <dlfcn.h>
#include <string.h>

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

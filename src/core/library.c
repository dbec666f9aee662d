#include "core/library.h"

#include "core/error.h"

#include <dlfcn.h>
#include <string.h>

int fs_library_load(const char *soname, const char *const names[], size_t count, void *table) {
    void *library = dlopen(soname, RTLD_NOW | RTLD_LOCAL);
    if (!library) return fs_error(MPI_ERR_OTHER, "%s", dlerror());
    for (size_t i = 0; i < count; i++) {
        void *function = dlsym(library, names[i]);
        if (!function) return fs_error(MPI_ERR_OTHER, "%s", dlerror());
        memcpy((char *)table + i * sizeof function, &function, sizeof function);
    }
    return MPI_SUCCESS;
}

// Finds the library's functions. This layer exports the same names, so the dynamic linker would
// bind them to the layer itself: they are looked up in the library's own handle instead.
#include "compat/calls.h"
#include "core/error.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define SONAME "libmpi_abi.so.1"

struct fs_library fs_library, fs_profiled_library;

// The library keeps its own to itself. The launcher ends the job when this rank exits.
void fs_fatal(const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "farside compat: %s\n", text);
    _Exit(EXIT_FAILURE);
}

// By path where the dialect has one: a program built for MPICH may have MPICH's libmpi_abi on its
// search path.
static void *open_library(void) {
    if (!fs_dialect.library_folder) return dlopen(SONAME, RTLD_NOW);
    Dl_info self;
    char folder[PATH_MAX], path[2 * PATH_MAX];
    if (!dladdr(&fs_library, &self) || !realpath(self.dli_fname, folder))
        fs_fatal("cannot find the file of this layer: %m");
    *strrchr(folder, '/') = '\0';
    snprintf(path, sizeof path, "%s/%s/" SONAME, folder, fs_dialect.library_folder);
    return dlopen(path, RTLD_NOW);
}

// `skipped` is 1 to leave out each name's P.
static void fill(struct fs_library *table, void *scope, size_t skipped) {
#define NAME(prefix, function) "P" #prefix "_" #function "\0"
    static const char names[] = FS_LIBRARY_FUNCTIONS(NAME);
    char *member = (char *)table;
    for (const char *name = names; *name; name += strlen(name) + 1) {
        void *function = dlsym(scope, name + skipped);
        if (!function) fs_fatal("%s", dlerror());
        member = mempcpy(member, &function, sizeof function);
    }
}

__attribute__((constructor)) static void find_functions(void) {
    void *library = open_library();
    if (!library) fs_fatal("cannot load the library: %s", dlerror());
    fill(&fs_library, library, 0);
    if (fs_dialect.is_standard) fill(&fs_profiled_library, RTLD_DEFAULT, 1);
}

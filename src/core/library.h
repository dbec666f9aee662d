// Loads a heavy library on first need.
#ifndef FS_CORE_LIBRARY_H
#define FS_CORE_LIBRARY_H

#include "core/base.h"

// A library's user lists its functions in an X macro, and expands the list with these two: into
// the members of a table of pointers, and into the names that fill the table in the same order.
#define FS_LIBRARY_POINTER(function) __typeof__(function) *(function);
#define FS_LIBRARY_NAME(function) #function,

// Fills `table`, a structure of `count` function pointers. The library stays loaded.
int fs_library_load(const char *soname, const char *const names[], size_t count, void *table);
// The same for a library that can be done without. It leaves the thread's last error as it is.
bool fs_library_try(const char *soname, const char *const names[], size_t count, void *table);

// Adds each of these entries, "NAME=VALUE", to the environment unless the user has set that name.
// The entries must last as long as the process.
void fs_library_set_defaults(char *const entries[], size_t count);

#endif

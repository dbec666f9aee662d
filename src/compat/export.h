// How entry points are defined. Their exported names are those of the library's own functions,
// which mpi.h declares with other types, so in C each goes by a private name.
#ifndef FS_COMPAT_EXPORT_H
#define FS_COMPAT_EXPORT_H

#define FS_VISIBLE __attribute__((visibility("default")))

// Exports a function of this file.
#define FS_EXPORT_AS(symbol, function)                                                             \
    extern FS_VISIBLE __typeof__(function) fs_exported_##symbol __asm__(#symbol)                   \
        __attribute__((alias(#function)))

// Begins the definition of fs_compat_name, which MPICH's programs call as MPI_name or PMPI_name.
#define FS_COMPAT_RETURNING(result, name, ...)                                                     \
    result fs_compat_##name(__VA_ARGS__);                                                          \
    FS_EXPORT_AS(MPI_##name, fs_compat_##name);                                                    \
    FS_EXPORT_AS(PMPI_##name, fs_compat_##name);                                                   \
    result fs_compat_##name(__VA_ARGS__)
#define FS_COMPAT(name, ...) FS_COMPAT_RETURNING(int, name, __VA_ARGS__)

#endif

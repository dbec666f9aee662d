// How entry points are defined. Their exported names are those of the library's own functions,
// which mpi.h declares with other types, so in C each goes by a private name.
#ifndef FS_COMPAT_EXPORT_H
#define FS_COMPAT_EXPORT_H

#define FS_VISIBLE __attribute__((visibility("default")))

// Exports a function of this file.
#define FS_EXPORT_AS(symbol, function)                                                             \
    extern FS_VISIBLE __typeof__(function) fs_exported_##symbol __asm__(#symbol)                   \
        __attribute__((alias(#function)))

// Defines and exports a variable.
#define FS_EXPORT_POINTER(symbol, value)                                                           \
    FS_VISIBLE void *const fs_exported_##symbol __asm__(#symbol) = (value)

// The files of c/ and fortran/ are compiled twice. The ordinary entry points are the PMPI_ ones,
// and call down where no profiler can see. With FS_PROFILED_ENTRIES they are the MPI_ ones, and
// call down through the names that a profiler replaces. So it sees each of a program's calls once,
// and none of the layer's own.
//
// FS_C is how Fortran calls the dialect's C function, and FS_NEXT is how that calls the library. A
// profiler for MPICH stands in the first place, and one for the standard ABI in the second.
#ifdef FS_PROFILED_ENTRIES
#define FS_C(name) fs_public_##name
#define FS_NEXT fs_profiled_library
#define FS_COMPAT_AS(prefix, result, name, ...)                                                    \
    static result entry_##name(__VA_ARGS__);                                                       \
    FS_EXPORT_AS(prefix##_##name, entry_##name);                                                   \
    static result entry_##name(__VA_ARGS__)
#else
#define FS_C(name) fs_compat_##name
#define FS_NEXT fs_library
// The MPI_ name is weak. It stands in the MPICH interface, which links C's entry points only once.
#define FS_COMPAT_AS(prefix, result, name, ...)                                                    \
    result fs_compat_##name(__VA_ARGS__);                                                          \
    FS_EXPORT_AS(prefix##_##name, fs_compat_##name) __attribute__((weak));                         \
    FS_EXPORT_AS(P##prefix##_##name, fs_compat_##name);                                            \
    result fs_compat_##name(__VA_ARGS__)
#endif

// Each begins the definition of an entry point for C.
#define FS_COMPAT_RETURNING(result, name, ...) FS_COMPAT_AS(MPI, result, name, __VA_ARGS__)
#define FS_COMPAT(name, ...) FS_COMPAT_AS(MPI, int, name, __VA_ARGS__)
#define FS_COMPAT_EXTENSION(name, ...) FS_COMPAT_AS(MPIX, int, name, __VA_ARGS__)

#endif

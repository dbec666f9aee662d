// File handles.
#ifndef FS_MPI_FILE_FILE_H
#define FS_MPI_FILE_FILE_H

#include "io/file.h"
#include "io/path.h"
#include "mpi/api.h"

static inline int fs_file_from(MPI_File handle, fs_file **out) {
    *out = fs_handle_find(FS_KIND_FILE, handle);
    if (FS_LIKELY(*out)) return MPI_SUCCESS;
    fs_handle_invalid(FS_KIND_FILE, handle);
    return MPI_ERR_FILE;
}

static inline int fs_file_path_from(const char *filename, const char **out) {
    FS_CHECK_POINTER(filename);
    return fs_path_from_name(filename, out);
}

// The handle, or MPI_FILE_NULL if it is not valid: its handler hears of errors that have no file.
static inline MPI_File fs_file_owner(MPI_File handle) {
    return fs_handle_find(FS_KIND_FILE, handle) ? handle : MPI_FILE_NULL;
}

// FS_CALL for `work` on the open file behind a handle, which it knows as `file`.
#define FS_FILE_CALL(handle, work)                                                                 \
    FS_CALL(fs_file_owner(handle), ({                                                              \
                fs_file *file;                                                                     \
                int found = fs_file_from(handle, &file);                                           \
                found == MPI_SUCCESS ? (work) : found;                                             \
            }))

#endif

// Whether a file's mode and state allow a call.
#include "io/file.h"

int fs_file_check_direction(const fs_file *file, bool writes) {
    if (!(file->mode & (writes ? MPI_MODE_RDONLY : MPI_MODE_WRONLY))) return MPI_SUCCESS;
    return fs_error(writes ? MPI_ERR_READ_ONLY : MPI_ERR_ACCESS, "%s is open only for %s",
                    file->bytes.path, writes ? "reading" : "writing");
}

int fs_file_check_seekable(const fs_file *file) {
    if (!(file->mode & MPI_MODE_SEQUENTIAL)) return MPI_SUCCESS;
    return fs_error(MPI_ERR_UNSUPPORTED_OPERATION, "%s is open with MPI_MODE_SEQUENTIAL",
                    file->bytes.path);
}

int fs_file_check_idle(const fs_file *file) {
    if (!file->split) return MPI_SUCCESS;
    return fs_error(MPI_ERR_FILE_IN_USE, "a split collective on %s has begun and not ended",
                    file->bytes.path);
}

// From errno values to the error classes of files.
#include "fbtl/fbtl.h"

#include <errno.h>

static int class_of(int failure) {
    switch (failure) {
    case ENOENT: return MPI_ERR_NO_SUCH_FILE;
    case EEXIST: return MPI_ERR_FILE_EXISTS;
    case EACCES:
    case EPERM: return MPI_ERR_ACCESS;
    case EROFS: return MPI_ERR_READ_ONLY;
    case ENOSPC: return MPI_ERR_NO_SPACE;
    case EDQUOT: return MPI_ERR_QUOTA;
    case EBUSY:
    case ETXTBSY: return MPI_ERR_FILE_IN_USE;
    case EISDIR:
    case ELOOP:
    case ENAMETOOLONG:
    case ENOTDIR: return MPI_ERR_BAD_FILE;
    case EFAULT: return MPI_ERR_BUFFER;
    case ENOMEM: return MPI_ERR_NO_MEM;
    default: return MPI_ERR_IO;
    }
}

int fs_fbtl_error(int failure, const char *verb, const char *path) {
    int error_class = class_of(failure);
    errno = failure;
    return fs_error(error_class, "cannot %s %s: %m", verb, path);
}

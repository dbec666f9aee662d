#include "compat/calls.h"

// -1 says that this is not the standard ABI. Programs that load either interface choose by it.
FS_COMPAT(Abi_get_version, int *major, int *minor) {
    int code = FS_NEXT.Abi_get_version(major, minor);
    if (code == MPI_SUCCESS && !fs_dialect.is_standard) *major = *minor = -1;
    return fs_outward(FS_FAMILY_ERROR, code);
}

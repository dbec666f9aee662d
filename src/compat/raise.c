#include "compat/raise.h"

#include <stdio.h>

int fs_raise(fs_family family, int owner, int error_class, const char *call, const char *cause) {
    return fs_outward(FS_FAMILY_ERROR,
                      fs_library.Raise_error(fs_inward(family, owner), error_class, call, cause));
}

int fs_refuse(fs_family family, int owner, const char *call) {
    char cause[128];
    snprintf(cause, sizeof cause, "Farside does not support MPICH's %s", call);
    return fs_raise(family, owner, MPI_ERR_UNSUPPORTED_OPERATION, call, cause);
}

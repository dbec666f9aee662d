// The loaded UCX library, and its errors.
#include "fabric/ucx/ucx.h"

#include "core/error.h"

struct fs_ucx_library fs_ucp;

int fs_ucx_check(ucs_status_t status, const char *what) {
    if (status == UCS_OK) return MPI_SUCCESS;
    return fs_error(MPI_ERR_OTHER, "UCX cannot %s: %s", what, fs_ucp.ucs_status_string(status));
}

// Loading UCX would take over the user's signal handlers and hook malloc, unless its environment
// says otherwise.
int fs_ucx_load(void) {
    static const char *const names[] = {FS_UCX_FUNCTIONS(FS_LIBRARY_NAME)};
    static char *const defaults[] = {"UCX_ERROR_SIGNALS=", "UCX_DEBUG_SIGNO=0",
                                     "UCX_MEM_EVENTS=no"};
    fs_library_set_defaults(defaults, FS_LENGTH(defaults));
    return fs_library_load("libucp.so.0", names, FS_LENGTH(names), &fs_ucp);
}

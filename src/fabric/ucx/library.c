// The loaded UCX library, and its errors.
#include "fabric/ucx/ucx.h"

#include "core/error.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct fs_ucx_library fs_ucp;

int fs_ucx_check(ucs_status_t status, const char *what) {
    if (status == UCS_OK) return MPI_SUCCESS;
    return fs_error(MPI_ERR_OTHER, "UCX cannot %s: %s", what, fs_ucp.ucs_status_string(status));
}

// Loading UCX would take over the user's signal handlers and hook malloc, unless its environment
// says otherwise. setenv could free that while another thread reads it. So this puts a longer copy
// in its place, and leaves the old one alone.
static void extend_environment(void) {
    static const struct {
        const char *name;
        char *entry;
    } defaults[] = {{"UCX_ERROR_SIGNALS", "UCX_ERROR_SIGNALS="},
                    {"UCX_DEBUG_SIGNO", "UCX_DEBUG_SIGNO=0"},
                    {"UCX_MEM_EVENTS", "UCX_MEM_EVENTS=no"}};
    static char **extended; // a reader may still have it, whatever has replaced it
    if (extended) return;
    size_t count = 0;
    while (environ && environ[count]) count++;
    extended = fs_allocate_zeroed(count + FS_LENGTH(defaults) + 1, sizeof *extended);
    if (count) memcpy(extended, environ, count * sizeof *extended);
    for (size_t i = 0; i < FS_LENGTH(defaults); i++)
        if (!getenv(defaults[i].name)) extended[count++] = defaults[i].entry;
    __atomic_store_n(&environ, extended, __ATOMIC_RELEASE);
}

int fs_ucx_load(void) {
    static const char *const names[] = {FS_UCX_FUNCTIONS(FS_LIBRARY_NAME)};
    extend_environment();
    return fs_library_load("libucp.so.0", names, FS_LENGTH(names), &fs_ucp);
}

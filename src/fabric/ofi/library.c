#include "fabric/ofi/library.h"

#include "boot/boot.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>

struct fs_ofi_library fs_fi;

int fs_ofi_check(ssize_t result, const char *what) {
    if (result >= 0) return MPI_SUCCESS;
    return fs_error(MPI_ERR_OTHER, "libfabric cannot %s: %s", what,
                    fs_fi.fi_strerror((int)-result));
}

int fs_ofi_keeping_signal_handlers(int (*step)(void)) {
    enum { STANDARD_SIGNALS = 32 };
    struct sigaction before[STANDARD_SIGNALS], after;
    for (int number = 1; number < STANDARD_SIGNALS; number++)
        sigaction(number, NULL, &before[number]);
    int status = step();
    for (int number = 1; number < STANDARD_SIGNALS; number++)
        if (sigaction(number, NULL, &after) == 0 && after.sa_handler != before[number].sa_handler)
            sigaction(number, &before[number], NULL);
    return status;
}

static void set_defaults(bool for_opx) {
    enum { USUAL_UNIVERSE = 1024 };
    static char job_id[sizeof "FI_OPX_UUID=" + 32], universe[sizeof "FI_UNIVERSE_SIZE=" + 12];
    if (!*universe)
        snprintf(universe, sizeof universe, "FI_UNIVERSE_SIZE=%d",
                 FS_MIN(fs_job.size + 1, USUAL_UNIVERSE));
    if (!*job_id) snprintf(job_id, sizeof job_id, "FI_OPX_UUID=%032" PRIx64, fs_job.id);
    char *const defaults[] = {
        // Its cache of registrations would patch malloc and mmap, or watch the pages that our own
        // cache must watch. But opx opens no domain without a monitor, so it gets the one that
        // patches nothing, and nothing to watch.
        for_opx ? "FI_MR_CACHE_MONITOR=userfaultfd" : "FI_MR_CACHE_MONITOR=disabled",
        "FI_OPX_TID_DISABLE=1",
        "FI_MR_CACHE_MAX_COUNT=0",
        // rxm clears its buffers by the thousand, some of them at a rank's first transfer.
        // That would take tens of MiB and of milliseconds.
        "FI_OFI_RXM_BUFFER_SIZE=2048",
        "FI_OFI_RXM_MSG_RX_SIZE=128",
        // Over TCP it would also send a packet that is larger than a buffer by a rendezvous.
        "FI_OFI_RXM_EAGER_LIMIT=65536",
        // We have our own shared memory, and with the provider's there is no wait object.
        "FI_EFA_ENABLE_SHM_TRANSFER=0",
        // Omni-Path keeps jobs apart by this.
        job_id,
        // rxm sizes a card's completion queue for this many connections, of which a rank's to
        // itself makes two. For the usual number, that is more than some cards have.
        universe,
    };
    fs_library_set_defaults(defaults, FS_LENGTH(defaults));
}

int fs_ofi_load(bool for_opx) {
    static const char *const names[] = {FS_OFI_FUNCTIONS(FS_LIBRARY_NAME)};
    set_defaults(for_opx);
    return fs_library_load("libfabric.so.1", names, FS_LENGTH(names), &fs_fi);
}

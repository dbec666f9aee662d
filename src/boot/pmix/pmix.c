// The client of a launcher that serves PMIx: Slurm, PRRTE or Open MPI's mpiexec.
#include "boot/component.h"
#include "core/library.h"
#include "core/startup.h"
#include "core/thread.h"

#include <pmix.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define PMIX_FUNCTIONS(X)                                                                          \
    X(PMIx_Init)                                                                                   \
    X(PMIx_Finalize)                                                                               \
    X(PMIx_Abort) X(PMIx_Put) X(PMIx_Commit) X(PMIx_Fence) X(PMIx_Get) X(PMIx_Error_string)

// Below pmi1: a descriptor comes from the nearest launcher, and variables from any outer one.
enum { PRIORITY = 40, LOOKUP_LIMIT_S = 60 };

static struct { PMIX_FUNCTIONS(FS_LIBRARY_POINTER) } pmix;

static pmix_proc_t self;

// The library's calls block in silence, so a thread speaks for one that lasts.
static struct {
    fs_startup_wait wait;
    int returned; // an eventfd, or -1 if there is no thread
    pthread_t thread;
} watchdog;

static void *watch_call(FS_UNUSED void *nothing) {
    fs_startup_await_input(&watchdog.wait, watchdog.returned);
    return NULL;
}

static void begin_watch(const char *awaited) {
    watchdog.wait = (fs_startup_wait){awaited};
    watchdog.returned = eventfd(0, EFD_CLOEXEC);
    if (watchdog.returned < 0 ||
        fs_thread_start(&watchdog.thread, "farside/watch", watch_call) == 0)
        return;
    close(watchdog.returned);
    watchdog.returned = -1;
}

static void end_watch(void) {
    if (watchdog.returned < 0) return;
    eventfd_write(watchdog.returned, 1);
    fs_thread_join(watchdog.thread);
    close(watchdog.returned);
}

static int check(pmix_status_t status, const char *what) {
    if (status == PMIX_SUCCESS) return MPI_SUCCESS;
    return fs_error(MPI_ERR_OTHER, "cannot %s through PMIx: %s", what,
                    pmix.PMIx_Error_string(status));
}

static pmix_info_t flag(const char *key) {
    pmix_info_t info = {.value = {PMIX_BOOL, .data.flag = true}};
    strncpy(info.key, key, PMIX_MAX_KEYLEN);
    return info;
}

static pmix_status_t fetch(pmix_rank_t rank, const char *key, pmix_info_t how, pmix_value_t **out) {
    pmix_proc_t owner = self;
    owner.rank = rank;
    return pmix.PMIx_Get(&owner, key, &how, 1, out);
}

// One of the facts that the launcher hands over at the start, if it did.
static bool known_number(pmix_rank_t rank, const char *key, int *out) {
    pmix_value_t *value;
    if (fetch(rank, key, flag(PMIX_OPTIONAL), &value) != PMIX_SUCCESS) return false;
    bool is_number = value->type == PMIX_UINT32 || value->type == PMIX_INT;
    if (is_number) *out = (int)value->data.uint32;
    free(value);
    return is_number;
}

static void close_job(void) { pmix.PMIx_Finalize(NULL, 0); }

static int open_job(fs_launch *out) {
    static const char *const names[] = {PMIX_FUNCTIONS(FS_LIBRARY_NAME)};
    FS_TRY(fs_library_load("libpmix.so.2", names, FS_LENGTH(names), &pmix));
    begin_watch(FS_AWAITING_LAUNCHER);
    int status = check(pmix.PMIx_Init(&self, NULL, 0), "reach the launcher");
    end_watch();
    FS_TRY(status);
    fs_launch launch = {.rank = (int)self.rank};
    if (!known_number(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE, &launch.size)) {
        close_job();
        return fs_error(MPI_ERR_OTHER, "the launcher does not say how many ranks there are");
    }
    known_number(self.rank, PMIX_APPNUM, &launch.application);
    *out = launch;
    return MPI_SUCCESS;
}

// Some launchers ignore an abort with status 0.
static void abort_job(int exit_status) {
    pmix.PMIx_Abort(exit_status ? exit_status : EXIT_FAILURE, "the job was aborted", NULL, 0);
}

static int put(const char *key, const void *value, size_t bytes) {
    pmix_value_t object = {PMIX_BYTE_OBJECT, .data.bo = {(char *)value, bytes}};
    return check(pmix.PMIx_Put(PMIX_GLOBAL, key, &object), "publish");
}

// A server that fetches on demand keeps a rank's first answer, and would miss its later keys.
static int fence(void) {
    pmix_info_t collect = flag(PMIX_COLLECT_DATA);
    begin_watch(FS_AWAITING_RANKS);
    int status = check(pmix.PMIx_Commit(), "publish");
    if (status == MPI_SUCCESS)
        status = check(pmix.PMIx_Fence(NULL, 0, &collect, 1), "wait for the other ranks");
    end_watch();
    return status;
}

static int get(int rank, const char *key, void *value, size_t capacity, size_t *bytes) {
    pmix_info_t limit = {PMIX_TIMEOUT, .value = {PMIX_INT, .data.integer = LOOKUP_LIMIT_S}};
    pmix_value_t *found;
    FS_TRY(check(fetch((pmix_rank_t)rank, key, limit, &found), "look up a peer"));
    *bytes = found->data.bo.size;
    memcpy(value, found->data.bo.bytes, FS_MIN(*bytes, capacity));
    free(found->data.bo.bytes);
    free(found);
    return MPI_SUCCESS;
}

static int query(FS_UNUSED const void *subject) {
    return getenv("PMIX_RANK") ? PRIORITY : fs_decline("PMIX_RANK is not set");
}

const fs_boot_component fs_boot_pmix = {
    .base = {.name = "pmix", .summary = "a PMIx server, through libpmix", .query = query},
    .open = open_job,
    .close = close_job,
    .abort = abort_job,
    .put = put,
    .fence = fence,
    .get = get,
};

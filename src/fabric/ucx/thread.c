// UCX runs one thread for as long as it watches any descriptor, and aborts the process if it cannot
// start it. So we first try a thread of our own, and then at once give UCX something to watch. The
// limit on threads is the user's, not the process's, so a host's ranks do this in turn.
#include "fabric/ucx/thread.h"

#include "boot/boot.h"
#include "core/agent.h"
#include "core/local.h"
#include "core/thread.h"
#include "fabric/ucx/ucx.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

// Both waits only narrow a race, so neither holds out for a stopped process.
enum { RETRY_US = 200, PATIENCE_NS = 2000000000 };

static int anchor = -1; // what UCX watches: an eventfd that never fires

// Only one socket can have a name. Returns it, to be closed after the turn, or -1.
static int take_turn(void) {
    fs_local_address name = fs_local_name("farside-%016" PRIx64 "-ucx", fs_job.id);
    uint64_t deadline = fs_now_ns() + PATIENCE_NS;
    int turn;
    while ((turn = fs_local_open(SOCK_DGRAM, &name)) < 0 && errno == EADDRINUSE &&
           fs_now_ns() < deadline)
        usleep(RETRY_US);
    return turn;
}

static long trial_id; // written by the trial thread, and read once it is joined

static void *tell_id(FS_UNUSED void *nothing) {
    trial_id = syscall(SYS_gettid);
    return NULL;
}

static int try_a_thread(void) {
    pthread_t thread;
    if ((errno = fs_thread_start(&thread, "farside/trial", tell_id)) != 0)
        return fs_error(MPI_ERR_OTHER, "no thread is left for UCX: %m (see ulimit -u)");
    fs_thread_join(thread);
    // A joined thread counts against the limit until the kernel has forgotten it.
    uint64_t deadline = fs_now_ns() + PATIENCE_NS;
    while (syscall(SYS_tgkill, getpid(), trial_id, 0) == 0 && fs_now_ns() < deadline)
        usleep(RETRY_US);
    return MPI_SUCCESS;
}

static void ignore_event(FS_UNUSED int id, FS_UNUSED ucs_event_set_types_t events,
                         FS_UNUSED void *argument) {}

// Our agent comes first, because the components that could serve in place of UCX need it too.
static int start_threads(void) {
    FS_TRY(fs_agent_start());
    FS_TRY(try_a_thread());
    return fs_ucx_check(fs_ucp.ucs_async_set_event_handler(UCS_ASYNC_MODE_THREAD_SPINLOCK, anchor,
                                                           UCS_EVENT_SET_EVREAD, ignore_event, NULL,
                                                           NULL),
                        "start its thread");
}

int fs_ucx_thread_hold(void) {
    anchor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (anchor < 0) return fs_error(MPI_ERR_OTHER, "eventfd: %m (see ulimit -n)");
    int turn = take_turn();
    int status = start_threads();
    if (turn >= 0) close(turn);
    if (status != MPI_SUCCESS) close(anchor);
    return status;
}

void fs_ucx_thread_release(void) {
    fs_ucp.ucs_async_remove_handler(anchor, true);
    close(anchor);
}

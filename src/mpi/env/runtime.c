#include "mpi/env/runtime.h"

#include "affinity/affinity.h"
#include "boot/boot.h"
#include "check/check.h"
#include "comm/coll.h"
#include "core/agent.h"
#include "core/context.h"
#include "core/error.h"
#include "core/heap.h"
#include "core/node.h"
#include "core/progress.h"
#include "core/sleepers.h"
#include "core/startup.h"
#include "core/text.h"
#include "core/thread.h"
#include "core/user_block.h"
#include "mpi/env/world.h"
#include "mpi/error/fatal.h"
#include "mtl/mtl.h"
#include "osc/osc.h"
#include "report/report.h"

#include <pthread.h>

static unsigned holds;
// A start that fails halfway is not undone: the other ranks have gone on, so the job is lost.
static bool half_open;
static bool is_ready; // every layer is open, and no thread of ours is still at it

// A start that is being finished for a session. Only its thread writes the outcome.
static struct {
    bool is_under_way;
    pthread_t thread;
    int status;
    fs_text cause;
} background;

// A misspelt name is reported now, not when its framework is first used.
static int check_forced_components(void) {
    const fs_component *forced;
    for (const fs_framework *const *framework = fs_frameworks; *framework; framework++)
        FS_TRY(fs_select_forced(*framework, &forced));
    return MPI_SUCCESS;
}

// The part of a start that waits for nobody.
static int open_locally(void) {
    if (half_open) return fs_error(MPI_ERR_OTHER, "an earlier attempt to start MPI failed");
    fs_on_print_fatal(fs_print_fault);
    FS_TRY(fs_settings_load());
    half_open = true;
    fs_startup_begin();
    FS_TRY(fs_boot_open());
    if (fs_job.rank == 0) fs_settings_warn();
    FS_TRY(check_forced_components());
    fs_context_init();
    return MPI_SUCCESS;
}

// For a job that every rank has joined.
static int open_layers(void) {
    FS_TRY(fs_node_open(fs_job.id + (uint64_t)fs_job.node, fs_job.node_index, fs_job.node_size,
                        fs_job.rank));
    fs_node_admit_descendants(fs_job.host_launcher);
    FS_TRY(fs_progress_init(fs_job.host_size > fs_job.host_cpus));
    FS_TRY(fs_sleepers_init());
    FS_TRY(fs_affinity_init());
    FS_TRY(fs_check_prepare());
    FS_TRY(fs_mtl_init());
    FS_TRY(fs_comm_init());
    fs_osc_init();
    FS_TRY(fs_check_begin());
    fs_report_begin();
    fs_startup_end();
    half_open = false;
    return MPI_SUCCESS;
}

static int close_layers(void) {
    FS_TRY(fs_check_end());
    FS_TRY(fs_report_end());
    FS_TRY(fs_osc_settle());
    FS_TRY(fs_coll_barrier(fs_comm_world()));
    fs_osc_finalize();
    fs_comm_finalize();
    fs_coll_finalize();
    fs_mtl_finalize();
    fs_user_blocks_finalize();
    fs_heap_finalize();
    fs_agent_finalize();
    fs_context_finalize();
    fs_sleepers_finalize();
    fs_progress_finalize();
    fs_node_close();
    fs_boot_finalize();
    return MPI_SUCCESS;
}

// Opening and closing wait, which gives up the engine lock, so they need a lock of their own. It
// is taken outside the engine's.
static pthread_mutex_t transition = PTHREAD_MUTEX_INITIALIZER;

static void begin_transition(void) {
    unsigned depth = fs_engine_suspend();
    pthread_mutex_lock(&transition);
    fs_engine_resume(depth);
}

// The wait for late ranks is outside the engine, so that the program can make local calls.
static void *finish_start(FS_UNUSED void *unused) {
    int status = fs_boot_join();
    fs_engine_enter();
    if (status == MPI_SUCCESS) status = open_layers();
    fs_engine_leave();
    background.status = status;
    if (status != MPI_SUCCESS) fs_text_add(&background.cause, "", "%s", fs_error_cause());
    return NULL;
}

static int start(bool may_return_early) {
    FS_TRY(open_locally());
    if (may_return_early && fs_job.size > 1 &&
        fs_thread_start(&background.thread, "farside/start", finish_start) == 0) {
        background.is_under_way = true;
        return MPI_SUCCESS;
    }
    FS_TRY(fs_boot_join());
    FS_TRY(open_layers());
    is_ready = true;
    return MPI_SUCCESS;
}

// Within a transition, of a runtime that is held.
static int await_start(void) {
    if (background.is_under_way) {
        unsigned depth = fs_engine_suspend();
        fs_thread_join(background.thread);
        fs_engine_resume(depth);
        background.is_under_way = false;
        is_ready = background.status == MPI_SUCCESS;
    }
    if (is_ready) return MPI_SUCCESS;
    return fs_error(background.status, "MPI could not start: %s", background.cause.chars);
}

static int acquire(bool may_return_early) {
    fs_engine_favour_caller(); // before any library has started a thread
    begin_transition();
    int status = holds == 0         ? start(may_return_early)
                 : may_return_early ? MPI_SUCCESS
                                    : await_start();
    if (status == MPI_SUCCESS) holds++;
    pthread_mutex_unlock(&transition);
    return status;
}

int fs_runtime_acquire(void) { return acquire(false); }

int fs_runtime_acquire_locally(void) { return acquire(true); }

static int stop(void) {
    FS_TRY(await_start());
    FS_TRY(close_layers());
    is_ready = false;
    return MPI_SUCCESS;
}

int fs_runtime_release(void) {
    begin_transition();
    int status = holds == 1 ? stop() : MPI_SUCCESS;
    if (status == MPI_SUCCESS) holds--;
    pthread_mutex_unlock(&transition);
    return status;
}

bool fs_runtime_is_open(void) { return holds > 0; }

int fs_runtime_check(void) {
    if (FS_LIKELY(is_ready)) return MPI_SUCCESS;
    if (!holds) return fs_world_check();
    begin_transition();
    int status = holds ? await_start() : fs_world_check();
    pthread_mutex_unlock(&transition);
    return status;
}

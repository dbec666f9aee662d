// Notified access, order, and single-element atomics that give requests.
#include "mpi/rma/call.h"

#include "check/calls/epochs.h"
#include "check/check.h"
#include "mpi/rma/win.h"
#include "osc/window/memcheck.h"

#include <mpi-ext.h>

_Static_assert(MPIX_WIN_NOTIFY_COUNTERS == FS_OSC_COUNTERS, "mpi-ext.h states the limit");

// A get's origin buffer is its result.
static int notifying(const char *name, fs_osc_verb verb, fs_rma_buffer origin, int rank,
                     MPI_Aint displacement, fs_rma_buffer target, MPI_Op op, int counter,
                     MPI_Win win) {
    return fs_rma(&(fs_rma_call){name, verb, rank, origin, origin, target, displacement, op, win,
                                 .counter = &counter});
}

// A target's peer, and the members of it that are read here, are set before its fast path opens.
FS_PROFILED(MPIX_Put_notify);
int PMPIX_Put_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                     int target_rank, MPI_Aint target_disp, int target_count,
                     MPI_Datatype target_datatype, int counter, MPI_Win win) {
    fs_osc_target *target;
    size_t bytes;
    char *memory;
    if ((unsigned)counter >= FS_OSC_COUNTERS || !fs_rma_find_target(win, target_rank, &target) ||
        !fs_rma_plain_bytes(origin_addr, origin_count, origin_datatype, target_count,
                            target_datatype, &bytes) ||
        !fs_osc_find_mapped(target, target_disp, bytes, &memory))
        return notifying("MPIX_Put_notify", FS_OSC_PUT,
                         (fs_rma_buffer){origin_addr, origin_count, origin_datatype}, target_rank,
                         target_disp, (fs_rma_buffer){NULL, target_count, target_datatype},
                         MPI_REPLACE, counter, win);
    fs_copy(memory, origin_addr, bytes);
    fs_osc_raise(&target->peer->control->sync.counters[counter], target->peer->node_index);
    return MPI_SUCCESS;
}

FS_PROFILED(MPIX_Get_notify);
int PMPIX_Get_notify(void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                     int target_rank, MPI_Aint target_disp, int target_count,
                     MPI_Datatype target_datatype, int counter, MPI_Win win) {
    return notifying("MPIX_Get_notify", FS_OSC_GET,
                     (fs_rma_buffer){origin_addr, origin_count, origin_datatype}, target_rank,
                     target_disp, (fs_rma_buffer){NULL, target_count, target_datatype}, MPI_REPLACE,
                     counter, win);
}

FS_PROFILED(MPIX_Accumulate_notify);
int PMPIX_Accumulate_notify(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                            int target_rank, MPI_Aint target_disp, int target_count,
                            MPI_Datatype target_datatype, MPI_Op op, int counter, MPI_Win win) {
    return notifying("MPIX_Accumulate_notify", FS_OSC_ACCUMULATE,
                     (fs_rma_buffer){origin_addr, origin_count, origin_datatype}, target_rank,
                     target_disp, (fs_rma_buffer){NULL, target_count, target_datatype}, op, counter,
                     win);
}

static int notices_from(MPI_Win handle, int counter, int count, fs_win **win) {
    FS_TRY(fs_win_from(handle, win));
    FS_TRY(fs_rma_check_counter(counter));
    return count < 0 ? fs_error(MPI_ERR_COUNT, "count %d is negative", count) : MPI_SUCCESS;
}

static void took_notices(fs_win *win, int counter, int count) {
    fs_win_tell_memcheck(win);
    if (FS_UNLIKELY(fs_check_is_on))
        fs_check_notices_taken(win, (unsigned)counter, (uint64_t)count);
}

static int await_notices(MPI_Win handle, int counter, int count) {
    fs_win *win;
    FS_TRY(notices_from(handle, counter, count, &win));
    fs_win_await_notices(win, (unsigned)counter, (uint64_t)count);
    took_notices(win, counter, count);
    return MPI_SUCCESS;
}

FS_PROFILED(MPIX_Win_notify_wait);
int PMPIX_Win_notify_wait(int counter, int count, MPI_Win win) {
    return FS_RMA_CALL("MPIX_Win_notify_wait", FS_SYNC_NOTIFY_WAIT, win,
                       await_notices(win, counter, count));
}

static int test_notices(MPI_Win handle, int counter, int count, int *flag) {
    fs_win *win;
    FS_TRY(notices_from(handle, counter, count, &win));
    FS_CHECK_POINTER(flag);
    *flag = fs_win_test_notices(win, (unsigned)counter, (uint64_t)count);
    if (*flag) took_notices(win, counter, count);
    return MPI_SUCCESS;
}

FS_PROFILED(MPIX_Win_notify_test);
int PMPIX_Win_notify_test(int counter, int count, MPI_Win win, int *flag) {
    return FS_CALL(win, test_notices(win, counter, count, flag));
}

static int order(int rank, MPI_Win handle) {
    fs_win *win;
    FS_TRY(fs_win_from(handle, &win));
    FS_TRY(fs_win_check_rank(win, rank));
    if (rank == MPI_PROC_NULL) return MPI_SUCCESS;
    FS_TRY(fs_peer_order(fs_peer_at(win, rank)));
    if (FS_UNLIKELY(fs_check_is_on)) fs_check_order(fs_peer_at(win, rank));
    return MPI_SUCCESS;
}

FS_PROFILED(MPIX_Win_order);
int PMPIX_Win_order(int rank, MPI_Win win) { return FS_CALL(win, order(rank, win)); }

FS_PROFILED(MPIX_Rfetch_and_op);
int PMPIX_Rfetch_and_op(const void *origin_addr, void *result_addr, MPI_Datatype datatype,
                        int target_rank, MPI_Aint target_disp, MPI_Op op, MPI_Win win,
                        MPI_Request *request) {
    return fs_rma(&(fs_rma_call){"MPIX_Rfetch_and_op",
                                 FS_OSC_FETCH,
                                 target_rank,
                                 {origin_addr, 1, datatype},
                                 {result_addr, 1, datatype},
                                 {NULL, 1, datatype},
                                 target_disp,
                                 op,
                                 win,
                                 .is_tracked = true,
                                 .request = request,
                                 .is_single = true});
}

FS_PROFILED(MPIX_Rcompare_and_swap);
int PMPIX_Rcompare_and_swap(const void *origin_addr, const void *compare_addr, void *result_addr,
                            MPI_Datatype datatype, int target_rank, MPI_Aint target_disp,
                            MPI_Win win, MPI_Request *request) {
    return fs_rma(&(fs_rma_call){"MPIX_Rcompare_and_swap",
                                 FS_OSC_COMPARE_SWAP,
                                 target_rank,
                                 {origin_addr, 1, datatype},
                                 {result_addr, 1, datatype},
                                 {NULL, 1, datatype},
                                 target_disp,
                                 MPI_REPLACE,
                                 win,
                                 .is_tracked = true,
                                 .request = request,
                                 .is_single = true,
                                 .comparand = compare_addr});
}

// Notified access, order, and single-element atomics that give requests.
#include "mpi/rma.h"

#include "mpi/win.h"
#include "osc/memcheck.h"

#include <mpi-ext.h>

_Static_assert(MPIX_WIN_NOTIFY_COUNTERS == FS_OSC_COUNTERS, "mpi-ext.h states the limit");

#define TRANSFER(Address)                                                                          \
    Address origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,          \
        MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype

// The members of an fs_rma_call. A get's origin buffer is its result.
#define NOTIFYING(verb, operation)                                                                 \
    __func__ + 1, verb, {origin_addr, origin_count, origin_datatype},                              \
        {origin_addr, origin_count, origin_datatype}, {NULL, target_count, target_datatype},       \
        target_rank, target_disp, operation, win, .counter = &counter
#define TRACKED_SINGLE(verb, operation)                                                            \
    __func__ + 1, verb, {origin_addr, 1, datatype}, {result_addr, 1, datatype},                    \
        {NULL, 1, datatype}, target_rank, target_disp, operation, win,                             \
        .tracked = true, .request = request, .single = true

// A target's peer, and the members of it that are read here, are set before its fast path opens.
FS_EXTENSION(Put_notify, TRANSFER(const void *), int counter, MPI_Win win) {
    size_t bytes, offset;
    fs_osc_target *target;
    if ((unsigned)counter >= FS_OSC_COUNTERS ||
        !fs_osc_find_target(fs_handle_find(FS_KIND_WIN, win), target_rank, &target) ||
        !fs_rma_plain_bytes(origin_addr, origin_count, origin_datatype, target_count,
                            target_datatype, &bytes) ||
        !fs_osc_fits(target, &target->open_bytes, target_disp, bytes, &offset))
        return fs_rma(&(fs_rma_call){NOTIFYING(FS_OSC_PUT, MPI_REPLACE)});
    fs_copy((void *)(target->base + offset), origin_addr, bytes);
    fs_osc_raise(&target->peer->seat->counters[counter], target->peer->owner);
    return MPI_SUCCESS;
}

FS_EXTENSION(Get_notify, TRANSFER(void *), int counter, MPI_Win win) {
    return fs_rma(&(fs_rma_call){NOTIFYING(FS_OSC_GET, MPI_REPLACE)});
}

FS_EXTENSION(Accumulate_notify, TRANSFER(const void *), MPI_Op op, int counter, MPI_Win win) {
    return fs_rma(&(fs_rma_call){NOTIFYING(FS_OSC_ACCUMULATE, op)});
}

static int notices_from(MPI_Win handle, int counter, int count, fs_win **win) {
    FS_TRY(fs_win_from(handle, win));
    FS_TRY(fs_rma_check_counter(counter));
    return count < 0 ? fs_error(MPI_ERR_COUNT, "count %d is negative", count) : MPI_SUCCESS;
}

static int await_notices(MPI_Win handle, int counter, int count) {
    fs_win *win;
    FS_TRY(notices_from(handle, counter, count, &win));
    fs_win_await_notices(win, (unsigned)counter, (uint64_t)count);
    fs_win_tell_memcheck(win);
    return MPI_SUCCESS;
}

FS_EXTENSION(Win_notify_wait, int counter, int count, MPI_Win win) {
    return FS_CALL(win, await_notices(win, counter, count));
}

static int test_notices(MPI_Win handle, int counter, int count, int *flag) {
    fs_win *win;
    FS_TRY(notices_from(handle, counter, count, &win));
    FS_CHECK_POINTER(flag);
    *flag = fs_win_test_notices(win, (unsigned)counter, (uint64_t)count);
    if (*flag) fs_win_tell_memcheck(win);
    return MPI_SUCCESS;
}

FS_EXTENSION(Win_notify_test, int counter, int count, MPI_Win win, int *flag) {
    return FS_CALL(win, test_notices(win, counter, count, flag));
}

static int order(int rank, MPI_Win handle) {
    fs_win *win;
    FS_TRY(fs_win_from(handle, &win));
    FS_TRY(fs_win_check_rank(win, rank));
    return rank == MPI_PROC_NULL ? MPI_SUCCESS : fs_win_order(win, rank);
}

FS_EXTENSION(Win_order, int rank, MPI_Win win) { return FS_CALL(win, order(rank, win)); }

FS_EXTENSION(Rfetch_and_op, const void *origin_addr, void *result_addr, MPI_Datatype datatype,
             int target_rank, MPI_Aint target_disp, MPI_Op op, MPI_Win win, MPI_Request *request) {
    return fs_rma(&(fs_rma_call){TRACKED_SINGLE(FS_OSC_FETCH, op)});
}

FS_EXTENSION(Rcompare_and_swap, const void *origin_addr, const void *compare_addr,
             void *result_addr, MPI_Datatype datatype, int target_rank, MPI_Aint target_disp,
             MPI_Win win, MPI_Request *request) {
    return fs_rma(&(fs_rma_call){TRACKED_SINGLE(FS_OSC_COMPARE_SWAP, MPI_REPLACE),
                                 .comparand = compare_addr});
}

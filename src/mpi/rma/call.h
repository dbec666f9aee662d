// The arguments of a one-sided operation, and the one slow path that checks and issues them all.
#ifndef FS_MPI_RMA_CALL_H
#define FS_MPI_RMA_CALL_H

#include "mpi/address.h"
#include "mpi/p2p/request.h"
#include "osc/access/fast.h"
#include "osc/sync/flush.h"

typedef struct {
    const void *base; // unused for a target
    MPI_Count count;
    MPI_Datatype type;
} fs_rma_buffer;

// The members that every call gives come first, with no padding between them. The compiler would
// clear from the first gap on, with stores that straddle members and so stall their loads.
typedef struct {
    const char *name;
    fs_osc_verb verb;
    int rank;
    fs_rma_buffer origin, result, target; // a get's origin buffer is its result
    MPI_Aint displacement;
    MPI_Op op;
    MPI_Win win;
    MPI_Request *request;
    const void *comparand; // of a compare-and-swap
    const int *counter;    // of a call that notifies
    bool is_tracked;       // gives a request
    bool is_single;        // one element of a predefined type
} fs_rma_call;

// Takes the engine lock and raises errors itself.
int fs_rma(const fs_rma_call *call);

// ---- For the fast paths

// They are shut at a target's first use in an epoch. This opens the target, and returns whether
// they are worth another try. The call's buffers are valid, and of predefined types. Any other
// error is left to the slow path.
bool fs_rma_open_target(const char *name, MPI_Win win, int rank, MPI_Aint displacement);

FS_ALWAYS_INLINE bool fs_rma_find_target(MPI_Win win, int rank, fs_osc_target **target) {
    return fs_osc_find_target(fs_handle_find(FS_KIND_WIN, win), rank, target);
}

// Whether both sides are the same elements of a predefined type, and then how many bytes (> 0).
FS_ALWAYS_INLINE bool fs_rma_plain_bytes(const void *origin, MPI_Count origin_count,
                                         MPI_Datatype origin_type, MPI_Count target_count,
                                         MPI_Datatype target_type, size_t *bytes) {
    if (FS_UNLIKELY(origin_type != target_type) || FS_UNLIKELY(origin_count != target_count) ||
        FS_UNLIKELY(origin_count != (int)origin_count))
        return false;
    size_t index = (uintptr_t)origin_type - FS_FIRST_PREDEFINED_TYPE;
    if (FS_UNLIKELY(index >= FS_PREDEFINED_TYPES)) return false;
    MPI_Count product = origin_count * fs_dense_sizes[index];
    *bytes = (size_t)product;
    return FS_LIKELY(product > 0) && FS_LIKELY(fs_address_is_ordinary(origin));
}

// For an operation on mapped memory that is done, after fs_osc_may_finish_at_once.
static inline int fs_rma_give_finished(MPI_Win win, MPI_Request *request) {
    fs_engine_enter();
    *request = fs_request_handle(fs_request_finished(), win);
    fs_engine_leave();
    return MPI_SUCCESS;
}

static inline int fs_rma_check_counter(int counter) {
    if (FS_LIKELY((unsigned)counter < FS_OSC_COUNTERS)) return MPI_SUCCESS;
    return fs_error(MPI_ERR_ARG, "counter %d is not among a window's %d", counter, FS_OSC_COUNTERS);
}

#endif

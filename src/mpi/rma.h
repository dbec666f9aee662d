// The arguments of a one-sided call, and the one slow path that checks and issues them all.
#ifndef FS_MPI_RMA_H
#define FS_MPI_RMA_H

#include "mpi/address.h"
#include "mpi/p2p/request.h"
#include "osc/fast.h"

typedef struct {
    const void *base; // unused for a target
    MPI_Count count;
    MPI_Datatype type;
} fs_rma_buffer;

typedef struct {
    const char *name;
    fs_osc_verb verb;
    fs_rma_buffer origin, result, target; // a get's origin buffer is its result
    int rank;
    MPI_Aint displacement;
    MPI_Op op;
    MPI_Win win;
    bool tracked; // gives a request
    MPI_Request *request;
    bool single;           // one element of a predefined type
    const void *comparand; // of a compare-and-swap
    const int *counter;    // of a call that notifies
} fs_rma_call;

// Takes the engine lock and raises errors itself.
int fs_rma(const fs_rma_call *call);

// Under the engine lock: does the whole of a call on mapped memory and returns true, or does
// nothing.
bool fs_rma_try_derived(const fs_rma_call *call);

// For the fast paths: whether a type is predefined and dense, and then its index and size.
FS_ALWAYS_INLINE bool fs_rma_is_plain(MPI_Datatype type, size_t *index, size_t *size) {
    *index = (uintptr_t)type - FS_FIRST_PREDEFINED_TYPE;
    return FS_LIKELY(*index < FS_PREDEFINED_TYPES) &&
           FS_LIKELY((*size = fs_dense_sizes[*index]) != 0);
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

// For the fast paths of the calls that give a request. The first finds their target, if an
// operation on its mapped memory needs only the second.
FS_ALWAYS_INLINE bool fs_rma_may_finish_at_once(MPI_Win win, int rank, const MPI_Request *request,
                                                fs_osc_target **target) {
    return request && fs_osc_find_target(fs_handle_find(FS_KIND_WIN, win), rank, target) &&
           fs_osc_may_finish_at_once(*target);
}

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

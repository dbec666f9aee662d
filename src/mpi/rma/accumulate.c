// The accumulates, fetch-and-op and compare-and-swap. Each tries the fast paths for predefined
// types, and then goes to the slow path, fs_rma.
#include "mpi/rma/call.h"

#include "osc/access/accumulate.h"

static const fs_rma_buffer no_result = {NULL, 0, MPI_DATATYPE_NULL};

FS_ALWAYS_INLINE fs_op op_code(MPI_Op op) {
    return (fs_op)((uintptr_t)op - FS_FIRST_PREDEFINED_OP);
}

FS_ALWAYS_INLINE bool is_like(fs_rma_buffer buffer, fs_rma_buffer target) {
    return fs_address_is_ordinary(buffer.base) && buffer.count == target.count &&
           buffer.type == target.type;
}

// Whether every buffer is the same few elements of a dense predefined type, which allows the op.
FS_ALWAYS_INLINE bool find_array(const fs_rma_call *call, fs_osc_atomic_call *out) {
    bool fetches = fs_osc_fetches(call->verb);
    uintptr_t type = (uintptr_t)call->target.type - FS_FIRST_PREDEFINED_TYPE;
    fs_osc_target *target;
    if (!(call->op == MPI_NO_OP ? fetches : is_like(call->origin, call->target)) ||
        (fetches && !is_like(call->result, call->target)) || call->target.count < 1 ||
        call->target.count > FS_FRAGMENT_BYTES || type >= FS_PREDEFINED_TYPES ||
        !fs_dense_sizes[type] || (uintptr_t)call->op - FS_FIRST_PREDEFINED_OP >= FS_OPS ||
        !fs_kernel_for(op_code(call->op), (uint8_t)type) ||
        !fs_rma_find_target(call->win, call->rank, &target))
        return false;
    *out = fs_osc_call_on(target, call->displacement, type, op_code(call->op), call->origin.base,
                          fetches ? (void *)call->result.base : NULL);
    return true;
}

FS_ALWAYS_INLINE bool try_array(const fs_rma_call *call) {
    fs_osc_atomic_call found;
    size_t count = (size_t)call->target.count;
    return find_array(call, &found) &&
           (fs_osc_try_accumulate(found, count) || (count == 1 && fs_osc_try_nic(found)) ||
            fs_osc_try_small_accumulate(found, count));
}

static int accumulate(const fs_rma_call *call) {
    if (!call->is_tracked) return try_array(call) ? MPI_SUCCESS : fs_rma(call);
    fs_osc_atomic_call found;
    size_t count = (size_t)call->target.count;
    return find_array(call, &found) && call->request && fs_osc_may_finish_at_once(found.target) &&
                   fs_osc_try_accumulate(found, count)
               ? fs_rma_give_finished(call->win, call->request)
               : fs_rma(call);
}

// The commonest case, one number, is tried before the arguments are gathered. `result` may be NULL.
FS_ALWAYS_INLINE bool find_number(const void *origin, void *result, MPI_Datatype datatype, int rank,
                                  MPI_Aint displacement, MPI_Op op, MPI_Win win,
                                  fs_osc_atomic_call *out) {
    fs_osc_target *target;
    uintptr_t type = (uintptr_t)datatype - FS_FIRST_PREDEFINED_TYPE;
    if (FS_UNLIKELY(op != MPI_SUM) && FS_UNLIKELY(op != MPI_REPLACE) &&
        FS_UNLIKELY(op != MPI_NO_OP))
        return false;
    if (FS_UNLIKELY(!fs_address_is_ordinary(origin)) && FS_UNLIKELY(op != MPI_NO_OP)) return false;
    if (FS_UNLIKELY(type >= FS_PREDEFINED_TYPES) || !fs_rma_find_target(win, rank, &target))
        return false;
    *out = fs_osc_call_on(target, displacement, type, op_code(op), origin, result);
    return true;
}

// These are out of line, so that one number does not pay for their frames.
static FS_NOINLINE bool try_adding_array(const void *origin, MPI_Count count, MPI_Datatype type,
                                         int rank, MPI_Aint displacement, MPI_Op op, MPI_Win win) {
    fs_rma_buffer both = {origin, count, type};
    return try_array(&(fs_rma_call){NULL, FS_OSC_ACCUMULATE, rank, both, no_result, both,
                                    displacement, op, win});
}

static FS_NOINLINE int fetch_and_op(const void *origin, void *result, MPI_Datatype type, int rank,
                                    MPI_Aint displacement, MPI_Op op, MPI_Win win) {
    return accumulate(&(fs_rma_call){"MPI_Fetch_and_op",
                                     FS_OSC_FETCH,
                                     rank,
                                     {origin, 1, type},
                                     {result, 1, type},
                                     {NULL, 1, type},
                                     displacement,
                                     op,
                                     win,
                                     .is_single = true});
}

// For a target that is open, and so knows its rank and its window.
static FS_NOINLINE int fetch_and_op_on(const void *origin, void *result, MPI_Datatype type,
                                       const fs_osc_target *target, MPI_Aint displacement,
                                       MPI_Op op) {
    const fs_osc_peer *peer = target->peer;
    return fetch_and_op(origin, result, type, peer->rank, displacement, op, peer->win->handle);
}

static FS_NOINLINE int leave_and_fetch(const void *origin, void *result, MPI_Datatype type,
                                       const fs_osc_target *target, MPI_Aint displacement,
                                       MPI_Op op) {
    fs_engine_leave();
    return fetch_and_op_on(origin, result, type, target, displacement, op);
}

// A counter on another node, for the thread that has the engine to itself.
static FS_NOINLINE int fetch_and_op_by_nic(const void *origin, void *result, MPI_Datatype datatype,
                                           const fs_osc_target *target, MPI_Aint displacement,
                                           MPI_Op op) {
    uintptr_t type = (uintptr_t)datatype - FS_FIRST_PREDEFINED_TYPE;
    fs_osc_atomic atomic;
    if (op != MPI_SUM || !fs_engine_seems_reserved() ||
        !fs_osc_find_atomic((fs_osc_atomic_call){.type = type, FS_OP_SUM, origin, .result = result},
                            &atomic))
        return fetch_and_op_on(origin, result, datatype, target, displacement, op);
    fs_osc_peer *peer = target->peer;
    if (!fs_engine_enter_reserved() || !fs_nic_can_issue_first(peer, displacement, &atomic))
        return leave_and_fetch(origin, result, datatype, target, displacement, op);
    fs_nic_issue_first(peer, &atomic);
    fs_engine_leave();
    return MPI_SUCCESS;
}

FS_ALWAYS_INLINE bool try_adding(fs_rma_buffer origin, int rank, MPI_Aint displacement,
                                 fs_rma_buffer target, MPI_Op op, MPI_Win win) {
    if (FS_UNLIKELY(origin.count != target.count) || FS_UNLIKELY(origin.type != target.type) ||
        FS_UNLIKELY(op == MPI_NO_OP))
        return false;
    fs_osc_atomic_call number;
    return (origin.count == 1 &&
            find_number(origin.base, NULL, target.type, rank, displacement, op, win, &number) &&
            fs_osc_try_number(number)) ||
           try_adding_array(origin.base, origin.count, origin.type, rank, displacement, op, win);
}

FS_PROFILED(MPI_Fetch_and_op);
int PMPI_Fetch_and_op(const void *origin_addr, void *result_addr, MPI_Datatype datatype,
                      int target_rank, MPI_Aint target_disp, MPI_Op op, MPI_Win win) {
    fs_osc_atomic_call number;
    if (FS_LIKELY(fs_address_is_ordinary(result_addr)) &&
        find_number(origin_addr, result_addr, datatype, target_rank, target_disp, op, win,
                    &number)) {
        if (FS_LIKELY((size_t)target_disp < number.mapped_end))
            return fs_osc_try_number(number) ? MPI_SUCCESS
                                             : fetch_and_op_on(origin_addr, result_addr, datatype,
                                                               number.target, target_disp, op);
        if (fs_nic_may_have_shortcut(number.target))
            return fetch_and_op_by_nic(origin_addr, result_addr, datatype, number.target,
                                       target_disp, op);
    }
    return fetch_and_op(origin_addr, result_addr, datatype, target_rank, target_disp, op, win);
}

// A type that allows a bitwise op allows compare-and-swap. The slow path judges the others.
FS_PROFILED(MPI_Compare_and_swap);
int PMPI_Compare_and_swap(const void *origin_addr, const void *compare_addr, void *result_addr,
                          MPI_Datatype datatype, int target_rank, MPI_Aint target_disp,
                          MPI_Win win) {
    fs_osc_target *target;
    uintptr_t type = (uintptr_t)datatype - FS_FIRST_PREDEFINED_TYPE;
    if (fs_address_is_ordinary(origin_addr) && fs_address_is_ordinary(compare_addr) &&
        fs_address_is_ordinary(result_addr) && type < FS_PREDEFINED_TYPES &&
        fs_kernel_for(FS_OP_BAND, (uint8_t)type) && fs_rma_find_target(win, target_rank, &target)) {
        fs_osc_atomic_call call =
            fs_osc_call_on(target, target_disp, type, FS_OP_REPLACE, origin_addr, result_addr);
        call.comparand = compare_addr;
        if (fs_osc_try_accumulate(call, 1) || fs_osc_try_nic(call)) return MPI_SUCCESS;
    }
    return fs_rma(&(fs_rma_call){"MPI_Compare_and_swap",
                                 FS_OSC_COMPARE_SWAP,
                                 target_rank,
                                 {origin_addr, 1, datatype},
                                 {result_addr, 1, datatype},
                                 {NULL, 1, datatype},
                                 target_disp,
                                 MPI_REPLACE,
                                 win,
                                 .is_single = true,
                                 .comparand = compare_addr});
}

FS_PROFILED(MPI_Accumulate);
int PMPI_Accumulate(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                    int target_rank, MPI_Aint target_disp, int target_count,
                    MPI_Datatype target_datatype, MPI_Op op, MPI_Win win) {
    fs_rma_buffer origin = {origin_addr, origin_count, origin_datatype},
                  target = {NULL, target_count, target_datatype};
    if (try_adding(origin, target_rank, target_disp, target, op, win)) return MPI_SUCCESS;
    return fs_rma(&(fs_rma_call){"MPI_Accumulate", FS_OSC_ACCUMULATE, target_rank, origin,
                                 no_result, target, target_disp, op, win});
}

FS_PROFILED(MPI_Accumulate_c);
int PMPI_Accumulate_c(const void *origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                      int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                      MPI_Datatype target_datatype, MPI_Op op, MPI_Win win) {
    fs_rma_buffer origin = {origin_addr, origin_count, origin_datatype},
                  target = {NULL, target_count, target_datatype};
    if (try_adding(origin, target_rank, target_disp, target, op, win)) return MPI_SUCCESS;
    return fs_rma(&(fs_rma_call){"MPI_Accumulate_c", FS_OSC_ACCUMULATE, target_rank, origin,
                                 no_result, target, target_disp, op, win});
}

FS_PROFILED(MPI_Get_accumulate);
int PMPI_Get_accumulate(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                        void *result_addr, int result_count, MPI_Datatype result_datatype,
                        int target_rank, MPI_Aint target_disp, int target_count,
                        MPI_Datatype target_datatype, MPI_Op op, MPI_Win win) {
    fs_rma_buffer origin = {origin_addr, origin_count, origin_datatype},
                  result = {result_addr, result_count, result_datatype},
                  target = {NULL, target_count, target_datatype};
    return accumulate(&(fs_rma_call){"MPI_Get_accumulate", FS_OSC_FETCH, target_rank, origin,
                                     result, target, target_disp, op, win});
}

FS_PROFILED(MPI_Get_accumulate_c);
int PMPI_Get_accumulate_c(const void *origin_addr, MPI_Count origin_count,
                          MPI_Datatype origin_datatype, void *result_addr, MPI_Count result_count,
                          MPI_Datatype result_datatype, int target_rank, MPI_Aint target_disp,
                          MPI_Count target_count, MPI_Datatype target_datatype, MPI_Op op,
                          MPI_Win win) {
    fs_rma_buffer origin = {origin_addr, origin_count, origin_datatype},
                  result = {result_addr, result_count, result_datatype},
                  target = {NULL, target_count, target_datatype};
    return accumulate(&(fs_rma_call){"MPI_Get_accumulate_c", FS_OSC_FETCH, target_rank, origin,
                                     result, target, target_disp, op, win});
}

FS_PROFILED(MPI_Raccumulate);
int PMPI_Raccumulate(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                     int target_rank, MPI_Aint target_disp, int target_count,
                     MPI_Datatype target_datatype, MPI_Op op, MPI_Win win, MPI_Request *request) {
    fs_rma_buffer origin = {origin_addr, origin_count, origin_datatype},
                  target = {NULL, target_count, target_datatype};
    return accumulate(&(fs_rma_call){"MPI_Raccumulate", FS_OSC_ACCUMULATE, target_rank, origin,
                                     no_result, target, target_disp, op, win, .is_tracked = true,
                                     .request = request});
}

FS_PROFILED(MPI_Raccumulate_c);
int PMPI_Raccumulate_c(const void *origin_addr, MPI_Count origin_count,
                       MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp,
                       MPI_Count target_count, MPI_Datatype target_datatype, MPI_Op op, MPI_Win win,
                       MPI_Request *request) {
    fs_rma_buffer origin = {origin_addr, origin_count, origin_datatype},
                  target = {NULL, target_count, target_datatype};
    return accumulate(&(fs_rma_call){"MPI_Raccumulate_c", FS_OSC_ACCUMULATE, target_rank, origin,
                                     no_result, target, target_disp, op, win, .is_tracked = true,
                                     .request = request});
}

FS_PROFILED(MPI_Rget_accumulate);
int PMPI_Rget_accumulate(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                         void *result_addr, int result_count, MPI_Datatype result_datatype,
                         int target_rank, MPI_Aint target_disp, int target_count,
                         MPI_Datatype target_datatype, MPI_Op op, MPI_Win win,
                         MPI_Request *request) {
    fs_rma_buffer origin = {origin_addr, origin_count, origin_datatype},
                  result = {result_addr, result_count, result_datatype},
                  target = {NULL, target_count, target_datatype};
    return accumulate(&(fs_rma_call){"MPI_Rget_accumulate", FS_OSC_FETCH, target_rank, origin,
                                     result, target, target_disp, op, win, .is_tracked = true,
                                     .request = request});
}

FS_PROFILED(MPI_Rget_accumulate_c);
int PMPI_Rget_accumulate_c(const void *origin_addr, MPI_Count origin_count,
                           MPI_Datatype origin_datatype, void *result_addr, MPI_Count result_count,
                           MPI_Datatype result_datatype, int target_rank, MPI_Aint target_disp,
                           MPI_Count target_count, MPI_Datatype target_datatype, MPI_Op op,
                           MPI_Win win, MPI_Request *request) {
    fs_rma_buffer origin = {origin_addr, origin_count, origin_datatype},
                  result = {result_addr, result_count, result_datatype},
                  target = {NULL, target_count, target_datatype};
    return accumulate(&(fs_rma_call){"MPI_Rget_accumulate_c", FS_OSC_FETCH, target_rank, origin,
                                     result, target, target_disp, op, win, .is_tracked = true,
                                     .request = request});
}

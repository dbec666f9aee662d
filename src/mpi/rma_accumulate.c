// The accumulates, fetch-and-op and compare-and-swap.
#include "mpi/rma_accumulate.h"

#define ORIGIN(Count) const void *origin_addr, Count origin_count, MPI_Datatype origin_datatype
#define RESULT(Count) void *result_addr, Count result_count, MPI_Datatype result_datatype
#define TARGET(Count)                                                                              \
    int target_rank, MPI_Aint target_disp, Count target_count, MPI_Datatype target_datatype,       \
        MPI_Op op, MPI_Win win
#define ORIGIN_ARGUMENTS origin_addr, origin_count, origin_datatype
#define RESULT_ARGUMENTS result_addr, result_count, result_datatype
#define TARGET_ARGUMENTS target_rank, target_disp, target_count, target_datatype, op, win

// The members of an fs_rma_call that all of these share.
#define CALL(verb) CALL_AS(__func__ + 1, verb)
#define CALL_AS(name, verb)                                                                        \
    name, verb, {ORIGIN_ARGUMENTS}, .target = {NULL, target_count, target_datatype},               \
                                    .rank = target_rank, .displacement = target_disp, .op = op,    \
                                    .win = win

FS_ALWAYS_INLINE bool try_accumulate(ORIGIN(MPI_Count), TARGET(MPI_Count)) {
    element found;
    if (origin_count != target_count || origin_count < 1 || origin_count > FS_OSC_STEP_BYTES ||
        origin_datatype != target_datatype || !origin_addr || op == MPI_NO_OP ||
        !find_element(win, target_rank, target_datatype, op, &found))
        return false;
    return try_array(&found, origin_addr, (size_t)origin_count, target_disp) ||
           (origin_count == 1 && fs_osc_try_word(found.target, target_disp, (uint8_t)found.type,
                                                 found.op, origin_addr, NULL, NULL));
}

FS_ALWAYS_INLINE bool try_fetch(const void *origin, void *result, MPI_Datatype datatype, int rank,
                                MPI_Aint displacement, MPI_Op op, MPI_Win win) {
    return result && (origin || op == MPI_NO_OP) &&
           try_element(origin, NULL, result, datatype, rank, displacement, op, win);
}

FS_ALWAYS_INLINE bool try_get_accumulate(ORIGIN(MPI_Count), RESULT(MPI_Count), TARGET(MPI_Count)) {
    return target_count == 1 && result_count == 1 && result_datatype == target_datatype &&
           (op == MPI_NO_OP || (origin_count == 1 && origin_datatype == target_datatype)) &&
           try_fetch(origin_addr, result_addr, target_datatype, target_rank, target_disp, op, win);
}

// The second stage is out of line and reached by a jump, so that one element does not pay for it.
#define ACCUMULATE(name, Count)                                                                    \
    static FS_NOINLINE int later_##name(ORIGIN(Count), TARGET(Count)) {                            \
        if (try_accumulate(ORIGIN_ARGUMENTS, TARGET_ARGUMENTS)) return MPI_SUCCESS;                \
        return fs_rma(&(fs_rma_call){CALL_AS("MPI_" #name, FS_OSC_ACCUMULATE)});                   \
    }                                                                                              \
    FS_API(name, ORIGIN(Count), TARGET(Count)) {                                                   \
        if (FS_LIKELY(origin_count == 1) && FS_LIKELY(target_count == 1) &&                        \
            FS_LIKELY(origin_datatype == target_datatype) && FS_LIKELY(op != MPI_NO_OP) &&         \
            try_counter(origin_addr, NULL, target_datatype, target_rank, target_disp, op, win))    \
            return MPI_SUCCESS;                                                                    \
        return later_##name(ORIGIN_ARGUMENTS, TARGET_ARGUMENTS);                                   \
    }

ACCUMULATE(Accumulate, int)
ACCUMULATE(Accumulate_c, MPI_Count)

FS_API(Raccumulate, ORIGIN(int), TARGET(int), MPI_Request *request) {
    return fs_rma(&(fs_rma_call){CALL(FS_OSC_ACCUMULATE), .tracked = true, .request = request});
}

FS_API(Raccumulate_c, ORIGIN(MPI_Count), TARGET(MPI_Count), MPI_Request *request) {
    return fs_rma(&(fs_rma_call){CALL(FS_OSC_ACCUMULATE), .tracked = true, .request = request});
}

#define FETCHING_CALL CALL(FS_OSC_FETCH), .result = {RESULT_ARGUMENTS}

FS_API(Get_accumulate, ORIGIN(int), RESULT(int), TARGET(int)) {
    if (try_get_accumulate(ORIGIN_ARGUMENTS, RESULT_ARGUMENTS, TARGET_ARGUMENTS))
        return MPI_SUCCESS;
    return fs_rma(&(fs_rma_call){FETCHING_CALL});
}

FS_API(Get_accumulate_c, ORIGIN(MPI_Count), RESULT(MPI_Count), TARGET(MPI_Count)) {
    if (try_get_accumulate(ORIGIN_ARGUMENTS, RESULT_ARGUMENTS, TARGET_ARGUMENTS))
        return MPI_SUCCESS;
    return fs_rma(&(fs_rma_call){FETCHING_CALL});
}

FS_API(Rget_accumulate, ORIGIN(int), RESULT(int), TARGET(int), MPI_Request *request) {
    return fs_rma(&(fs_rma_call){FETCHING_CALL, .tracked = true, .request = request});
}

FS_API(Rget_accumulate_c, ORIGIN(MPI_Count), RESULT(MPI_Count), TARGET(MPI_Count),
       MPI_Request *request) {
    return fs_rma(&(fs_rma_call){FETCHING_CALL, .tracked = true, .request = request});
}

static FS_NOINLINE int single_slowly(const void *origin, const void *comparand, void *result,
                                     MPI_Datatype datatype, int rank, MPI_Aint displacement,
                                     MPI_Op op, MPI_Win win, fs_osc_verb verb) {
    const char *name = verb == FS_OSC_FETCH ? "MPI_Fetch_and_op" : "MPI_Compare_and_swap";
    return fs_rma(&(fs_rma_call){name,
                                 verb,
                                 {origin, 1, datatype},
                                 {result, 1, datatype},
                                 {NULL, 1, datatype},
                                 rank,
                                 displacement,
                                 op,
                                 win,
                                 .single = true,
                                 .comparand = comparand});
}

#define FETCH_PARAMETERS                                                                           \
    const void *origin_addr, void *result_addr, MPI_Datatype datatype, int target_rank,            \
        MPI_Aint target_disp, MPI_Op op, MPI_Win win
#define FETCH_ARGUMENTS origin_addr, result_addr, datatype, target_rank, target_disp, op, win

static FS_NOINLINE int fetch_by_kernel(FETCH_PARAMETERS) {
    if (try_fetch(FETCH_ARGUMENTS)) return MPI_SUCCESS;
    return single_slowly(origin_addr, NULL, result_addr, datatype, target_rank, target_disp, op,
                         win, FS_OSC_FETCH);
}

FS_API(Fetch_and_op, FETCH_PARAMETERS) {
    return FS_LIKELY(result_addr) && try_counter(FETCH_ARGUMENTS)
               ? MPI_SUCCESS
               : fetch_by_kernel(FETCH_ARGUMENTS);
}

FS_API(Compare_and_swap, const void *origin_addr, const void *compare_addr, void *result_addr,
       MPI_Datatype datatype, int target_rank, MPI_Aint target_disp, MPI_Win win) {
    if (origin_addr && compare_addr && result_addr &&
        try_element(origin_addr, compare_addr, result_addr, datatype, target_rank, target_disp,
                    MPI_REPLACE, win))
        return MPI_SUCCESS;
    return single_slowly(origin_addr, compare_addr, result_addr, datatype, target_rank, target_disp,
                         MPI_REPLACE, win, FS_OSC_COMPARE_SWAP);
}

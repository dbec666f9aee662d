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

#define NO_RESULT NULL, 0, MPI_DATATYPE_NULL

// Whether every buffer is the same few elements of a predefined type.
FS_ALWAYS_INLINE bool find_array(bool fetches, ORIGIN(MPI_Count), RESULT(MPI_Count),
                                 TARGET(MPI_Count), element *found) {
    (void)target_disp;
    bool has_origin = fs_address_is_ordinary(origin_addr) && origin_count == target_count &&
                      origin_datatype == target_datatype;
    bool has_result = fs_address_is_ordinary(result_addr) && result_count == target_count &&
                      result_datatype == target_datatype;
    return (op == MPI_NO_OP ? fetches : has_origin) && (has_result || !fetches) &&
           target_count >= 1 && target_count <= FS_OSC_STEP_BYTES &&
           find_element(win, target_rank, target_datatype, op, found);
}

// `result` may be NULL. If it is the origin too, only the ways that copy an operand may be taken.
FS_ALWAYS_INLINE bool try_mapped(const element *found, const void *origin, void *result,
                                 size_t count, MPI_Aint displacement) {
    if (result && count == 1) return try_element(*found, origin, NULL, result, displacement);
    return ((!result || result != origin) &&
            try_array(found, origin, result, count, displacement)) ||
           (count == 1 && fs_osc_try_word(found->target, displacement, (uint8_t)found->type,
                                          found->op, origin, NULL, NULL));
}

FS_ALWAYS_INLINE bool try_accumulate(bool fetches, ORIGIN(MPI_Count), RESULT(MPI_Count),
                                     TARGET(MPI_Count)) {
    element found;
    size_t count = (size_t)target_count;
    return find_array(fetches, ORIGIN_ARGUMENTS, RESULT_ARGUMENTS, TARGET_ARGUMENTS, &found) &&
           (try_mapped(&found, origin_addr, result_addr, count, target_disp) ||
            try_unmapped(&found, origin_addr, result_addr, count, target_disp));
}

FS_ALWAYS_INLINE bool try_tracked(bool fetches, ORIGIN(MPI_Count), RESULT(MPI_Count),
                                  TARGET(MPI_Count), MPI_Request *request) {
    element found;
    return fs_rma_may_finish_at_once(win, target_rank, request, &found.target) &&
           find_array(fetches, ORIGIN_ARGUMENTS, RESULT_ARGUMENTS, TARGET_ARGUMENTS, &found) &&
           try_mapped(&found, origin_addr, result_addr, (size_t)target_count, target_disp);
}

// The second stage is out of line and reached by a jump, so that one element does not pay for it.
#define ACCUMULATE(name, Count)                                                                    \
    static FS_NOINLINE int later_##name(ORIGIN(Count), TARGET(Count)) {                            \
        if (try_accumulate(false, ORIGIN_ARGUMENTS, NO_RESULT, TARGET_ARGUMENTS))                  \
            return MPI_SUCCESS;                                                                    \
        return fs_rma(&(fs_rma_call){CALL_AS("MPI_" #name, FS_OSC_ACCUMULATE)});                   \
    }                                                                                              \
    FS_API(name, ORIGIN(Count), TARGET(Count)) {                                                   \
        if (FS_LIKELY(origin_count == 1) && FS_LIKELY(target_count == 1) &&                        \
            FS_LIKELY(origin_datatype == target_datatype) && FS_LIKELY(op != MPI_NO_OP) &&         \
            try_counter(origin_addr, NULL, target_datatype, target_rank, target_disp, op, win))    \
            return MPI_SUCCESS;                                                                    \
        return later_##name(ORIGIN_ARGUMENTS, TARGET_ARGUMENTS);                                   \
    }

#define RACCUMULATE(name, Count)                                                                   \
    FS_API(name, ORIGIN(Count), TARGET(Count), MPI_Request *request) {                             \
        if (try_tracked(false, ORIGIN_ARGUMENTS, NO_RESULT, TARGET_ARGUMENTS, request))            \
            return fs_rma_give_finished(win, request);                                             \
        return fs_rma(                                                                             \
            &(fs_rma_call){CALL(FS_OSC_ACCUMULATE), .tracked = true, .request = request});         \
    }

#define FETCHING_CALL CALL(FS_OSC_FETCH), .result = {RESULT_ARGUMENTS}

#define GET_ACCUMULATE(name, Count)                                                                \
    FS_API(name, ORIGIN(Count), RESULT(Count), TARGET(Count)) {                                    \
        if (try_accumulate(true, ORIGIN_ARGUMENTS, RESULT_ARGUMENTS, TARGET_ARGUMENTS))            \
            return MPI_SUCCESS;                                                                    \
        return fs_rma(&(fs_rma_call){FETCHING_CALL});                                              \
    }

#define RGET_ACCUMULATE(name, Count)                                                               \
    FS_API(name, ORIGIN(Count), RESULT(Count), TARGET(Count), MPI_Request *request) {              \
        if (try_tracked(true, ORIGIN_ARGUMENTS, RESULT_ARGUMENTS, TARGET_ARGUMENTS, request))      \
            return fs_rma_give_finished(win, request);                                             \
        return fs_rma(&(fs_rma_call){FETCHING_CALL, .tracked = true, .request = request});         \
    }

ACCUMULATE(Accumulate, int)
ACCUMULATE(Accumulate_c, MPI_Count)
RACCUMULATE(Raccumulate, int)
RACCUMULATE(Raccumulate_c, MPI_Count)
GET_ACCUMULATE(Get_accumulate, int)
GET_ACCUMULATE(Get_accumulate_c, MPI_Count)
RGET_ACCUMULATE(Rget_accumulate, int)
RGET_ACCUMULATE(Rget_accumulate_c, MPI_Count)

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
    if (try_accumulate(true, origin_addr, 1, datatype, result_addr, 1, datatype, target_rank,
                       target_disp, 1, datatype, op, win))
        return MPI_SUCCESS;
    return single_slowly(origin_addr, NULL, result_addr, datatype, target_rank, target_disp, op,
                         win, FS_OSC_FETCH);
}

FS_API(Fetch_and_op, FETCH_PARAMETERS) {
    return FS_LIKELY(fs_address_is_ordinary(result_addr)) && try_counter(FETCH_ARGUMENTS)
               ? MPI_SUCCESS
               : fetch_by_kernel(FETCH_ARGUMENTS);
}

FS_API(Compare_and_swap, const void *origin_addr, const void *compare_addr, void *result_addr,
       MPI_Datatype datatype, int target_rank, MPI_Aint target_disp, MPI_Win win) {
    element found;
    if (fs_address_is_ordinary(origin_addr) && fs_address_is_ordinary(compare_addr) &&
        fs_address_is_ordinary(result_addr) &&
        find_element(win, target_rank, datatype, MPI_REPLACE, &found) &&
        try_element(found, origin_addr, compare_addr, result_addr, target_disp))
        return MPI_SUCCESS;
    return single_slowly(origin_addr, compare_addr, result_addr, datatype, target_rank, target_disp,
                         MPI_REPLACE, win, FS_OSC_COMPARE_SWAP);
}

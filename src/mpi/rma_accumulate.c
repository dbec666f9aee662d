// The accumulates, fetch-and-op and compare-and-swap.
#include "mpi/rma.h"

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

// An element in mapped memory, with an op that its type allows.
typedef struct {
    fs_osc_target *target;
    size_t type, bytes;
    fs_op op;
    fs_kernel *kernel;
} element;

FS_ALWAYS_INLINE bool find_element(MPI_Win win, int rank, MPI_Datatype datatype, MPI_Op op,
                                   element *out) {
    uintptr_t code = (uintptr_t)op - FS_FIRST_PREDEFINED_OP;
    out->op = (fs_op)code;
    return fs_osc_find_target(fs_handle_find(FS_KIND_WIN, win), rank, &out->target) &&
           fs_rma_is_plain(datatype, &out->type, &out->bytes) && FS_LIKELY(code < FS_OPS) &&
           FS_LIKELY(out->kernel = fs_kernel_for((unsigned)code, (uint8_t)out->type));
}

// The old value is delivered last, since an operand may share its buffer with the result.
FS_ALWAYS_INLINE bool try_locked(const element *found, size_t bytes, MPI_Aint displacement,
                                 const void *origin, const void *comparand, void *result) {
    char *memory;
    atomic_bool *stripe;
    uint64_t old;
    if (!fs_osc_lock_element(found->target, displacement, bytes, &memory, &stripe)) return false;
    memcpy(&old, memory, bytes);
    if (comparand ? memcmp(&old, comparand, bytes) == 0 : found->op != FS_OP_NO_OP) {
        fs_osc_thread.has_stored = true;
        comparand ? (void)memmove(memory, origin, bytes) : found->kernel(memory, origin, 1);
    }
    fs_stripe_unlock(stripe);
    memcpy(result, &old, bytes);
    return true;
}

FS_ALWAYS_INLINE bool try_element(const void *origin, const void *comparand, void *result,
                                  MPI_Datatype datatype, int rank, MPI_Aint displacement, MPI_Op op,
                                  MPI_Win win) {
    element found;
    if (!find_element(win, rank, datatype, op, &found)) return false;
    // A type that allows a bitwise op allows compare-and-swap. The slow path judges the others.
    if (comparand && !fs_kernel_for(FS_OP_BAND, (uint8_t)found.type)) return false;
    bool done;
    if (FS_LIKELY(found.bytes == 8))
        done = try_locked(&found, 8, displacement, origin, comparand, result);
    else
        done = found.bytes == 4 && try_locked(&found, 4, displacement, origin, comparand, result);
    return FS_LIKELY(done) || fs_osc_try_word(found.target, displacement, (uint8_t)found.type,
                                              found.op, origin, comparand, result);
}

// No more than a step, so that the stripes are held no longer than on the slow path.
static bool try_array(const element *found, const void *origin, size_t count,
                      MPI_Aint displacement) {
    const fs_osc_target *target = found->target;
    size_t bytes = count * found->bytes, offset;
    if (bytes > FS_OSC_STEP_BYTES ||
        !fs_osc_fits(target, &target->accumulate_bytes, displacement, bytes, &offset))
        return false;
    uintptr_t low = target->address + offset;
    fs_stripes stripes = fs_stripes_of(target->locks, low, low + bytes);
    if (!fs_stripes_try(stripes)) return false;
    fs_osc_thread.has_stored = true;
    found->kernel((void *)(target->base + offset), origin, count);
    fs_stripes_unlock(stripes);
    return true;
}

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

#define FETCH_PARAMETERS                                                                           \
    const void *origin_addr, void *result_addr, MPI_Datatype datatype, int target_rank,            \
        MPI_Aint target_disp, MPI_Op op, MPI_Win win
#define FETCH_ARGUMENTS origin_addr, result_addr, datatype, target_rank, target_disp, op, win

typedef union {
    uint64_t integer;
    double real;
} number;

FS_ALWAYS_INLINE bool try_number(const fs_osc_target *target, size_t bytes, bool is_real,
                                 const void *origin, void *result, MPI_Aint displacement,
                                 MPI_Op op) {
    char *memory;
    atomic_bool *stripe;
    number old = {0}, value = {0};
    if (!fs_osc_lock_element(target, displacement, bytes, &memory, &stripe)) return false;
    memcpy(&old, memory, bytes);
    if (op != MPI_NO_OP) {
        memcpy(&value, origin, bytes);
        if (op == MPI_SUM && is_real) value.real += old.real;
        if (op == MPI_SUM && !is_real) value.integer += old.integer;
        memcpy(memory, &value, bytes);
        fs_osc_thread.has_stored = true;
    }
    fs_stripe_unlock(stripe);
    if (result) memcpy(result, &old, bytes);
    return true;
}

// Counters, totals, flags and queues add to, swap or read an integer or a double, which takes no
// call to a kernel. `result_addr` may be NULL.
FS_ALWAYS_INLINE bool try_counter(FETCH_PARAMETERS) {
    fs_osc_target *target;
    size_t type = (uintptr_t)datatype - FS_FIRST_PREDEFINED_TYPE;
    if (FS_UNLIKELY(op == MPI_SUM || op == MPI_REPLACE ? !origin_addr : op != MPI_NO_OP) ||
        FS_UNLIKELY(type >= FS_PREDEFINED_TYPES) ||
        !fs_osc_find_target(fs_handle_find(FS_KIND_WIN, win), target_rank, &target))
        return false;
    if (FS_LIKELY(fs_integer_sizes[type] == 8))
        return try_number(target, 8, false, origin_addr, result_addr, target_disp, op);
    if (datatype == MPI_DOUBLE)
        return try_number(target, 8, true, origin_addr, result_addr, target_disp, op);
    return fs_integer_sizes[type] == 4 &&
           try_number(target, 4, false, origin_addr, result_addr, target_disp, op);
}

// The second stage is out of line and reached by a jump, so that one element needs no stack frame.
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

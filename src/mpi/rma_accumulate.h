// The fast paths of the calls in rma_accumulate.c, for predefined types. Each does
// the whole operation or nothing.
#ifndef FS_MPI_RMA_ACCUMULATE_H
#define FS_MPI_RMA_ACCUMULATE_H

#include "mpi/rma.h"

enum { LARGEST_ELEMENT = 32 };

// An element of a target, with an op that its type allows.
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
    char old[LARGEST_ELEMENT];
    if (!fs_osc_lock_element(found->target, displacement, bytes, &memory, &stripe)) return false;
    memcpy(old, memory, bytes);
    if (comparand ? memcmp(old, comparand, bytes) == 0 : found->op != FS_OP_NO_OP) {
        fs_osc_thread.has_stored = true;
        comparand ? (void)memmove(memory, origin, bytes) : found->kernel(memory, origin, 1);
    }
    fs_stripe_unlock(stripe);
    memcpy(result, old, bytes);
    return true;
}

// On memory that is not mapped. `result` may be NULL.
static inline bool try_unmapped(const element *found, const void *origin, void *result,
                                size_t count, MPI_Aint displacement) {
    fs_osc_step step = {result ? FS_OSC_FETCH : FS_OSC_ACCUMULATE, (uint8_t)found->op,
                        (uint8_t)found->type, .bytes = (uint32_t)(count * found->bytes)};
    return fs_osc_try_step(found->target, displacement, step, origin, result);
}

FS_ALWAYS_INLINE bool try_element(element found, const void *origin, const void *comparand,
                                  void *result, MPI_Aint displacement) {
    // A type that allows a bitwise op allows compare-and-swap. The slow path judges the others.
    if (comparand && !fs_kernel_for(FS_OP_BAND, (uint8_t)found.type)) return false;
    bool done;
    if (FS_LIKELY(found.bytes == 8))
        done = try_locked(&found, 8, displacement, origin, comparand, result);
    else if (found.bytes == 4)
        done = try_locked(&found, 4, displacement, origin, comparand, result);
    else
        done = try_locked(&found, found.bytes, displacement, origin, comparand, result);
    return FS_LIKELY(done) || fs_osc_try_word(found.target, displacement, (uint8_t)found.type,
                                              found.op, origin, comparand, result);
}

// No more than a step, so that the stripes are held no longer than on the slow path. `result` may
// be NULL.
static inline bool try_array(const element *found, const void *origin, void *result, size_t count,
                             MPI_Aint displacement) {
    const fs_osc_target *target = found->target;
    size_t bytes = count * found->bytes, offset;
    if (bytes > FS_OSC_STEP_BYTES ||
        !fs_osc_fits(target, &target->accumulate_bytes, displacement, bytes, &offset))
        return false;
    uintptr_t low = target->address + offset;
    fs_stripes stripes = fs_stripes_of(target->locks, low, low + bytes);
    if (!fs_stripes_try(stripes)) return false;
    void *memory = (void *)(target->base + offset);
    if (result) fs_copy(result, memory, bytes);
    fs_osc_thread.has_stored |= found->op != FS_OP_NO_OP;
    found->kernel(memory, origin, count);
    fs_stripes_unlock(stripes);
    return true;
}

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
FS_ALWAYS_INLINE bool try_counter(const void *origin_addr, void *result_addr, MPI_Datatype datatype,
                                  int target_rank, MPI_Aint target_disp, MPI_Op op, MPI_Win win) {
    fs_osc_target *target;
    size_t type = (uintptr_t)datatype - FS_FIRST_PREDEFINED_TYPE;
    if (FS_UNLIKELY(op == MPI_SUM || op == MPI_REPLACE ? !fs_address_is_ordinary(origin_addr)
                                                       : op != MPI_NO_OP) ||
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

#endif

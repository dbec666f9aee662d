// Put and get.
#include "mpi/rma.h"

#define PARAMETERS(Address, Count)                                                                 \
    Address origin_addr, Count origin_count, MPI_Datatype origin_datatype, int target_rank,        \
        MPI_Aint target_disp, Count target_count, MPI_Datatype target_datatype, MPI_Win win
#define ARGUMENTS                                                                                  \
    origin_addr, origin_count, origin_datatype, target_rank, target_disp, target_count,            \
        target_datatype, win

// The mapped address of a transfer whose two sides are the same predefined elements, or NULL.
FS_ALWAYS_INLINE char *mapped_address(PARAMETERS(const void *, MPI_Count), size_t *bytes) {
    if (origin_datatype != target_datatype || origin_count != target_count || !origin_addr)
        return NULL;
    size_t offset;
    const fs_osc_target *target = fs_osc_target_at(fs_handle_find(FS_KIND_WIN, win), target_rank);
    if (!target ||
        __builtin_mul_overflow((size_t)origin_count,
                               fs_dense_sizes[fs_rma_type_index(origin_datatype)], bytes) ||
        *bytes == 0 || !fs_osc_fits(target, &target->open_bytes, target_disp, *bytes, &offset))
        return NULL;
    return target->base + offset;
}

FS_ALWAYS_INLINE bool try_put(PARAMETERS(const void *, MPI_Count)) {
    size_t bytes;
    char *target = mapped_address(ARGUMENTS, &bytes);
    if (FS_UNLIKELY(!target)) return false;
    fs_osc_has_stored = true;
    fs_osc_copy(target, origin_addr, bytes);
    return true;
}

FS_ALWAYS_INLINE bool try_get(PARAMETERS(void *, MPI_Count)) {
    size_t bytes;
    const char *target = mapped_address(ARGUMENTS, &bytes);
    if (FS_UNLIKELY(!target)) return false;
    fs_osc_copy(origin_addr, target, bytes);
    return true;
}

FS_ALWAYS_INLINE int transfer(const char *name, fs_osc_verb verb,
                              PARAMETERS(const void *, MPI_Count), bool tracked,
                              MPI_Request *request) {
    fs_rma_buffer origin = {origin_addr, origin_count, origin_datatype};
    return fs_rma(&(fs_rma_call){name,
                                 verb,
                                 origin,
                                 origin,
                                 {NULL, target_count, target_datatype},
                                 target_rank,
                                 target_disp,
                                 MPI_REPLACE,
                                 win,
                                 tracked,
                                 request,
                                 false,
                                 NULL});
}

// The slow path has the entry point's own signature, so that reaching it is a jump.
#define TRANSFER(name, verb, try_fast, Address, Count)                                             \
    static FS_NOINLINE int slow_##name(PARAMETERS(Address, Count)) {                               \
        return transfer("MPI_" #name, verb, ARGUMENTS, false, NULL);                               \
    }                                                                                              \
    FS_API(name, PARAMETERS(Address, Count)) {                                                     \
        return try_fast(ARGUMENTS) ? MPI_SUCCESS : slow_##name(ARGUMENTS);                         \
    }

TRANSFER(Put, FS_OSC_PUT, try_put, const void *, int)
TRANSFER(Put_c, FS_OSC_PUT, try_put, const void *, MPI_Count)
TRANSFER(Get, FS_OSC_GET, try_get, void *, int)
TRANSFER(Get_c, FS_OSC_GET, try_get, void *, MPI_Count)

FS_API(Rput, PARAMETERS(const void *, int), MPI_Request *request) {
    return transfer("MPI_Rput", FS_OSC_PUT, ARGUMENTS, true, request);
}

FS_API(Rput_c, PARAMETERS(const void *, MPI_Count), MPI_Request *request) {
    return transfer("MPI_Rput_c", FS_OSC_PUT, ARGUMENTS, true, request);
}

FS_API(Rget, PARAMETERS(void *, int), MPI_Request *request) {
    return transfer("MPI_Rget", FS_OSC_GET, ARGUMENTS, true, request);
}

FS_API(Rget_c, PARAMETERS(void *, MPI_Count), MPI_Request *request) {
    return transfer("MPI_Rget_c", FS_OSC_GET, ARGUMENTS, true, request);
}

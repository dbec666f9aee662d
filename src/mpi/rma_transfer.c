// Put and get.
#include "mpi/rma.h"

#define PARAMETERS(Address, Count)                                                                 \
    Address origin_addr, Count origin_count, MPI_Datatype origin_datatype, int target_rank,        \
        MPI_Aint target_disp, Count target_count, MPI_Datatype target_datatype, MPI_Win win
#define ARGUMENTS                                                                                  \
    origin_addr, origin_count, origin_datatype, target_rank, target_disp, target_count,            \
        target_datatype, win

FS_ALWAYS_INLINE int copy_mapped(fs_osc_verb verb, const void *origin, const fs_osc_target *target,
                                 size_t offset, size_t bytes) {
    char *memory = (char *)(target->base + offset);
    if (verb == FS_OSC_PUT) fs_osc_thread.has_stored = true;
    fs_copy(verb == FS_OSC_PUT ? memory : (void *)origin, verb == FS_OSC_PUT ? origin : memory,
            bytes);
    return MPI_SUCCESS;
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
                                 NULL,
                                 NULL});
}

FS_ALWAYS_INLINE int tracked_transfer(const char *name, fs_osc_verb verb,
                                      PARAMETERS(const void *, MPI_Count), MPI_Request *request) {
    size_t bytes, offset;
    fs_osc_target *target;
    if (!fs_rma_may_finish_at_once(win, target_rank, request, &target) ||
        !fs_rma_plain_bytes(origin_addr, origin_count, origin_datatype, target_count,
                            target_datatype, &bytes) ||
        bytes >= FS_OSC_LARGE_BYTES ||
        !fs_osc_fits(target, &target->open_bytes, target_disp, bytes, &offset))
        return transfer(name, verb, ARGUMENTS, true, request);
    copy_mapped(verb, origin_addr, target, offset, bytes);
    return fs_rma_give_finished(win, request);
}

FS_ALWAYS_INLINE bool try_unmapped_get(const void *result, size_t bytes,
                                       const fs_osc_target *target, MPI_Aint displacement) {
    return bytes <= FS_OSC_SMALL_BYTES &&
           fs_osc_try_step(target, displacement,
                           (fs_osc_step){FS_OSC_GET, FS_OP_REPLACE, .bytes = (uint32_t)bytes}, NULL,
                           (void *)result);
}

// An operation whose elements are plain, and so can be taken as bytes.
#define BYTE_PARAMETERS                                                                            \
    const void *origin, size_t bytes, FS_UNUSED fs_osc_target *target, int rank,                   \
        MPI_Aint displacement, MPI_Win win
#define BYTE_ARGUMENTS origin, bytes, target, rank, displacement, win

// Each later stage has its arguments in registers or where the entry point had them, so reaching it
// is a jump, and no stage saves registers for the next.
#define TRANSFER(name, verb, Address, Count)                                                       \
    static FS_NOINLINE int checked_##name(PARAMETERS(Address, Count)) {                            \
        return transfer("MPI_" #name, verb, ARGUMENTS, false, NULL);                               \
    }                                                                                              \
    static FS_NOINLINE int bytes_##name(BYTE_PARAMETERS) {                                         \
        return transfer("MPI_" #name, verb, origin, (MPI_Count)bytes, MPI_BYTE, rank,              \
                        displacement, (MPI_Count)bytes, MPI_BYTE, win, false, NULL);               \
    }                                                                                              \
    static FS_NOINLINE int reopening_##name(BYTE_PARAMETERS) {                                     \
        bool done = fs_osc_try_reopened_shortcut(target->peer, displacement, origin, bytes);       \
        fs_engine_leave();                                                                         \
        return done ? MPI_SUCCESS : bytes_##name(BYTE_ARGUMENTS);                                  \
    }                                                                                              \
    static FS_NOINLINE int unmapped_##name(BYTE_PARAMETERS) {                                      \
        if ((verb) != FS_OSC_PUT)                                                                  \
            return try_unmapped_get(origin, bytes, target, displacement)                           \
                       ? MPI_SUCCESS                                                               \
                       : bytes_##name(BYTE_ARGUMENTS);                                             \
        fs_engine_enter();                                                                         \
        if (FS_UNLIKELY(!fs_osc_try_shortcut(target->peer, displacement, origin, bytes)))          \
            return reopening_##name(BYTE_ARGUMENTS);                                               \
        fs_engine_leave();                                                                         \
        return MPI_SUCCESS;                                                                        \
    }                                                                                              \
    static FS_NOINLINE int mapped_##name(BYTE_PARAMETERS) {                                        \
        if (FS_UNLIKELY(bytes >= FS_OSC_LARGE_BYTES)) return bytes_##name(BYTE_ARGUMENTS);         \
        return copy_mapped(verb, origin, target, (size_t)displacement * target->unit, bytes);      \
    }                                                                                              \
    FS_API(name, PARAMETERS(Address, Count)) {                                                     \
        size_t bytes, offset;                                                                      \
        fs_osc_target *target;                                                                     \
        if (!fs_osc_find_target(fs_handle_find(FS_KIND_WIN, win), target_rank, &target) ||         \
            !fs_rma_plain_bytes(origin_addr, origin_count, origin_datatype, target_count,          \
                                target_datatype, &bytes))                                          \
            return checked_##name(ARGUMENTS);                                                      \
        if (!fs_osc_fits(target, &target->open_bytes, target_disp, bytes, &offset))                \
            return unmapped_##name(origin_addr, bytes, target, target_rank, target_disp, win);     \
        if (bytes != 8)                                                                            \
            return mapped_##name(origin_addr, bytes, target, target_rank, target_disp, win);       \
        return copy_mapped(verb, origin_addr, target, offset, 8);                                  \
    }

TRANSFER(Put, FS_OSC_PUT, const void *, int)
TRANSFER(Put_c, FS_OSC_PUT, const void *, MPI_Count)
TRANSFER(Get, FS_OSC_GET, void *, int)
TRANSFER(Get_c, FS_OSC_GET, void *, MPI_Count)

FS_API(Rput, PARAMETERS(const void *, int), MPI_Request *request) {
    return tracked_transfer("MPI_Rput", FS_OSC_PUT, ARGUMENTS, request);
}

FS_API(Rput_c, PARAMETERS(const void *, MPI_Count), MPI_Request *request) {
    return tracked_transfer("MPI_Rput_c", FS_OSC_PUT, ARGUMENTS, request);
}

FS_API(Rget, PARAMETERS(void *, int), MPI_Request *request) {
    return tracked_transfer("MPI_Rget", FS_OSC_GET, ARGUMENTS, request);
}

FS_API(Rget_c, PARAMETERS(void *, MPI_Count), MPI_Request *request) {
    return tracked_transfer("MPI_Rget_c", FS_OSC_GET, ARGUMENTS, request);
}

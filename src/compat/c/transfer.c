// Put and get, by hand for the sake of their budget of instructions.
#include "compat/calls.h"

#define PARAMETERS(Address, Count)                                                                 \
    Address origin, Count origin_count, int origin_type, int rank, MPI_Aint displacement,          \
        Count target_count, int target_type, int win

// The usual call has one type to look up, and then fits in the registers that need no saving. It
// does not translate the window: the only predefined one is null, and is refused either way.
#define TRANSFER(name, Address, Count)                                                             \
    static FS_NOINLINE int unusual_##name(PARAMETERS(Address, Count)) {                            \
        return fs_outward(                                                                         \
            FS_FAMILY_ERROR,                                                                       \
            FS_NEXT.name(origin, origin_count, fs_inward_handle(FS_FAMILY_DATATYPE, origin_type),  \
                         fs_inward(FS_FAMILY_RANK, rank), displacement, target_count,              \
                         fs_inward_handle(FS_FAMILY_DATATYPE, target_type),                        \
                         fs_inward_handle(FS_FAMILY_WIN, win)));                                   \
    }                                                                                              \
    FS_COMPAT(name, PARAMETERS(Address, Count)) {                                                  \
        if (FS_UNLIKELY(rank < 0) || FS_UNLIKELY(origin_type != target_type))                      \
            return unusual_##name(origin, origin_count, origin_type, rank, displacement,           \
                                  target_count, target_type, win);                                 \
        MPI_Datatype type = fs_inward_handle(FS_FAMILY_DATATYPE, origin_type);                     \
        return fs_outward(FS_FAMILY_ERROR,                                                         \
                          FS_NEXT.name(origin, origin_count, type, rank, displacement,             \
                                       target_count, type, (MPI_Win)(uintptr_t)(unsigned)win));    \
    }

TRANSFER(Put, const void *, int)
TRANSFER(Put_c, const void *, MPI_Count)
TRANSFER(Get, void *, int)
TRANSFER(Get_c, void *, MPI_Count)

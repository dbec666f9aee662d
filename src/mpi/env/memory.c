// MPI_Alloc_mem gives memory that the whole node can map, so a window on it is as fast as an
// allocated one.
#include "mpi/api.h"

#include "affinity/affinity.h"
#include "check/check.h"
#include "core/map.h"
#include "core/user_block.h"
#include "mpi/env/runtime.h"
#include "mpi/info/info.h"
#include "osc/osc.h"

// The end of each block that the user has not freed. A window may keep one alive after that.
static fs_map block_ends;

static int allocate(MPI_Aint size, MPI_Info info_handle, void *baseptr) {
    const fs_info *info;
    size_t alignment;
    fs_placement where;
    void *block;
    FS_TRY(fs_runtime_check());
    if (size < 0) return fs_error(MPI_ERR_ARG, "size %td is negative", size);
    FS_CHECK_POINTER(baseptr);
    FS_TRY(fs_info_from(info_handle, &info));
    FS_TRY(fs_hint_alignment(info, &alignment));
    FS_TRY(fs_placement_from(info, &where));
    FS_TRY(fs_affinity_allocate_for_user((size_t)size, alignment, where, &block));
    fs_map_set(&block_ends, (uintptr_t)block, (char *)block + size);
    *(void **)baseptr = block;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Alloc_mem);
int PMPI_Alloc_mem(MPI_Aint size, MPI_Info info, void *baseptr) {
    return FS_CALL(FS_NO_OWNER, allocate(size, info, baseptr));
}

static int release(void *base) {
    if (!base) return MPI_SUCCESS;
    FS_TRY(fs_runtime_check());
    const char *end = fs_map_find(&block_ends, (uintptr_t)base);
    if (!end) return fs_error(MPI_ERR_BASE, "%p is not from MPI_Alloc_mem, or was freed", base);
    fs_map_remove(&block_ends, (uintptr_t)base);
    if (fs_check_is_on) fs_check_memory_freed(base, (size_t)(end - (char *)base));
    fs_user_block_free(base);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Free_mem);
int PMPI_Free_mem(void *base) { return FS_CALL(FS_NO_OWNER, release(base)); }

#include "mpi/env/world.h"

#include "core/error.h"

// Its stores release what the loads then acquire.
static _Atomic fs_world_phase phase;

fs_world_phase fs_world_current_phase(void) {
    return atomic_load_explicit(&phase, memory_order_acquire);
}

void fs_world_enter_phase(fs_world_phase next) {
    atomic_store_explicit(&phase, next, memory_order_release);
}

int fs_world_check(void) {
    fs_world_phase now = fs_world_current_phase();
    if (FS_LIKELY(now == FS_WORLD_STARTED)) return MPI_SUCCESS;
    return fs_error(MPI_ERR_OTHER, now == FS_WORLD_FINISHED ? "MPI_Finalize has already been called"
                                                            : "MPI_Init has not been called");
}

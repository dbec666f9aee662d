#include "mpi/tool/tool.h"

static atomic_int initializations; // orders nothing: the engine lock guards the settings

void fs_tool_acquire(void) { atomic_fetch_add_explicit(&initializations, 1, memory_order_relaxed); }

bool fs_tool_release(void) {
    return atomic_fetch_sub_explicit(&initializations, 1, memory_order_relaxed) == 1;
}

int fs_tool_answer(int result) {
    bool open = atomic_load_explicit(&initializations, memory_order_relaxed) > 0;
    return open ? result : MPI_T_ERR_NOT_INITIALIZED;
}

int fs_tool_count(int count, int *out) {
    FS_TRY(fs_tool_check(out));
    *out = count;
    return MPI_SUCCESS;
}

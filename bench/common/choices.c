#include "choices.h"

const choice operations[OPERATIONS] = {
    [PUT] = {"put", "MPI_Put"},
    [GET] = {"get", "MPI_Get"},
    [ACCUMULATE] = {"accumulate", "MPI_Accumulate"},
    [GET_ACCUMULATE] = {"get-accumulate", "MPI_Get_accumulate"},
    [FETCH_AND_OP] = {"fetch-and-op", "MPI_Fetch_and_op, of one element"},
    [COMPARE_AND_SWAP] = {"compare-and-swap", "MPI_Compare_and_swap, of one element"},
};

const choice flavors[FLAVORS] = {
    [ALLOCATE] = {"allocate", "MPI_Win_allocate"},
    [SHARED] = {"shared", "MPI_Win_allocate_shared, if all ranks are on one node"},
    [CREATE] = {"create", "MPI_Win_create on the C library's memory"},
    [ALLOC_MEM] = {"alloc-mem", "MPI_Win_create on memory from MPI_Alloc_mem"},
    [DYNAMIC] = {"dynamic", "MPI_Win_create_dynamic, with the C library's memory attached"},
};

const choice sync_modes[SYNC_MODES] = {
    [FLUSH] = {"flush", "a flush, inside one long MPI_Win_lock_all"},
    [LOCK] = {"lock", "an exclusive lock and unlock"},
    [LOCK_ALL] = {"lock-all", "MPI_Win_lock_all and MPI_Win_unlock_all"},
    [PSCW] = {"pscw", "post, start, complete and wait"},
    [FENCE] = {"fence", "one MPI_Win_fence"},
};

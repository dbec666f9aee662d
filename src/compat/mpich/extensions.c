// MPICH's own functions that portable programs reach through its mpi.h.
#include "compat/calls.h"

// What MPI_COMM_DUP_FN and its kin expand to.
static int duplicate(FS_UNUSED int object, FS_UNUSED int key, FS_UNUSED void *extra_state,
                     void *value, void **copy, int *keep) {
    *copy = value;
    *keep = true;
    return MPI_SUCCESS;
}
FS_EXPORT_AS(MPIR_Dup_fn, duplicate);

// Programs ask whether they may pass buffers on a GPU. They may not.
static int no_gpu(void) { return false; }
FS_EXPORT_AS(MPIX_Query_cuda_support, no_gpu);
FS_EXPORT_AS(MPIX_Query_hip_support, no_gpu);
FS_EXPORT_AS(MPIX_Query_ze_support, no_gpu);

static int query_gpu(FS_UNUSED int kind, int *is_supported) {
    *is_supported = no_gpu();
    return MPI_SUCCESS;
}
FS_EXPORT_AS(MPIX_GPU_query_support, query_gpu);

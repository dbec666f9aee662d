// A reduction's operation, predefined or the user's. It is a value, so it outlives a freed handle.
#ifndef FS_COMM_COLL_REDUCER_H
#define FS_COMM_COLL_REDUCER_H

#include "datatype/reduce.h"

// Exactly one of the three functions is set.
typedef struct {
    fs_kernel *kernel;
    MPI_User_function *user;
    MPI_User_function_c *user_large;
    MPI_Datatype type_handle; // for the user's function; opaque here
    bool commutative;
} fs_reducer;

static inline fs_reducer fs_reducer_of(fs_op op, const fs_datatype *basic) {
    return (fs_reducer){.kernel = fs_kernel_for(op, basic->index), .commutative = true};
}

// inout = in op inout, where `in` is the base of a buffer with the same count and type.
void fs_reducer_apply(const fs_reducer *reducer, uintptr_t in, const fs_buffer *inout);

#endif

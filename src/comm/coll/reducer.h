// A reduction's operation, predefined or the user's. It is a value, so it outlives a freed handle.
#ifndef FS_COMM_COLL_REDUCER_H
#define FS_COMM_COLL_REDUCER_H

#include "datatype/reduce.h"

// The API layer's way to keep a datatype's handle valid, even if the user frees it meanwhile.
typedef struct {
    void (*retain)(MPI_Datatype handle);
    void (*release)(MPI_Datatype handle);
} fs_type_handle_keeper;

// Tells whoever made an operation when its function will not be called again.
typedef struct {
    unsigned references;
    void (*destructor)(void *state);
    void *state;
} fs_reducer_lifetime;

// Exactly one of the three functions is set.
typedef struct {
    fs_kernel *kernel;
    MPI_User_function *user;
    MPI_User_function_c *user_large;
    MPI_Datatype type_handle;            // for the user's function; opaque here
    const fs_type_handle_keeper *keeper; // NULL unless that handle can be freed
    fs_reducer_lifetime *lifetime;       // from malloc; usually NULL
    bool commutative;
} fs_reducer;

static inline fs_reducer fs_reducer_of(fs_op op, const fs_datatype *basic) {
    return (fs_reducer){.kernel = fs_kernel_for(op, basic->index), .commutative = true};
}

// A reducer is retained for as long as it may be applied.
static inline void fs_reducer_retain(const fs_reducer *reducer) {
    if (FS_UNLIKELY(reducer->keeper)) reducer->keeper->retain(reducer->type_handle);
    if (FS_UNLIKELY(reducer->lifetime)) reducer->lifetime->references++;
}

void fs_reducer_lifetime_release(fs_reducer_lifetime *lifetime);

static inline void fs_reducer_release(const fs_reducer *reducer) {
    if (FS_UNLIKELY(reducer->keeper)) reducer->keeper->release(reducer->type_handle);
    if (FS_UNLIKELY(reducer->lifetime)) fs_reducer_lifetime_release(reducer->lifetime);
}

// inout = in op inout, where `in` is the base of a buffer with the same count and type. A user's
// function runs without the engine lock.
void fs_reducer_apply(const fs_reducer *reducer, uintptr_t in, const fs_buffer *inout);

#endif

#include "mpi/coll/op.h"

#include "mpi/api.h"
#include "mpi/type/datatype.h"

#include <mpi-ext.h>
#include <stdlib.h>

static const fs_type_handle_keeper keeper = {fs_datatype_handle_retain, fs_datatype_handle_release};

// The predefined operation, or 0.
static fs_op predefined(MPI_Op op) {
    uintptr_t index = (uintptr_t)op - FS_FIRST_PREDEFINED_OP;
    return index < FS_OPS && fs_op_name((unsigned)index) ? (fs_op)index : 0;
}

int fs_reducer_from(MPI_Op op, const fs_datatype *type, MPI_Datatype type_handle, fs_reducer *out) {
    fs_op known = predefined(op);
    if (!known) {
        const fs_reducer *user = fs_handle_find(FS_KIND_OP, op);
        if (!user) return fs_handle_invalid(FS_KIND_OP, op);
        *out = *user;
        out->type_handle = type_handle;
        if (!type->predefined) out->keeper = &keeper;
        return MPI_SUCCESS;
    }
    if (known >= FS_OP_REPLACE)
        return fs_error(MPI_ERR_OP, "%s is only for accumulates", fs_op_name(known));
    if (!type->basic)
        return fs_error(MPI_ERR_OP, "%s needs a datatype made of one predefined type",
                        fs_op_name(known));
    fs_reducer reducer = fs_reducer_of(known, type->basic);
    if (!reducer.kernel)
        return fs_error(MPI_ERR_OP, "%s is not defined on %s", fs_op_name(known),
                        fs_datatype_name(type->basic));
    *out = reducer;
    return MPI_SUCCESS;
}

static int create(fs_reducer reducer, MPI_Op *op) {
    if (!reducer.user && !reducer.user_large)
        return fs_error(MPI_ERR_ARG, "the function is a null pointer");
    FS_CHECK_POINTER(op);
    fs_reducer *copy = FS_NEW(fs_reducer);
    *copy = reducer;
    *op = fs_handle_create(FS_KIND_OP, copy);
    return MPI_SUCCESS;
}

static int free_op(MPI_Op *op) {
    FS_CHECK_POINTER(op);
    if (predefined(*op))
        return fs_error(MPI_ERR_OP, "%s cannot be freed", fs_op_name(predefined(*op)));
    fs_reducer *user = fs_handle_find(FS_KIND_OP, *op);
    if (!user) return fs_handle_invalid(FS_KIND_OP, *op);
    fs_handle_destroy(*op);
    fs_reducer_release(user);
    free(user);
    *op = MPI_OP_NULL;
    return MPI_SUCCESS;
}

static int set_destructor(MPI_Op op, void (*destructor)(void *state), void *state) {
    fs_reducer *user = fs_handle_find(FS_KIND_OP, op);
    if (!user) return fs_handle_invalid(FS_KIND_OP, op);
    if (!user->lifetime) {
        user->lifetime = FS_NEW(fs_reducer_lifetime);
        fs_reducer_retain(user);
    }
    user->lifetime->destructor = destructor;
    user->lifetime->state = state;
    return MPI_SUCCESS;
}

static int commutative(MPI_Op op, int *commute) {
    FS_CHECK_POINTER(commute);
    const fs_reducer *user = fs_handle_find(FS_KIND_OP, op);
    if (!user && !predefined(op)) return fs_handle_invalid(FS_KIND_OP, op);
    *commute = user ? user->commutative : predefined(op) < FS_OP_REPLACE;
    return MPI_SUCCESS;
}

static int reduce_local(const void *inbuf, void *inoutbuf, MPI_Count count, MPI_Datatype type,
                        MPI_Op op) {
    if (inbuf == MPI_IN_PLACE || inoutbuf == MPI_IN_PLACE)
        return fs_error(MPI_ERR_BUFFER, "MPI_IN_PLACE is not allowed here");
    if (inbuf == inoutbuf && count > 0)
        return fs_error(MPI_ERR_BUFFER, "the two buffers are the same");
    fs_buffer in, inout;
    fs_reducer reducer = {0};
    FS_TRY(fs_buffer_from(inbuf, count, type, &in));
    FS_TRY(fs_buffer_from(inoutbuf, count, type, &inout));
    FS_TRY(fs_reducer_from(op, inout.type, type, &reducer));
    fs_reducer_retain(&reducer);
    fs_reducer_apply(&reducer, in.base, &inout);
    fs_reducer_release(&reducer);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Op_create);
int PMPI_Op_create(MPI_User_function *user_fn, int commute, MPI_Op *op) {
    return FS_CALL(FS_NO_OWNER, create((fs_reducer){.user = user_fn, .commutative = commute}, op));
}

FS_PROFILED(MPI_Op_create_c);
int PMPI_Op_create_c(MPI_User_function_c *user_fn, int commute, MPI_Op *op) {
    return FS_CALL(FS_NO_OWNER,
                   create((fs_reducer){.user_large = user_fn, .commutative = commute}, op));
}

FS_PROFILED(MPI_Op_free);
int PMPI_Op_free(MPI_Op *op) { return FS_CALL(FS_NO_OWNER, free_op(op)); }

FS_PROFILED(MPIX_Op_set_destructor);
int PMPIX_Op_set_destructor(MPI_Op op, void (*destructor)(void *state), void *state) {
    return FS_CALL(FS_NO_OWNER, set_destructor(op, destructor, state));
}

FS_PROFILED(MPI_Op_commutative);
int PMPI_Op_commutative(MPI_Op op, int *commute) {
    return FS_CALL(FS_NO_OWNER, commutative(op, commute));
}

FS_PROFILED(MPI_Reduce_local);
int PMPI_Reduce_local(const void *inbuf, void *inoutbuf, int count, MPI_Datatype type, MPI_Op op) {
    return FS_CALL(FS_NO_OWNER, reduce_local(inbuf, inoutbuf, count, type, op));
}

FS_PROFILED(MPI_Reduce_local_c);
int PMPI_Reduce_local_c(const void *inbuf, void *inoutbuf, MPI_Count count, MPI_Datatype type,
                        MPI_Op op) {
    return FS_CALL(FS_NO_OWNER, reduce_local(inbuf, inoutbuf, count, type, op));
}

// Generalized requests, whose callbacks see a status and return error codes.
#include "compat/calls.h"

// Lives until the library calls on_free.
typedef struct {
    int (*query)(void *extra_state, int *status);
    int (*free)(void *extra_state);
    int (*cancel)(void *extra_state, int complete);
    void *extra_state;
} callbacks;

static int on_query(void *state, MPI_Status *ours) {
    const callbacks *user = state;
    if (!user->query) return MPI_SUCCESS;
    int copy[FS_MPICH_STATUS_INTS] = {0}, *theirs = fs_dialect.is_standard ? (int *)ours : copy;
    fs_statuses_deliver(ours, 1, theirs);
    int code = user->query(user->extra_state, theirs);
    fs_inward_status(theirs, ours);
    return fs_inward(FS_FAMILY_ERROR, code);
}

static int on_free(void *state) {
    callbacks user = *(callbacks *)state;
    free(state);
    return user.free ? fs_inward(FS_FAMILY_ERROR, user.free(user.extra_state)) : MPI_SUCCESS;
}

static int on_cancel(void *state, int complete) {
    const callbacks *user = state;
    if (!user->cancel) return MPI_SUCCESS;
    return fs_inward(FS_FAMILY_ERROR, user->cancel(user->extra_state, complete));
}

FS_COMPAT(Grequest_start, fs_callback *query_fn, fs_callback *free_fn, fs_callback *cancel_fn,
          void *extra_state, int *request) {
    callbacks *user = FS_NEW(callbacks);
    *user = (callbacks){(void *)query_fn, (void *)free_fn, (void *)cancel_fn, extra_state};
    MPI_Request ours = NULL;
    int code = FS_NEXT.Grequest_start(on_query, on_free, on_cancel, user, request ? &ours : NULL);
    if (request && ours)
        *request = fs_outward_handle(FS_FAMILY_REQUEST, ours);
    else
        free(user);
    return fs_outward(FS_FAMILY_ERROR, code);
}

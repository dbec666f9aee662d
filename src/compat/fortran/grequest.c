// Generalized requests whose callbacks are subroutines.
#include "compat/fortran/fortran.h"

// Lives until on_free.
typedef struct {
    void (*query)(MPI_Aint *extra_state, int *status, int *ierror);
    void (*free)(MPI_Aint *extra_state, int *ierror);
    void (*cancel)(MPI_Aint *extra_state, int *complete, int *ierror);
    MPI_Aint *extra_state; // the caller's own variable: programs expect callbacks to change it
} subroutines;

static int on_query(subroutines *user, int *status) {
    int ierror = MPI_SUCCESS;
    user->query(user->extra_state, status, &ierror);
    return ierror;
}

static int on_free(subroutines *user) {
    int ierror = MPI_SUCCESS;
    user->free(user->extra_state, &ierror);
    free(user);
    return ierror;
}

static int on_cancel(subroutines *user, int complete) {
    int ierror = MPI_SUCCESS;
    user->cancel(user->extra_state, &complete, &ierror);
    return ierror;
}

FS_FORTRAN_AND_F08(grequest_start, fs_callback *query_fn, fs_callback *free_fn,
                   fs_callback *cancel_fn, MPI_Aint *extra_state, int *request, int *ierror) {
    subroutines *user = FS_NEW(subroutines);
    *user = (subroutines){(void *)query_fn, (void *)free_fn, (void *)cancel_fn, extra_state};
    int code = FS_C(Grequest_start)((fs_callback *)on_query, (fs_callback *)on_free,
                                    (fs_callback *)on_cancel, user, request);
    if (code != MPI_SUCCESS) free(user);
    fs_fortran_return(ierror, code);
}

/* Farside's extensions to MPI. Their names start with MPIX_. */
#ifndef FARSIDE_MPI_EXT_H
#define FARSIDE_MPI_EXT_H

#include <mpi.h>

/* Defined so that portable programs can test for this library. */
#define MPIX_FARSIDE 1

#ifdef __cplusplus
extern "C" {
#endif

#define FARSIDE_EXTENSION(name, parameters)                                                        \
    int MPIX_##name parameters;                                                                    \
    int PMPIX_##name parameters

/* Notified access. Each rank has this many counters in each window, which start at 0. */
#define MPIX_WIN_NOTIFY_COUNTERS 32

/* As MPI_Put, MPI_Get and MPI_Accumulate, and once the operation has taken effect at the target,
 * its `counter` rises by one. That needs no flush; reusing the origin's buffer still does. */
FARSIDE_EXTENSION(Put_notify,
                  (const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                   int target_rank, MPI_Aint target_disp, int target_count,
                   MPI_Datatype target_datatype, int counter, MPI_Win win));
FARSIDE_EXTENSION(Get_notify, (void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                               int target_rank, MPI_Aint target_disp, int target_count,
                               MPI_Datatype target_datatype, int counter, MPI_Win win));
FARSIDE_EXTENSION(Accumulate_notify,
                  (const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                   int target_rank, MPI_Aint target_disp, int target_count,
                   MPI_Datatype target_datatype, MPI_Op op, int counter, MPI_Win win));

/* Take `count` from one of this rank's counters: when it has that many, or if it has. */
FARSIDE_EXTENSION(Win_notify_wait, (int counter, int count, MPI_Win win));
FARSIDE_EXTENSION(Win_notify_test, (int counter, int count, MPI_Win win, int *flag));

/* This rank's later operations on `rank` take effect after its earlier ones. */
FARSIDE_EXTENSION(Win_order, (int rank, MPI_Win win));

/* As MPI_Fetch_and_op and MPI_Compare_and_swap, in a passive epoch, with a request that completes
 * when the result is in. */
FARSIDE_EXTENSION(Rfetch_and_op, (const void *origin_addr, void *result_addr, MPI_Datatype datatype,
                                  int target_rank, MPI_Aint target_disp, MPI_Op op, MPI_Win win,
                                  MPI_Request *request));
FARSIDE_EXTENSION(Rcompare_and_swap, (const void *origin_addr, const void *compare_addr,
                                      void *result_addr, MPI_Datatype datatype, int target_rank,
                                      MPI_Aint target_disp, MPI_Win win, MPI_Request *request));

/* Checkpoints. Both are collective over the window, and fail on every rank or on none. Saving
 * replaces the file at `path` whole or not at all. Loading refuses a damaged or mismatched file
 * before it changes the window. */
FARSIDE_EXTENSION(Win_save, (MPI_Win win, const char *path));
FARSIDE_EXTENSION(Win_load, (MPI_Win win, const char *path));

/* ---- For those who write language bindings. These exist only in C. An `object` is the integer
 * form of a handle, such as MPI_Comm_toint gives. */
#define FARSIDE_FOR_BINDINGS FARSIDE_EXTENSION

/* Has `destructor` called with the key's extra state once the key is freed and no attribute uses
 * it. The other two call it with `state`, once nothing will call the object's function again. */
FARSIDE_FOR_BINDINGS(Keyval_set_destructor, (int keyval, void (*destructor)(void *extra_state)));
FARSIDE_FOR_BINDINGS(Op_set_destructor, (MPI_Op op, void (*destructor)(void *state), void *state));
FARSIDE_FOR_BINDINGS(Errhandler_set_destructor,
                     (MPI_Errhandler errhandler, void (*destructor)(void *state), void *state));

/* Fortran's attributes are integers, of which C gets the address. The first call says that a key's
 * callbacks take and give integers. The second says that an attribute which was just set is one.
 * The third reads an attribute as one. */
FARSIDE_FOR_BINDINGS(Keyval_set_fortran, (int keyval));
FARSIDE_FOR_BINDINGS(Attr_set_fortran, (int object, int keyval));
FARSIDE_FOR_BINDINGS(Attr_get_fortran, (int object, int keyval, MPI_Aint *value));

/* Has `observer` told before each start of a request, whenever its completion is reported, and when
 * it is destroyed. That may happen on any thread, and the observer must not call MPI. */
enum { MPIX_REQUEST_STARTING, MPIX_REQUEST_COMPLETED, MPIX_REQUEST_DESTROYED };
FARSIDE_FOR_BINDINGS(Request_set_observer,
                     (MPI_Request request, void (*observer)(void *state, int event), void *state));

/* Raises an error on the object's handler, as if the MPI function `call` had found `cause`, and
 * returns its class. */
FARSIDE_FOR_BINDINGS(Raise_error,
                     (int object, int error_class, const char *call, const char *cause));

#undef FARSIDE_FOR_BINDINGS
#undef FARSIDE_EXTENSION

#ifdef __cplusplus
}
#endif

#endif

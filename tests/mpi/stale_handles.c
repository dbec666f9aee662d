// A copy of a freed handle is refused, also as a Fortran integer, and reaches no newer object.
// ranks: 1
#include "usage.h"

#include <pthread.h>
#include <stdatomic.h>

#if defined MPICH_VERSION && !defined MPI_ERR_ERRHANDLER
#define MPI_ERR_ERRHANDLER 80 // as in later versions
#endif

enum { NEWER = 200 }; // enough to reuse every slot of a first table, and then to outgrow it

// Frees an object, and tries its handle beside ever more new ones. `make`, `use` and `release` are
// calls on `handle`.
#define CHECK_STALE(Handle, make, use, release, expected)                                          \
    do {                                                                                           \
        Handle handle, stale, newer[NEWER];                                                        \
        test_context = #Handle;                                                                    \
        CHECK_EQUAL(make, MPI_SUCCESS);                                                            \
        stale = handle;                                                                            \
        CHECK_EQUAL(release, MPI_SUCCESS);                                                         \
        for (int i = 0; i < NEWER; i++) {                                                          \
            CHECK_EQUAL(make, MPI_SUCCESS);                                                        \
            newer[i] = handle;                                                                     \
            handle = stale;                                                                        \
            CHECK_EQUAL(use, expected);                                                            \
            CHECK_EQUAL(release, expected);                                                        \
        }                                                                                          \
        for (int i = 0; i < NEWER; i++) {                                                          \
            handle = newer[i];                                                                     \
            CHECK_EQUAL(release, MPI_SUCCESS);                                                     \
        }                                                                                          \
    } while (0)

// The same handle, after a trip through Fortran.
#define VIA_FORTRAN(Object) MPI_##Object##_f2c(MPI_##Object##_c2f(handle))

static int number;

static void ignore_error(MPI_Comm *comm, int *code, ...) { (void)comm, (void)code; }

static void keep(void *in, void *inout, int *count, MPI_Datatype *type) {
    (void)in, (void)inout, (void)count, (void)type;
}

static int make_message(MPI_Message *message) {
    MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF);
    return MPI_Mprobe(0, 0, MPI_COMM_SELF, message, MPI_STATUS_IGNORE);
}

static int use_errhandler(MPI_Errhandler handler) {
    return MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
}

static void every_kind(void) {
    MPI_Comm self = MPI_COMM_SELF;
    void *base;
    CHECK_STALE(MPI_Comm, MPI_Comm_dup(self, &handle), MPI_Comm_size(VIA_FORTRAN(Comm), &number),
                MPI_Comm_free(&handle), MPI_ERR_COMM);
    CHECK_STALE(MPI_Datatype, MPI_Type_dup(MPI_INT, &handle),
                MPI_Type_size(VIA_FORTRAN(Type), &number), MPI_Type_free(&handle), MPI_ERR_TYPE);
    CHECK_STALE(MPI_Errhandler, MPI_Comm_create_errhandler(ignore_error, &handle),
                use_errhandler(VIA_FORTRAN(Errhandler)), MPI_Errhandler_free(&handle),
                MPI_ERR_ERRHANDLER);
    CHECK_STALE(MPI_File, MPI_File_open(self, "/dev/null", MPI_MODE_RDONLY, MPI_INFO_NULL, &handle),
                MPI_File_get_amode(VIA_FORTRAN(File), &number), MPI_File_close(&handle),
                MPI_ERR_FILE);
    CHECK_STALE(MPI_Group, MPI_Comm_group(self, &handle),
                MPI_Group_size(VIA_FORTRAN(Group), &number), MPI_Group_free(&handle),
                MPI_ERR_GROUP);
    CHECK_STALE(MPI_Info, MPI_Info_create(&handle), MPI_Info_get_nkeys(VIA_FORTRAN(Info), &number),
                MPI_Info_free(&handle), MPI_ERR_INFO);
    CHECK_STALE(int, MPI_Comm_create_keyval(NULL, NULL, &handle, NULL),
                MPI_Comm_set_attr(self, handle, NULL), MPI_Comm_free_keyval(&handle),
                MPI_ERR_KEYVAL);
    CHECK_STALE(
        MPI_Message, make_message(&handle),
        MPI_Mrecv(NULL, 0, MPI_INT, &(MPI_Message){VIA_FORTRAN(Message)}, MPI_STATUS_IGNORE),
        MPI_Mrecv(NULL, 0, MPI_INT, &handle, MPI_STATUS_IGNORE), MPI_ERR_REQUEST);
    CHECK_STALE(MPI_Op, MPI_Op_create(keep, true, &handle),
                MPI_Op_commutative(VIA_FORTRAN(Op), &number), MPI_Op_free(&handle), MPI_ERR_OP);
    CHECK_STALE(MPI_Request, MPI_Irecv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, self, &handle),
                MPI_Request_get_status(VIA_FORTRAN(Request), &number, MPI_STATUS_IGNORE),
                MPI_Wait(&handle, MPI_STATUS_IGNORE), MPI_ERR_REQUEST);
    CHECK_STALE(MPI_Session, MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &handle),
                MPI_Session_get_num_psets(VIA_FORTRAN(Session), MPI_INFO_NULL, &number),
                MPI_Session_finalize(&handle), MPI_ERR_SESSION);
    CHECK_STALE(MPI_Win, MPI_Win_allocate(8, 1, MPI_INFO_NULL, self, &base, &handle),
                MPI_Win_fence(0, VIA_FORTRAN(Win)), MPI_Win_free(&handle), MPI_ERR_WIN);
}

static void tool_handles(void) {
    char value[4096];
    MPI_T_pvar_session session;
    MPI_T_cvar_handle control;
    MPI_T_init_thread(MPI_THREAD_SINGLE, &number);
    MPI_T_pvar_session_create(&session);
    CHECK_STALE(MPI_T_cvar_handle, MPI_T_cvar_handle_alloc(0, NULL, &handle, &number),
                MPI_T_cvar_read(handle, value), MPI_T_cvar_handle_free(&handle),
                MPI_T_ERR_INVALID_HANDLE);
    CHECK_STALE(MPI_T_pvar_handle, MPI_T_pvar_handle_alloc(session, 0, NULL, &handle, &number),
                MPI_T_pvar_read(session, handle, value), MPI_T_pvar_handle_free(session, &handle),
                MPI_T_ERR_INVALID_HANDLE);
    CHECK_STALE(MPI_T_pvar_session, MPI_T_pvar_session_create(&handle),
                MPI_T_pvar_reset(handle, MPI_T_PVAR_ALL_HANDLES), MPI_T_pvar_session_free(&handle),
                MPI_T_ERR_INVALID_SESSION);

    MPI_T_cvar_handle_alloc(0, NULL, &control, &number);
    MPI_T_finalize();
    MPI_T_init_thread(MPI_THREAD_SINGLE, &number);
    CHECK_EQUAL(MPI_T_cvar_read(control, value), MPI_T_ERR_INVALID_HANDLE);
    CHECK_EQUAL(MPI_T_pvar_session_free(&session), MPI_T_ERR_INVALID_SESSION);
    MPI_T_finalize();
}

// The first put opens the fast paths, which look the window up by themselves.
static void no_fast_path_reaches_a_newer_window(void) {
    long *base, seven = 7, old = 0;
    MPI_Win win, stale;
    MPI_Request request;
    MPI_Win_allocate(sizeof *base, 1, MPI_INFO_NULL, MPI_COMM_SELF, &base, &win);
    stale = win;
    for (int i = 0; i < NEWER; i++) {
        MPI_Win_free(&win);
        MPI_Win_allocate(sizeof *base, 1, MPI_INFO_NULL, MPI_COMM_SELF, &base, &win);
        MPI_Win_lock_all(0, win);
        MPI_Put(&(long){1}, 1, MPI_LONG, 0, 0, 1, MPI_LONG, win);
        CHECK_ERROR(MPI_Put(&seven, 1, MPI_LONG, 0, 0, 1, MPI_LONG, stale), MPI_ERR_WIN);
        CHECK_ERROR(MPI_Get(&old, 1, MPI_LONG, 0, 0, 1, MPI_LONG, stale), MPI_ERR_WIN);
        CHECK_ERROR(MPI_Rput(&seven, 1, MPI_LONG, 0, 0, 1, MPI_LONG, stale, &request), MPI_ERR_WIN);
        CHECK_ERROR(MPI_Fetch_and_op(&seven, &old, MPI_LONG, 0, 0, MPI_SUM, stale), MPI_ERR_WIN);
        CHECK_ERROR(MPI_Compare_and_swap(&seven, base, &old, MPI_LONG, 0, 0, stale), MPI_ERR_WIN);
        CHECK_ERROR(MPI_Win_flush(0, stale), MPI_ERR_WIN);
        MPI_Win_unlock_all(win);
        CHECK(*base == 1 && old == 0);
    }
    MPI_Win_free(&win);
}

// Each handle that a query gave is freed by itself.
static void handles_that_share_an_object(void) {
    MPI_Group first, second;
    MPI_Datatype inner, outer, given;
    MPI_Comm_group(MPI_COMM_SELF, &first);
    MPI_Comm_group(MPI_COMM_SELF, &second);
    MPI_Group_free(&first);
    CHECK_ERROR(MPI_Group_free(&second), MPI_SUCCESS);
    MPI_Type_contiguous(2, MPI_INT, &inner);
    MPI_Type_dup(inner, &outer);
    MPI_Type_get_contents(outer, 0, 0, 1, NULL, NULL, &given);
    MPI_Type_free(&inner);
    MPI_Type_free(&outer);
    CHECK_ERROR(MPI_Type_free(&given), MPI_SUCCESS);
}

static void objects_that_outlive_their_handles(void) {
    MPI_Errhandler handler, copy;
    MPI_Comm_create_errhandler(ignore_error, &handler);
    use_errhandler(copy = handler);
    MPI_Errhandler_free(&handler);
    CHECK_ERROR(use_errhandler(copy), MPI_ERR_ERRHANDLER);
    MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
    CHECK_ERROR(use_errhandler(handler), MPI_SUCCESS);
    CHECK_ERROR(MPI_Errhandler_free(&handler), MPI_SUCCESS);

    MPI_Request request, unfinished;
    MPI_Grequest_start(NULL, NULL, NULL, NULL, &request);
    unfinished = request;
    MPI_Request_free(&request);
    CHECK_ERROR(MPI_Test(&unfinished, &number, MPI_STATUS_IGNORE), MPI_ERR_REQUEST);
    CHECK_ERROR(MPI_Request_free(&unfinished), MPI_ERR_REQUEST);
    CHECK_ERROR(MPI_Grequest_complete(unfinished), MPI_SUCCESS);
    CHECK_ERROR(MPI_Grequest_complete(unfinished), MPI_ERR_REQUEST);
}

// The MPICH interface has a record of its own for each key.
static void freed_keys_leave_nothing(void) {
    long before_kib = heap_kib();
    for (int i = 0, key; i < 20000; i++) {
        MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL);
        MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
        MPI_Comm_free_keyval(&(int){key});
        CHECK_ERROR(MPI_Comm_delete_attr(MPI_COMM_SELF, key), MPI_SUCCESS);
    }
    CHECK(heap_kib() < before_kib + 64);
}

static atomic_bool has_grown;

static void *put_until_grown(void *window) {
    MPI_Win win = *(MPI_Win *)window;
    do CHECK_ERROR(MPI_Put(&(long){1}, 1, MPI_LONG, 0, 0, 1, MPI_LONG, win), MPI_SUCCESS);
    while (!has_grown);
    return NULL;
}

static void a_table_grows_under_its_readers(void) {
    enum { WINDOWS = 10 * NEWER };
    static MPI_Win windows[WINDOWS];
    pthread_t reader;
    void *base;
    MPI_Win_allocate(sizeof(long), 1, MPI_INFO_NULL, MPI_COMM_SELF, &base, &windows[0]);
    MPI_Win_lock_all(0, windows[0]);
    pthread_create(&reader, NULL, put_until_grown, &windows[0]);
    for (size_t i = 1; i < WINDOWS; i++)
        MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_SELF, &windows[i]);
    has_grown = true;
    pthread_join(reader, NULL);
    MPI_Win_unlock_all(windows[0]);
    for (size_t i = 0; i < WINDOWS; i++) MPI_Win_free(&windows[i]);
}

int main(void) {
    test_start_threads(MPI_THREAD_MULTIPLE);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    every_kind();
    tool_handles();
    test_context = "";
    no_fast_path_reaches_a_newer_window();
    handles_that_share_an_object();
    objects_that_outlive_their_handles();
    freed_keys_leave_nothing();
    a_table_grows_under_its_readers();
    return test_finish();
}

// A rank serves its peers while it is inside any function of the user's. The target stays in each
// callback until the origin's accumulate has arrived, so a callback that blocks service hangs.
// routes: all
#include "windows.h"

#include <mpi-ext.h>
#include <pthread.h>

#define UNUSED __attribute__((unused))

enum { ORIGIN, TARGET };
enum { INSIDE_TAG = 1, POSTED_TAG, FLAGS = 32 };

static window flags;
static size_t flags_used; // the two ranks count alike

// ---- The two sides of one callback

static void stay_until_released(void) {
    CHECK(rank == TARGET && flags_used < FLAGS);
    MPI_Send(NULL, 0, MPI_BYTE, ORIGIN, INSIDE_TAG, MPI_COMM_WORLD);
    sleep_until_set(flags.base + sizeof(int64_t) * flags_used++);
}

static void release_target(void) {
    MPI_Recv(NULL, 0, MPI_BYTE, TARGET, INSIDE_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK_EQUAL(fetch_and_flush(&flags, TARGET, sizeof(int64_t) * flags_used++, MPI_SUM, 1), 0);
}

// The target runs `calls`, which must call back this many times.
static void run_on_target(const char *name, void (*calls)(void), size_t callbacks) {
    test_context = name;
    size_t expected = flags_used + callbacks;
    if (rank == TARGET) calls();
    while (rank == ORIGIN && flags_used < expected) release_target();
    CHECK_EQUAL(flags_used, expected);
}

// ---- Reductions

static MPI_Op staying_sum;

static void add_and_stay(void *in, void *inout, int *count, MPI_Datatype *type) {
    int size;
    MPI_Type_size(*type, &size);
    CHECK(*count == 1 && size == sizeof(int));
    *(int *)inout += *(int *)in;
    stay_until_released();
}

static void add_and_stay_large(void *in, void *inout, MPI_Count *count, MPI_Datatype *type) {
    add_and_stay(in, inout, &(int){(int)*count}, type);
}

static void reduce_locally(void) {
    int sum = 1;
    MPI_Op large;
    MPI_Op_create_c(add_and_stay_large, true, &large);
    MPI_Reduce_local(&(int){2}, &sum, 1, MPI_INT, staying_sum);
    MPI_Reduce_local(&(int){4}, &sum, 1, MPI_INT, large);
    CHECK_EQUAL(sum, 7);
    MPI_Op_free(&large);
}

// The origin starts its part after the target, so that the target's operation runs when the request
// is completed. The pause lets the target's wait go on for long enough to take over from the agent.
static void let_target_start_first(void) {
    if (rank == TARGET) return;
    MPI_Recv(NULL, 0, MPI_BYTE, TARGET, POSTED_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    usleep(10000);
}

static void announce_start(void) {
    if (rank == TARGET) MPI_Send(NULL, 0, MPI_BYTE, ORIGIN, POSTED_TAG, MPI_COMM_WORLD);
}

typedef enum { BLOCKING, WAITED_FOR, TESTED, PERSISTENT, STYLES } reduction_style;

// A request's datatype is freed before its operation runs.
static void reduce_to_target(reduction_style style, MPI_Op op, MPI_Comm comm) {
    int mine = rank + 1, sum = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Datatype type;
    MPI_Type_dup(MPI_INT, &type);
    MPI_Type_commit(&type);
    if (style == PERSISTENT)
        MPI_Reduce_init(&mine, &sum, 1, type, op, TARGET, comm, MPI_INFO_NULL, &request);
    if (style != BLOCKING) let_target_start_first();
    switch (style) {
    case BLOCKING: MPI_Reduce(&mine, &sum, 1, type, op, TARGET, comm); break;
    case PERSISTENT: MPI_Start(&request); break;
    default: MPI_Ireduce(&mine, &sum, 1, type, op, TARGET, comm, &request);
    }
    MPI_Datatype freed = type;
    MPI_Type_free(&type);
    if (style != BLOCKING) announce_start();
    for (int done = false; style == TESTED && !done;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (style == PERSISTENT) MPI_Request_free(&request);
    if (rank == TARGET) CHECK_EQUAL(sum, 3);

    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Type_size(freed, &(int){0}), MPI_ERR_TYPE);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}

static void test_collectives(void) {
    static const char *const names[STYLES] = {"MPI_Reduce", "MPI_Ireduce and MPI_Wait",
                                              "MPI_Ireduce and MPI_Test", "MPI_Reduce_init"};
    for (reduction_style style = 0; style < STYLES; style++) {
        test_context = names[style];
        reduce_to_target(style, staying_sum, MPI_COMM_WORLD);
        if (rank == ORIGIN) release_target();
    }
}

// ---- A second reduction, which must complete while the operation of the first is running

static MPI_Comm second_comm;

static void *reduce_again(void *unused) {
    reduce_to_target(WAITED_FOR, staying_sum, second_comm);
    return unused;
}

static void add_and_reduce_again(void *in, void *inout, int *count, MPI_Datatype *type) {
    reduce_again(NULL);
    add_and_stay(in, inout, count, type);
}

static void add_and_reduce_on_thread(void *in, void *inout, int *count, MPI_Datatype *type) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, reduce_again, NULL) == 0);
    pthread_join(thread, NULL);
    add_and_stay(in, inout, count, type);
}

static void test_second_reduction(const char *name, MPI_User_function *first_function) {
    MPI_Op first;
    test_context = name;
    MPI_Op_create(first_function, true, &first);
    MPI_Comm_dup(MPI_COMM_WORLD, &second_comm);
    reduce_to_target(WAITED_FOR, first, MPI_COMM_WORLD);
    if (rank == ORIGIN) {
        reduce_again(NULL);
        release_target();
        release_target();
    }
    MPI_Comm_free(&second_comm);
    MPI_Op_free(&first);
}

// ---- Attributes

static int stay_and_succeed(void) {
    stay_until_released();
    return MPI_SUCCESS;
}

static int copy_from_comm(UNUSED MPI_Comm comm, UNUSED int key, UNUSED void *state,
                          UNUSED void *value, UNUSED void *copy, int *keep) {
    *keep = false;
    return stay_and_succeed();
}

static int copy_from_type(UNUSED MPI_Datatype type, UNUSED int key, UNUSED void *state,
                          UNUSED void *value, UNUSED void *copy, int *keep) {
    *keep = false;
    return stay_and_succeed();
}

static int delete_from_comm(UNUSED MPI_Comm comm, UNUSED int key, UNUSED void *value,
                            UNUSED void *state) {
    return stay_and_succeed();
}

static int delete_from_type(UNUSED MPI_Datatype type, UNUSED int key, UNUSED void *value,
                            UNUSED void *state) {
    return stay_and_succeed();
}

static int delete_from_win(UNUSED MPI_Win win, UNUSED int key, UNUSED void *value,
                           UNUSED void *state) {
    return stay_and_succeed();
}

static void destroy_key(UNUSED void *state) { stay_until_released(); }

static void use_comm_attribute(void) {
    int key;
    MPI_Comm copy;
    MPI_Comm_create_keyval(copy_from_comm, delete_from_comm, &key, NULL);
    MPIX_Keyval_set_destructor(key, destroy_key);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_dup(MPI_COMM_SELF, &copy);          // copies
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL); // deletes
    MPI_Comm_delete_attr(MPI_COMM_SELF, key);    // deletes
    MPI_Comm_free_keyval(&key);                  // destroys
    MPI_Comm_free(&copy);
}

static void use_type_attribute(void) {
    int key;
    MPI_Datatype type, copy;
    MPI_Type_create_keyval(copy_from_type, delete_from_type, &key, NULL);
    MPI_Type_dup(MPI_INT, &type);
    MPI_Type_set_attr(type, key, NULL);
    MPI_Type_dup(type, &copy); // copies
    MPI_Type_free(&type);      // deletes
    MPI_Type_free(&copy);
    MPI_Type_free_keyval(&key);
}

static void use_win_attribute(void) {
    int key;
    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, delete_from_win, &key, NULL);
    MPI_Win_set_attr(flags.win, key, NULL);
    MPI_Win_delete_attr(flags.win, key);
    MPI_Win_free_keyval(&key);
}

// ---- Generalised requests and error handlers

static int query_request(UNUSED void *state, UNUSED MPI_Status *status) {
    return stay_and_succeed();
}

static int free_request(UNUSED void *state) { return stay_and_succeed(); }

static int cancel_request(UNUSED void *state, UNUSED int is_complete) { return stay_and_succeed(); }

static void use_generalised_request(void) {
    MPI_Request request;
    MPI_Grequest_start(query_request, free_request, cancel_request, NULL, &request);
    MPI_Cancel(&request);
    MPI_Grequest_complete(request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void handle_error(UNUSED MPI_Comm *comm, UNUSED int *code, ...) { stay_until_released(); }

static void fail_a_call(void) { CHECK_ERROR(MPI_Comm_size(MPI_COMM_SELF, NULL), MPI_ERR_ARG); }

static void fail_in_operation(UNUSED void *in, UNUSED void *inout, UNUSED int *count,
                              UNUSED MPI_Datatype *type) {
    fail_a_call();
}

static void use_error_handler(void) {
    MPI_Errhandler handler;
    MPI_Op failing;
    MPI_Comm_create_errhandler(handle_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Op_create(fail_in_operation, true, &failing);
    fail_a_call();
    MPI_Comm_call_errhandler(MPI_COMM_SELF, MPI_ERR_OTHER);
    MPI_Reduce_local(&(int){0}, &(int){0}, 1, MPI_INT, failing);
    MPI_Op_free(&failing);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
    MPI_Errhandler_free(&handler);
}

static void test_flavor(flavor kind) {
    flags = window_open(kind, FLAGS * sizeof(int64_t));
    flags_used = 0;
    MPI_Win_lock_all(0, flags.win);
    run_on_target("MPI_Reduce_local", reduce_locally, 2);
    test_collectives();
    test_second_reduction("a wait inside an operation", add_and_reduce_again);
    test_second_reduction("a thread's wait during an operation", add_and_reduce_on_thread);
    run_on_target("a communicator's attribute", use_comm_attribute, 4);
    run_on_target("a datatype's attribute", use_type_attribute, 2);
    run_on_target("a window's attribute", use_win_attribute, 1);
    run_on_target("a generalised request", use_generalised_request, 3);
    run_on_target("an error handler", use_error_handler, 3);
    MPI_Win_unlock_all(flags.win);
    window_close(&flags);
}

int main(void) {
    test_start_threads(MPI_THREAD_MULTIPLE);
    CHECK_EQUAL(ranks, 2);
    MPI_Op_create(add_and_stay, true, &staying_sum);
    test_flavor(ON_MALLOC);
    test_flavor(DYNAMIC);
    MPI_Op_free(&staying_sum);
    return test_finish();
}

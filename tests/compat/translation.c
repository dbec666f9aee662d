// Built against MPICH's mpi.h: what the layer has to translate, beyond what the tests of tests/mpi
// reach. It needs 2 ranks.
#include "../mpi/check.h"

// More than fit in the layer's room on the stack.
enum { MANY = 100 };

static void statuses_and_requests(void) {
    MPI_Request requests[MANY + 1];
    MPI_Status statuses[MANY + 1];
    int got[MANY], count, index;
    for (int i = 0; i < MANY; i++) {
        MPI_Irecv(&got[i], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &requests[i]);
        statuses[i].MPI_ERROR = MPI_ERR_DIMS;
    }
    MPI_Irecv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &requests[MANY]);
    for (int i = 0; i < MANY; i++) MPI_Send(&i, 1, MPI_INT, right, i, MPI_COMM_WORLD);
    MPI_Waitall(MANY + 1, requests, statuses);
    for (int i = 0; i < MANY; i++) {
        MPI_Get_count(&statuses[i], MPI_BYTE, &count);
        CHECK(got[i] == i && count == sizeof(int) && requests[i] == MPI_REQUEST_NULL);
        CHECK(statuses[i].MPI_SOURCE == left && statuses[i].MPI_TAG == i);
        CHECK_EQUAL(statuses[i].MPI_ERROR, MPI_ERR_DIMS);
    }
    CHECK(statuses[MANY].MPI_SOURCE == MPI_PROC_NULL && statuses[MANY].MPI_TAG == MPI_ANY_TAG);
    MPI_Waitany(MANY, requests, &index, statuses);
    CHECK(index == MPI_UNDEFINED && statuses[0].MPI_SOURCE == MPI_ANY_SOURCE);

    MPI_Count large = (MPI_Count)5 << 32, read_back;
    int cancelled;
    MPI_Status_set_cancelled(statuses, true);
    MPI_Status_set_elements_x(statuses, MPI_BYTE, large);
    MPI_Get_elements_x(statuses, MPI_BYTE, &read_back);
    MPI_Test_cancelled(statuses, &cancelled);
    CHECK(read_back == large && cancelled);
}

static void matched_probe(void) {
    MPI_Message message;
    MPI_Status status;
    MPI_Mprobe(MPI_PROC_NULL, 0, MPI_COMM_WORLD, &message, &status);
    CHECK(message == MPI_MESSAGE_NO_PROC);
    MPI_Mrecv(NULL, 0, MPI_INT, &message, &status);
    CHECK(message == MPI_MESSAGE_NULL && status.MPI_SOURCE == MPI_PROC_NULL);
}

// MPICH's count is wider than the standard ABI's.
static void partitions(void) {
    MPI_Request request;
    MPI_Count one_as_an_int = 1 - ((MPI_Count)1 << 32);
    CHECK_ERROR(MPI_Psend_init(&rank, 1, one_as_an_int, MPI_INT, right, 0, MPI_COMM_WORLD,
                               MPI_INFO_NULL, &request),
                MPI_ERR_COUNT);
}

static int query(void *calls, MPI_Status *status) {
    ++*(int *)calls;
    status->MPI_SOURCE = MPI_PROC_NULL;
    status->MPI_TAG = 7;
    MPI_Status_set_cancelled(status, false);
    return MPI_Status_set_elements(status, MPI_DOUBLE, 3);
}

static int fail_to_free(void *calls) {
    ++*(int *)calls;
    return MPI_ERR_TRUNCATE;
}

static void generalized_request(void) {
    MPI_Request request;
    MPI_Status status;
    int calls = 0, count;
    MPI_Grequest_start(query, fail_to_free, NULL, &calls, &request);
    MPI_Grequest_complete(request);
    CHECK_ERROR(MPI_Wait(&request, &status), MPI_ERR_TRUNCATE);
    MPI_Get_count(&status, MPI_DOUBLE, &count);
    CHECK(calls == 2 && count == 3 && status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == 7);
}

static MPI_Comm blamed;
static int raised;

static void record(MPI_Comm *comm, int *code, ...) {
    blamed = *comm;
    raised = *code;
}

static void errors(void) {
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(record, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Errhandler_free(&handler);
    CHECK(handler == MPI_ERRHANDLER_NULL);

    // The library's own MPI_ROOT and MPI_ANY_TAG mean nothing here.
    CHECK_EQUAL(MPI_Bcast(&rank, 1, MPI_INT, -4, MPI_COMM_WORLD), MPI_ERR_ROOT);
    CHECK(blamed == MPI_COMM_WORLD && raised == MPI_ERR_ROOT);
    CHECK_ERROR(MPI_Probe(0, -2, MPI_COMM_WORLD, MPI_STATUS_IGNORE), MPI_ERR_TAG);
    CHECK_ERROR(MPI_Put(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_WIN_NULL), MPI_ERR_WIN);
    CHECK_ERROR(MPI_Comm_dup(MPI_COMM_WORLD, NULL), MPI_ERR_ARG);

    int pair[2] = {0}, own_class, own_code, *last, found;
    MPI_Request request;
    MPI_Status status;
    MPI_Irecv(pair, 1, MPI_INT, left, 0, MPI_COMM_WORLD, &request);
    MPI_Send((int[2]){0}, 2, MPI_INT, right, 0, MPI_COMM_WORLD);
    CHECK_EQUAL(MPI_Waitall(1, &request, &status), MPI_ERR_IN_STATUS);
    CHECK_ERROR(status.MPI_ERROR, MPI_ERR_TRUNCATE);

    MPI_Add_error_class(&own_class);
    MPI_Add_error_code(own_class, &own_code);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, &last, &found);
    CHECK(own_class > MPI_ERR_LASTCODE && found && *last == own_code);
    MPI_Comm_call_errhandler(MPI_COMM_WORLD, own_code);
    CHECK(raised == own_code && test_class_of(own_code) == own_class);
}

static void datatype_contents(void) {
    enum { INTEGERS = 12 };
    const int given[INTEGERS] = {2,
                                 1,
                                 2,
                                 8,
                                 8,
                                 MPI_DISTRIBUTE_BLOCK,
                                 MPI_DISTRIBUTE_CYCLIC,
                                 MPI_DISTRIBUTE_DFLT_DARG,
                                 3,
                                 2,
                                 1,
                                 MPI_ORDER_FORTRAN};
    int got[INTEGERS], counts[3], combiner;
    MPI_Datatype array, element;
    MPI_Type_create_darray(2, 1, 2, &given[3], &given[5], &given[7], &given[9], given[11],
                           MPI_DOUBLE_INT, &array);
    MPI_Type_get_envelope(array, &counts[0], &counts[1], &counts[2], &combiner);
    MPI_Type_get_contents(array, INTEGERS, 0, 1, got, NULL, &element);
    CHECK(combiner == MPI_COMBINER_DARRAY && element == MPI_DOUBLE_INT);
    CHECK(memcmp(got, given, sizeof given) == 0);
    MPI_Type_free(&array);
    CHECK(array == MPI_DATATYPE_NULL);

#ifdef MPICH
    // The standard ABI has no way to say a block of 19: that is its MPI_DISTRIBUTE_DFLT_DARG.
    CHECK_ERROR(MPI_Type_create_darray(2, 1, 1, (int[]){64}, &given[6], (int[]){19}, &given[9],
                                       MPI_ORDER_C, MPI_INT, &array),
                MPI_ERR_ARG);
    MPI_Aint upper;
    MPI_Type_hvector(3, 1, 16, MPI_INT, &array);
    MPI_Type_ub(array, &upper);
    CHECK_EQUAL(upper, 2 * 16 + sizeof(int));
    MPI_Type_free(&array);
#endif
}

static void window_attributes(void) {
    MPI_Win win;
    int *base, *flavor, *model, found;
    MPI_Win_allocate(sizeof *base, sizeof *base, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    MPI_Win_get_attr(win, MPI_WIN_CREATE_FLAVOR, &flavor, &found);
    MPI_Win_get_attr(win, MPI_WIN_MODEL, &model, &found);
    CHECK(*flavor == MPI_WIN_FLAVOR_ALLOCATE && *model == MPI_WIN_UNIFIED);
    MPI_Win_free(&win);
}

static void tool_interface(void) {
    int provided, verbosity, binding, scope;
    MPI_Datatype type;
    MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided);
    CHECK_EQUAL(provided, MPI_THREAD_MULTIPLE);
    MPI_T_cvar_get_info(0, NULL, NULL, &verbosity, &type, NULL, NULL, NULL, &binding, &scope);
    CHECK(verbosity == MPI_T_VERBOSITY_USER_BASIC && binding == MPI_T_BIND_NO_OBJECT);
    CHECK(scope >= MPI_T_SCOPE_CONSTANT && scope <= MPI_T_SCOPE_ALL_EQ);
    CHECK_EQUAL(MPI_T_cvar_get_index("no such setting", &provided), MPI_T_ERR_INVALID_NAME);
    MPI_T_finalize();
}

int main(void) {
    test_start();
    statuses_and_requests();
    matched_probe();
    errors();
    partitions();
    generalized_request();
    datatype_contents();
    window_attributes();
    tool_interface();
    return test_finish();
}

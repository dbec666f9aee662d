// MPICH's own functions. It needs 2 ranks. Those that came after MPICH 4.0 are declared here, by
// their symbols, so that any MPICH's header will do.
#include "../mpi/check.h"

typedef void reduction(void *, void *, MPI_Count, MPI_Datatype, void *);
int op_create_x(reduction *, void (*)(void *), int, void *, MPI_Op *) __asm__("MPIX_Op_create_x");
int errhandler_create_x(void (*)(MPI_Comm, int, void *), void (*)(void *), void *,
                        MPI_Errhandler *) __asm__("MPIX_Comm_create_errhandler_x");
int isend_enqueue(const void *, int, MPI_Datatype, int, int, MPI_Comm,
                  MPI_Request *) __asm__("MPIX_Isend_enqueue");
int set_hex(MPI_Info, const char *, const void *, int) __asm__("MPIX_Info_set_hex");
int agree(MPI_Comm, int *) __asm__("MPIX_Comm_agree");
int get_failed(MPI_Comm, MPI_Group *) __asm__("MPIX_Comm_get_failed");
int has_cuda(void) __asm__("MPIX_Query_cuda_support");

typedef struct {
    int number;
    bool is_destroyed;
} state;

static void destroy(void *own) { ((state *)own)->is_destroyed = true; }

static void add_with_bonus(void *in, void *inout, MPI_Count count, MPI_Datatype type, void *own) {
    CHECK(count == 1 && type == MPI_INT && !((state *)own)->is_destroyed);
    *(int *)inout += *(int *)in + ((state *)own)->number;
}

// More of them than the layer has trampolines, and each is freed while it is in use.
static void operations_with_state(void) {
    for (int bonus = 0; bonus < 300; bonus++) {
        state own = {bonus};
        MPI_Op op;
        MPI_Request request;
        int sum = 1;
        op_create_x(add_with_bonus, destroy, true, &own, &op);
        MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, op, MPI_COMM_WORLD, &request);
        MPI_Op_free(&op);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK(sum == 2 + bonus && own.is_destroyed);
    }
}

static void note_error(MPI_Comm comm, int code, void *own) {
    if (comm == MPI_COMM_WORLD) ((state *)own)->number = code;
}

static void a_refusal_names_the_function(void) {
    state own = {0};
    MPI_Errhandler handler;
    errhandler_create_x(note_error, destroy, &own, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Errhandler_free(&handler);
    char text[MPI_MAX_ERROR_STRING];
    MPI_Request request;
    int code = isend_enqueue(text, 1, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &request);
    MPI_Error_string(code, text, &(int){0});
    CHECK(code == MPI_ERR_UNSUPPORTED_OPERATION && strstr(text, "MPIX_Isend_enqueue"));
    CHECK(own.number == code && !own.is_destroyed);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    CHECK(own.is_destroyed);
}

static void truthful_answers(void) {
    int flag = rank ? 6 : 3;
    MPI_Group failed;
    MPI_Info info;
    char text[8];
    agree(MPI_COMM_WORLD, &flag);
    get_failed(MPI_COMM_WORLD, &failed);
    CHECK(flag == 2 && failed == MPI_GROUP_EMPTY && !has_cuda());
    MPI_Info_create(&info);
    set_hex(info, "key", "\x01\xfe", 2);
    MPI_Info_get_string(info, "key", &(int){sizeof text}, text, &flag);
    CHECK(flag && strcmp(text, "01fe") == 0);
    MPI_Info_free(&info);
}

int main(void) {
    test_start();
    operations_with_state();
    a_refusal_names_the_function();
    truthful_answers();
    return test_finish();
}

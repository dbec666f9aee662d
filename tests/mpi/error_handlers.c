// ranks: 1
// Which handler an error reaches, and error codes and strings.
#include "check.h"

static MPI_Comm last_comm;
static int last_code;

static void remember(MPI_Comm *comm, int *code, ...) {
    last_comm = *comm;
    last_code = *code;
}

static void handlers(void) {
    MPI_Errhandler handler, copy;
    MPI_Comm child;
    int size;
    MPI_Comm_create_errhandler(remember, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    CHECK_ERROR(MPI_Type_size(MPI_DATATYPE_NULL, &size), MPI_ERR_TYPE);
    CHECK(last_comm == MPI_COMM_WORLD && last_code == MPI_ERR_TYPE);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    CHECK_ERROR(MPI_Comm_size(MPI_COMM_NULL, &size), MPI_ERR_COMM);
    CHECK(last_comm == MPI_COMM_SELF && last_code == MPI_ERR_COMM);
    CHECK_ERROR(MPI_File_set_errhandler(MPI_FILE_NULL, handler), MPI_ERR_ERRHANDLER);

    MPI_Comm_dup(MPI_COMM_WORLD, &child);
    MPI_Comm_get_errhandler(child, &copy);
    CHECK(copy == handler);
    MPI_Errhandler_free(&copy);
    copy = handler;
    MPI_Errhandler_free(&handler);
    CHECK_ERROR(MPI_Errhandler_free(&copy), MPI_ERR_ERRHANDLER);
    CHECK_EQUAL(MPI_Comm_call_errhandler(child, MPI_ERR_IO), MPI_SUCCESS);
    CHECK(last_comm == child && last_code == MPI_ERR_IO);
    MPI_Comm_free(&child);
}

static void strings_give_the_cause(void) {
    char text[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Datatype type;
    MPI_Error_string(MPI_Type_contiguous(-7, MPI_INT, &type), text, &length);
    CHECK(strstr(text, "MPI_ERR_COUNT") && strstr(text, "-7") && length == (int)strlen(text));
    for (int code = MPI_SUCCESS; code <= MPI_ERR_ABI; code++) {
        CHECK_EQUAL(MPI_Error_string(code, text, &length), MPI_SUCCESS);
        CHECK_EQUAL(strstr(text, "-7") != NULL, code == MPI_ERR_COUNT);
        CHECK_EQUAL(test_class_of(code), code);
    }
    CHECK_ERROR(MPI_Error_string(-1, text, &length), MPI_ERR_ARG);
}

static void user_codes(void) {
    char text[MPI_MAX_ERROR_STRING];
    int error_class, code, length, *last_used, found;
    MPI_Add_error_class(&error_class);
    MPI_Add_error_code(error_class, &code);
    MPI_Add_error_string(code, "mine");
    MPI_Error_string(code, text, &length);
    CHECK(strcmp(text, "mine") == 0 && test_class_of(code) == error_class);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, &last_used, &found);
    CHECK(found && *last_used >= error_class && error_class > MPI_ERR_LASTCODE);

    CHECK_ERROR(MPI_Add_error_string(MPI_ERR_ARG, "theirs"), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Remove_error_class(error_class), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Remove_error_code(code), MPI_ERR_ARG);
    CHECK_EQUAL(MPI_Remove_error_string(code), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Remove_error_code(code), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Remove_error_class(error_class), MPI_SUCCESS);
    CHECK_ERROR(MPI_Error_class(code, &error_class), MPI_ERR_ARG);
}

int main(void) {
    test_start();
    handlers();
    strings_give_the_cause();
    user_codes();

    char port[MPI_MAX_PORT_NAME];
    CHECK_ERROR(MPI_Open_port(MPI_INFO_NULL, port), MPI_ERR_UNSUPPORTED_OPERATION);
    CHECK_ERROR(MPI_Init(NULL, NULL), MPI_ERR_OTHER);
    return test_finish();
}

// ranks: 2
// Info objects, control variables and ABI queries, before and after MPI_Init.
#include "check.h"

static bool holds(MPI_Info info, const char *key, const char *part) {
    char value[MPI_MAX_INFO_VAL];
    int found;
    MPI_Info_get_string(info, key, &(int){sizeof value}, value, &found);
    return found && strstr(value, part);
}

static void info_objects(void) {
    MPI_Info info, copy;
    char text[MPI_MAX_INFO_KEY];
    int count, found, length = 3;
    MPI_Info_create(&info);
    MPI_Info_set(info, "first", "1");
    MPI_Info_set(info, "second", "2");
    MPI_Info_set(info, "third", "3");
    MPI_Info_set(info, "second", "again");
    MPI_Info_dup(info, &copy);
    MPI_Info_delete(info, "first");
    MPI_Info_get_nkeys(info, &count);
    MPI_Info_get_nthkey(info, 0, text);
    CHECK(count == 2 && strcmp(text, "second") == 0 && holds(copy, "first", "1"));
    MPI_Info_get_string(info, "second", &length, text, &found);
    CHECK(found && length == 6 && strcmp(text, "ag") == 0);
    CHECK(MPI_Info_fromint(MPI_Info_toint(info)) == info);
    MPI_Info_free(&info);
    MPI_Info_free(&copy);
}

static void info_errors(void) {
    MPI_Info info;
    char text[2 * MPI_MAX_INFO_VAL] = "";
    memset(text, 'x', sizeof text - 1);
    MPI_Info_create(&info);
    CHECK_ERROR(MPI_Info_set(info, text, "value"), MPI_ERR_INFO_KEY);
    CHECK_ERROR(MPI_Info_set(info, "key", text), MPI_ERR_INFO_VALUE);
    CHECK_ERROR(MPI_Info_delete(info, "key"), MPI_ERR_INFO_NOKEY);
    CHECK_ERROR(MPI_Info_get_nthkey(info, 0, text), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Info_set(MPI_INFO_ENV, "key", "value"), MPI_ERR_INFO);
    MPI_Info_free(&info);
}

static MPI_T_cvar_handle ask_for_two_nodes(void) {
    int index, count, provided;
    MPI_T_cvar_handle nodes;
    CHECK_EQUAL(MPI_T_cvar_get_num(&count), MPI_T_ERR_NOT_INITIALIZED);
    CHECK_EQUAL(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided), MPI_SUCCESS);
    CHECK_EQUAL(MPI_T_cvar_get_index("FARSIDE_NOTHING", &index), MPI_T_ERR_INVALID_NAME);
    CHECK_EQUAL(MPI_T_cvar_get_index("FARSIDE_NODES", &index), MPI_SUCCESS);
    CHECK_EQUAL(MPI_T_cvar_handle_alloc(index, NULL, &nodes, &count), MPI_SUCCESS);
    CHECK_EQUAL(MPI_T_cvar_write(nodes, &(int){-1}), MPI_T_ERR_INVALID);
    CHECK_EQUAL(MPI_T_cvar_write(nodes, &(int){2}), MPI_SUCCESS);
    return nodes;
}

static void check_two_nodes(MPI_T_cvar_handle nodes) {
    MPI_Comm node;
    int size, value;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &size);
    MPI_Comm_free(&node);
    MPI_T_cvar_read(nodes, &value);
    CHECK(size == 1 && value == 2);
    CHECK_EQUAL(MPI_T_cvar_write(nodes, &value), MPI_T_ERR_CVAR_SET_NOT_NOW);
    CHECK_EQUAL(MPI_T_cvar_handle_free(&nodes), MPI_SUCCESS);
    CHECK_EQUAL(MPI_T_finalize(), MPI_SUCCESS);
}

static void abi(void) {
    MPI_Info info;
    int truth = 1, falsehood = 0, is_set;
    MPI_Abi_get_info(&info);
    CHECK(holds(info, "mpi_count_size", "8"));
    MPI_Info_free(&info);
    MPI_Abi_set_fortran_booleans(sizeof truth, &truth, &falsehood);
    CHECK_ERROR(MPI_Abi_set_fortran_booleans(sizeof truth, &truth, &falsehood), MPI_ERR_ABI);
    MPI_Abi_get_fortran_booleans(sizeof truth, &falsehood, &truth, &is_set);
    CHECK(is_set && falsehood == 1 && truth == 0);
}

static void check_phase(bool initialized, bool finalized) {
    int flags[2];
    MPI_Initialized(&flags[0]);
    MPI_Finalized(&flags[1]);
    CHECK(flags[0] == initialized && flags[1] == finalized);
}

int main(void) {
    check_phase(false, false);
    info_objects();
    CHECK(holds(MPI_INFO_ENV, "command", "environment") && holds(MPI_INFO_ENV, "maxprocs", "2"));
    MPI_T_cvar_handle nodes = ask_for_two_nodes();

    test_start();
    check_phase(true, false);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK(holds(MPI_INFO_ENV, "maxprocs", "2"));
    check_two_nodes(nodes);
    info_errors();
    abi();
    int status = test_finish();

    check_phase(true, true);
    info_objects();
    return status;
}

// Everything of MPI that the library leaves out: dynamic processes, user data representations,
// and the events of the tool interface. Each fails as the standard allows.
#include "mpi/api.h"
#include "mpi/tool/tool.h"

// No argument here is read, but C11 wants a name for each.
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

static int unsupported(const char *feature) {
    return fs_error(MPI_ERR_UNSUPPORTED_OPERATION, "Farside does not support %s", feature);
}

FS_PROFILED(MPI_Comm_spawn);
int PMPI_Comm_spawn(const char *command, char *argv[], int maxprocs, MPI_Info info, int root,
                    MPI_Comm comm, MPI_Comm *intercomm, int errcodes[]) {
    return FS_CALL(comm, unsupported("dynamic processes"));
}

FS_PROFILED(MPI_Comm_spawn_multiple);
int PMPI_Comm_spawn_multiple(int count, char *commands[], char **argvs[], const int maxprocs[],
                             const MPI_Info infos[], int root, MPI_Comm comm, MPI_Comm *intercomm,
                             int errcodes[]) {
    return FS_CALL(comm, unsupported("dynamic processes"));
}

FS_PROFILED(MPI_Comm_accept);
int PMPI_Comm_accept(const char *port, MPI_Info info, int root, MPI_Comm comm, MPI_Comm *newcomm) {
    return FS_CALL(comm, unsupported("dynamic processes"));
}

FS_PROFILED(MPI_Comm_connect);
int PMPI_Comm_connect(const char *port, MPI_Info info, int root, MPI_Comm comm, MPI_Comm *newcomm) {
    return FS_CALL(comm, unsupported("dynamic processes"));
}

FS_PROFILED(MPI_Comm_join);
int PMPI_Comm_join(int socket, MPI_Comm *intercomm) {
    return FS_CALL(FS_NO_OWNER, unsupported("dynamic processes"));
}

FS_PROFILED(MPI_Open_port);
int PMPI_Open_port(MPI_Info info, char *port) {
    return FS_CALL(FS_NO_OWNER, unsupported("dynamic processes"));
}

FS_PROFILED(MPI_Close_port);
int PMPI_Close_port(const char *port) {
    return FS_CALL(FS_NO_OWNER, unsupported("dynamic processes"));
}

FS_PROFILED(MPI_Publish_name);
int PMPI_Publish_name(const char *service, MPI_Info info, const char *port) {
    return FS_CALL(FS_NO_OWNER, unsupported("dynamic processes"));
}

FS_PROFILED(MPI_Unpublish_name);
int PMPI_Unpublish_name(const char *service, MPI_Info info, const char *port) {
    return FS_CALL(FS_NO_OWNER, unsupported("dynamic processes"));
}

FS_PROFILED(MPI_Lookup_name);
int PMPI_Lookup_name(const char *service, MPI_Info info, char *port) {
    return FS_CALL(FS_NO_OWNER, unsupported("dynamic processes"));
}

static int no_parent(MPI_Comm *parent) {
    FS_CHECK_POINTER(parent);
    *parent = MPI_COMM_NULL;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Comm_get_parent);
int PMPI_Comm_get_parent(MPI_Comm *parent) { return FS_CALL(FS_NO_OWNER, no_parent(parent)); }

FS_PROFILED(MPI_Register_datarep);
int PMPI_Register_datarep(const char *datarep, MPI_Datarep_conversion_function *read,
                          MPI_Datarep_conversion_function *write,
                          MPI_Datarep_extent_function *extent, void *extra_state) {
    return FS_CALL(MPI_FILE_NULL, unsupported("user data representations"));
}

FS_PROFILED(MPI_Register_datarep_c);
int PMPI_Register_datarep_c(const char *datarep, MPI_Datarep_conversion_function_c *read,
                            MPI_Datarep_conversion_function_c *write,
                            MPI_Datarep_extent_function *extent, void *extra_state) {
    return FS_CALL(MPI_FILE_NULL, unsupported("user data representations"));
}

// ---- There are no event types or sources, so no index, name or handle of one is valid.

FS_PROFILED(MPI_T_event_get_num);
int PMPI_T_event_get_num(int *count) { return fs_tool_count(0, count); }

FS_PROFILED(MPI_T_source_get_num);
int PMPI_T_source_get_num(int *count) { return fs_tool_count(0, count); }

FS_PROFILED(MPI_T_event_get_index);
int PMPI_T_event_get_index(const char *name, int *index) {
    return fs_tool_answer(MPI_T_ERR_INVALID_NAME);
}

FS_PROFILED(MPI_T_event_get_info);
int PMPI_T_event_get_info(int index, char *name, int *name_len, int *verbosity,
                          MPI_Datatype types[], MPI_Aint displacements[], int *elements,
                          MPI_T_enum *enumtype, MPI_Info *info, char *desc, int *desc_len,
                          int *bind) {
    return fs_tool_answer(MPI_T_ERR_INVALID_INDEX);
}

FS_PROFILED(MPI_T_event_handle_alloc);
int PMPI_T_event_handle_alloc(int index, void *object, MPI_Info info,
                              MPI_T_event_registration *registration) {
    return fs_tool_answer(MPI_T_ERR_INVALID_INDEX);
}

FS_PROFILED(MPI_T_source_get_info);
int PMPI_T_source_get_info(int index, char *name, int *name_len, char *desc, int *desc_len,
                           MPI_T_source_order *ordering, MPI_Count *ticks_per_second,
                           MPI_Count *max_ticks, MPI_Info *info) {
    return fs_tool_answer(MPI_T_ERR_INVALID_INDEX);
}

FS_PROFILED(MPI_T_source_get_timestamp);
int PMPI_T_source_get_timestamp(int index, MPI_Count *timestamp) {
    return fs_tool_answer(MPI_T_ERR_INVALID_INDEX);
}

FS_PROFILED(MPI_T_event_handle_free);
int PMPI_T_event_handle_free(MPI_T_event_registration registration, void *user_data,
                             MPI_T_event_free_cb_function callback) {
    return fs_tool_answer(MPI_T_ERR_INVALID_HANDLE);
}

FS_PROFILED(MPI_T_event_handle_get_info);
int PMPI_T_event_handle_get_info(MPI_T_event_registration registration, MPI_Info *info) {
    return fs_tool_answer(MPI_T_ERR_INVALID_HANDLE);
}

FS_PROFILED(MPI_T_event_handle_set_info);
int PMPI_T_event_handle_set_info(MPI_T_event_registration registration, MPI_Info info) {
    return fs_tool_answer(MPI_T_ERR_INVALID_HANDLE);
}

FS_PROFILED(MPI_T_event_register_callback);
int PMPI_T_event_register_callback(MPI_T_event_registration registration, MPI_T_cb_safety safety,
                                   MPI_Info info, void *user_data,
                                   MPI_T_event_cb_function callback) {
    return fs_tool_answer(MPI_T_ERR_INVALID_HANDLE);
}

FS_PROFILED(MPI_T_event_callback_get_info);
int PMPI_T_event_callback_get_info(MPI_T_event_registration registration, MPI_T_cb_safety safety,
                                   MPI_Info *info) {
    return fs_tool_answer(MPI_T_ERR_INVALID_HANDLE);
}

FS_PROFILED(MPI_T_event_callback_set_info);
int PMPI_T_event_callback_set_info(MPI_T_event_registration registration, MPI_T_cb_safety safety,
                                   MPI_Info info) {
    return fs_tool_answer(MPI_T_ERR_INVALID_HANDLE);
}

FS_PROFILED(MPI_T_event_set_dropped_handler);
int PMPI_T_event_set_dropped_handler(MPI_T_event_registration registration,
                                     MPI_T_event_dropped_cb_function callback) {
    return fs_tool_answer(MPI_T_ERR_INVALID_HANDLE);
}

FS_PROFILED(MPI_T_event_read);
int PMPI_T_event_read(MPI_T_event_instance event, int element, void *buffer) {
    return fs_tool_answer(MPI_T_ERR_INVALID_HANDLE);
}

FS_PROFILED(MPI_T_event_copy);
int PMPI_T_event_copy(MPI_T_event_instance event, void *buffer) {
    return fs_tool_answer(MPI_T_ERR_INVALID_HANDLE);
}

FS_PROFILED(MPI_T_event_get_source);
int PMPI_T_event_get_source(MPI_T_event_instance event, int *source) {
    return fs_tool_answer(MPI_T_ERR_INVALID_HANDLE);
}

FS_PROFILED(MPI_T_event_get_timestamp);
int PMPI_T_event_get_timestamp(MPI_T_event_instance event, MPI_Count *timestamp) {
    return fs_tool_answer(MPI_T_ERR_INVALID_HANDLE);
}

// NOLINTEND(misc-unused-parameters)

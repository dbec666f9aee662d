// The kinds of things that the tool interface lets a library have none of: categories,
// enumerations and performance variables.
#include "mpi/api.h"
#include "mpi/tool.h"

// Most arguments here are not read, but C11 wants a name for each.
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

FS_API(T_category_get_num, int *count) { return fs_tool_count(0, count); }

FS_API(T_category_changed, int *update_number) { return fs_tool_count(0, update_number); }

FS_API(T_category_get_index, const char *name, int *index) {
    return fs_tool_answer(MPI_T_ERR_INVALID_NAME);
}

FS_API(T_category_get_info, int index, char *name, int *name_len, char *desc, int *desc_len,
       int *cvars, int *pvars, int *categories) {
    return fs_tool_answer(MPI_T_ERR_INVALID_INDEX);
}

FS_API(T_category_get_num_events, int index, int *count) {
    return fs_tool_answer(MPI_T_ERR_INVALID_INDEX);
}

FS_API(T_category_get_categories, int index, int length, int indices[]) {
    return fs_tool_answer(MPI_T_ERR_INVALID_INDEX);
}

FS_API(T_category_get_cvars, int index, int length, int indices[]) {
    return fs_tool_answer(MPI_T_ERR_INVALID_INDEX);
}

FS_API(T_category_get_events, int index, int length, int indices[]) {
    return fs_tool_answer(MPI_T_ERR_INVALID_INDEX);
}

FS_API(T_category_get_pvars, int index, int length, int indices[]) {
    return fs_tool_answer(MPI_T_ERR_INVALID_INDEX);
}

FS_API(T_enum_get_info, MPI_T_enum enumtype, int *count, char *name, int *name_len) {
    return fs_tool_answer(MPI_T_ERR_INVALID_HANDLE);
}

FS_API(T_enum_get_item, MPI_T_enum enumtype, int index, int *value, char *name, int *name_len) {
    return fs_tool_answer(MPI_T_ERR_INVALID_HANDLE);
}

FS_API(T_pvar_get_num, int *count) { return fs_tool_count(0, count); }

FS_API(T_pvar_get_index, const char *name, int var_class, int *index) {
    return fs_tool_answer(MPI_T_ERR_INVALID_NAME);
}

FS_API(T_pvar_get_info, int index, char *name, int *name_len, int *verbosity, int *var_class,
       MPI_Datatype *datatype, MPI_T_enum *enumtype, char *desc, int *desc_len, int *bind,
       int *readonly, int *continuous, int *atomic) {
    return fs_tool_answer(MPI_T_ERR_INVALID_INDEX);
}

// With no variable to hold, all performance sessions are the same one.
#define EMPTY_SESSION ((MPI_T_pvar_session)1)

static int in_session(MPI_T_pvar_session session, int result) {
    return fs_tool_answer(session == EMPTY_SESSION ? result : MPI_T_ERR_INVALID_SESSION);
}

FS_API(T_pvar_session_create, MPI_T_pvar_session *session) {
    FS_TRY(fs_tool_check(session));
    *session = EMPTY_SESSION;
    return MPI_SUCCESS;
}

FS_API(T_pvar_session_free, MPI_T_pvar_session *session) {
    FS_TRY(fs_tool_check(session));
    FS_TRY(in_session(*session, MPI_SUCCESS));
    *session = MPI_T_PVAR_SESSION_NULL;
    return MPI_SUCCESS;
}

static int on_all_or_one(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
    return in_session(session,
                      handle == MPI_T_PVAR_ALL_HANDLES ? MPI_SUCCESS : MPI_T_ERR_INVALID_HANDLE);
}

FS_API(T_pvar_start, MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
    return on_all_or_one(session, handle);
}

FS_API(T_pvar_stop, MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
    return on_all_or_one(session, handle);
}

FS_API(T_pvar_reset, MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
    return on_all_or_one(session, handle);
}

FS_API(T_pvar_handle_alloc, MPI_T_pvar_session session, int index, void *object,
       MPI_T_pvar_handle *handle, int *count) {
    return in_session(session, MPI_T_ERR_INVALID_INDEX);
}

FS_API(T_pvar_handle_free, MPI_T_pvar_session session, MPI_T_pvar_handle *handle) {
    return in_session(session, MPI_T_ERR_INVALID_HANDLE);
}

FS_API(T_pvar_read, MPI_T_pvar_session session, MPI_T_pvar_handle handle, void *buffer) {
    return in_session(session, MPI_T_ERR_INVALID_HANDLE);
}

FS_API(T_pvar_readreset, MPI_T_pvar_session session, MPI_T_pvar_handle handle, void *buffer) {
    return in_session(session, MPI_T_ERR_INVALID_HANDLE);
}

FS_API(T_pvar_write, MPI_T_pvar_session session, MPI_T_pvar_handle handle, const void *buffer) {
    return in_session(session, MPI_T_ERR_INVALID_HANDLE);
}

// NOLINTEND(misc-unused-parameters)

// The kinds of things that the tool interface lets a library have none of: categories and
// enumerations.
#include "mpi/api.h"
#include "mpi/tool/tool.h"

// Most arguments here are not read, but C11 wants a name for each.
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

FS_PROFILED(MPI_T_category_get_num);
int PMPI_T_category_get_num(int *count) { return fs_tool_count(0, count); }

FS_PROFILED(MPI_T_category_changed);
int PMPI_T_category_changed(int *update_number) { return fs_tool_count(0, update_number); }

FS_PROFILED(MPI_T_category_get_index);
int PMPI_T_category_get_index(const char *name, int *index) {
    return fs_tool_answer(MPI_T_ERR_INVALID_NAME);
}

FS_PROFILED(MPI_T_category_get_info);
int PMPI_T_category_get_info(int index, char *name, int *name_len, char *desc, int *desc_len,
                             int *cvars, int *pvars, int *categories) {
    return fs_tool_answer(MPI_T_ERR_INVALID_INDEX);
}

FS_PROFILED(MPI_T_category_get_num_events);
int PMPI_T_category_get_num_events(int index, int *count) {
    return fs_tool_answer(MPI_T_ERR_INVALID_INDEX);
}

FS_PROFILED(MPI_T_category_get_categories);
int PMPI_T_category_get_categories(int index, int length, int indices[]) {
    return fs_tool_answer(MPI_T_ERR_INVALID_INDEX);
}

FS_PROFILED(MPI_T_category_get_cvars);
int PMPI_T_category_get_cvars(int index, int length, int indices[]) {
    return fs_tool_answer(MPI_T_ERR_INVALID_INDEX);
}

FS_PROFILED(MPI_T_category_get_events);
int PMPI_T_category_get_events(int index, int length, int indices[]) {
    return fs_tool_answer(MPI_T_ERR_INVALID_INDEX);
}

FS_PROFILED(MPI_T_category_get_pvars);
int PMPI_T_category_get_pvars(int index, int length, int indices[]) {
    return fs_tool_answer(MPI_T_ERR_INVALID_INDEX);
}

FS_PROFILED(MPI_T_enum_get_info);
int PMPI_T_enum_get_info(MPI_T_enum enumtype, int *count, char *name, int *name_len) {
    return fs_tool_answer(MPI_T_ERR_INVALID_HANDLE);
}

FS_PROFILED(MPI_T_enum_get_item);
int PMPI_T_enum_get_item(MPI_T_enum enumtype, int index, int *value, char *name, int *name_len) {
    return fs_tool_answer(MPI_T_ERR_INVALID_HANDLE);
}

// NOLINTEND(misc-unused-parameters)

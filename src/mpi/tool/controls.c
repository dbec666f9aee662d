// The tool interface shows the settings as control variables. They can be written until MPI starts.
#include "mpi/tool/tool.h"

#include "mpi/env/runtime.h"
#include "mpi/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/queue.h>

enum { TEXT_CAPACITY = 256 };

// What a control variable's handle names.
typedef struct control {
    MPI_T_cvar_handle handle;
    fs_setting_id id;
    LIST_ENTRY(control) link;
} control;

static LIST_HEAD(, control) controls; // under the engine lock

static void destroy_control(control *variable) {
    fs_handle_destroy(variable->handle);
    LIST_REMOVE(variable, link);
    free(variable);
}

void fs_tool_end_controls(void) {
    for (control *variable = LIST_FIRST(&controls), *next; variable; variable = next) {
        next = LIST_NEXT(variable, link);
        destroy_control(variable);
    }
}

static bool is_integer(const fs_setting *setting) {
    return setting->type == FS_VALUE_BOOL || setting->type == FS_VALUE_NUMBER;
}

static int check_index(int index) {
    return fs_tool_answer(index >= 0 && index < FS_SETTINGS ? MPI_SUCCESS
                                                            : MPI_T_ERR_INVALID_INDEX);
}

FS_PROFILED(MPI_T_cvar_get_num);
int PMPI_T_cvar_get_num(int *count) { return fs_tool_count(FS_SETTINGS, count); }

FS_PROFILED(MPI_T_cvar_get_index);
int PMPI_T_cvar_get_index(const char *name, int *index) {
    FS_TRY(fs_tool_check(name));
    for (int id = 0; id < FS_SETTINGS; id++)
        if (strcmp(fs_settings[id].name, name) == 0) return fs_tool_count(id, index);
    return MPI_T_ERR_INVALID_NAME;
}

// Any output may be a null pointer.
FS_PROFILED(MPI_T_cvar_get_info);
int PMPI_T_cvar_get_info(int index, char *name, int *name_len, int *verbosity,
                         MPI_Datatype *datatype, MPI_T_enum *enumtype, char *desc, int *desc_len,
                         int *bind, int *scope) {
    FS_TRY(check_index(index));
    const fs_setting *setting = &fs_settings[index];
    fs_string_offer(setting->name, name, name_len);
    fs_string_offer(setting->help, desc, desc_len);
    if (verbosity) *verbosity = MPI_T_VERBOSITY_USER_BASIC;
    if (datatype) *datatype = is_integer(setting) ? MPI_INT : MPI_CHAR;
    if (enumtype) *enumtype = MPI_T_ENUM_NULL;
    if (bind) *bind = MPI_T_BIND_NO_OBJECT;
    if (scope) *scope = MPI_T_SCOPE_ALL_EQ;
    return MPI_SUCCESS;
}

static int allocate_handle(int index, MPI_T_cvar_handle *handle, int *count) {
    FS_TRY(check_index(index));
    FS_TRY(fs_tool_check(handle));
    FS_TRY(fs_tool_count(is_integer(&fs_settings[index]) ? 1 : TEXT_CAPACITY, count));
    control *variable = FS_NEW(control);
    variable->id = (fs_setting_id)index;
    *handle = variable->handle = fs_handle_create(FS_KIND_CVAR_HANDLE, variable);
    LIST_INSERT_HEAD(&controls, variable, link);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_T_cvar_handle_alloc);
int PMPI_T_cvar_handle_alloc(int index, FS_UNUSED void *object, MPI_T_cvar_handle *handle,
                             int *count) {
    return FS_TOOL_CALL(allocate_handle(index, handle, count));
}

static int control_from(MPI_T_cvar_handle handle, control **out) {
    *out = fs_handle_find(FS_KIND_CVAR_HANDLE, handle);
    return *out ? MPI_SUCCESS : MPI_T_ERR_INVALID_HANDLE;
}

static int free_handle(MPI_T_cvar_handle *handle) {
    control *variable;
    FS_TRY(fs_tool_check(handle));
    FS_TRY(control_from(*handle, &variable));
    destroy_control(variable);
    *handle = MPI_T_CVAR_HANDLE_NULL;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_T_cvar_handle_free);
int PMPI_T_cvar_handle_free(MPI_T_cvar_handle *handle) { return FS_TOOL_CALL(free_handle(handle)); }

static int read_value(MPI_T_cvar_handle handle, void *value) {
    control *variable;
    FS_TRY(fs_tool_check(value));
    FS_TRY(control_from(handle, &variable));
    if (is_integer(&fs_settings[variable->id]))
        *(int *)value = fs_setting_number(variable->id);
    else
        fs_string_store(fs_setting_text(variable->id), value, TEXT_CAPACITY);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_T_cvar_read);
int PMPI_T_cvar_read(MPI_T_cvar_handle handle, void *buffer) {
    return FS_TOOL_CALL(read_value(handle, buffer));
}

static int write_value(MPI_T_cvar_handle handle, const void *value) {
    control *variable;
    FS_TRY(fs_tool_check(value));
    FS_TRY(control_from(handle, &variable));
    if (fs_runtime_is_open()) return MPI_T_ERR_CVAR_SET_NOT_NOW;
    char text[TEXT_CAPACITY];
    if (is_integer(&fs_settings[variable->id]))
        snprintf(text, sizeof text, "%d", *(const int *)value);
    else
        fs_string_store(value, text, sizeof text);
    return fs_setting_assign(variable->id, text) == MPI_SUCCESS ? MPI_SUCCESS : MPI_T_ERR_INVALID;
}

FS_PROFILED(MPI_T_cvar_write);
int PMPI_T_cvar_write(MPI_T_cvar_handle handle, const void *buffer) {
    return FS_TOOL_CALL(write_value(handle, buffer));
}

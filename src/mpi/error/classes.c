// The calls that explain error codes, and that add and remove the user's own.
#include "mpi/error/errhandler.h"
#include "mpi/error/error_code.h"
#include "mpi/text.h"

#include <stdio.h>
#include <stdlib.h>

static int unknown_code(int code) { return fs_error(MPI_ERR_ARG, "%d is not an error code", code); }

static int class_of(int code, int *errorclass) {
    FS_CHECK_POINTER(errorclass);
    const fs_user_code *added = fs_user_code_find(code);
    if (!added && !fs_error_class_name(code)) return unknown_code(code);
    *errorclass = added ? added->error_class : code;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Error_class);
int PMPI_Error_class(int code, int *errorclass) {
    return FS_CALL(FS_NO_OWNER, class_of(code, errorclass));
}

static int error_string(int code, char *string, int *resultlen) {
    const char *meaning = fs_error_meaning(code), *name = fs_error_class_name(code);
    if (!meaning) return unknown_code(code);
    if (!name) return fs_string_return(meaning, string, MPI_MAX_ERROR_STRING, resultlen);
    const char *cause = fs_call_failure_cause(code);
    char text[MPI_MAX_ERROR_STRING];
    snprintf(text, sizeof text, "%s: %s%s%s", name, meaning, cause ? ": " : "", cause ? cause : "");
    return fs_string_return(text, string, MPI_MAX_ERROR_STRING, resultlen);
}

FS_PROFILED(MPI_Error_string);
int PMPI_Error_string(int code, char *string, int *resultlen) {
    return FS_CALL(FS_NO_OWNER, error_string(code, string, resultlen));
}

// ---- The user's classes, codes and strings

static int append_code(int error_class, int *code) {
    FS_CHECK_POINTER(code);
    *code = fs_user_code_add(error_class);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Add_error_class);
int PMPI_Add_error_class(int *errorclass) {
    return FS_CALL(FS_NO_OWNER, append_code(fs_last_used_code + 1, errorclass));
}

static int add_code(int error_class, int *code) {
    int its_class;
    FS_TRY(class_of(error_class, &its_class));
    if (its_class != error_class || error_class == MPI_SUCCESS)
        return fs_error(MPI_ERR_ARG, "%d is not an error class", error_class);
    return append_code(error_class, code);
}

FS_PROFILED(MPI_Add_error_code);
int PMPI_Add_error_code(int errorclass, int *errorcode) {
    return FS_CALL(FS_NO_OWNER, add_code(errorclass, errorcode));
}

static int user_code_from(int code, fs_user_code **out) {
    *out = fs_user_code_find(code);
    return *out ? MPI_SUCCESS : fs_error(MPI_ERR_ARG, "%d is no error code of the user's", code);
}

static int add_string(int code, const char *string) {
    fs_user_code *entry;
    FS_TRY(user_code_from(code, &entry));
    FS_CHECK_POINTER(string);
    if (strlen(string) >= MPI_MAX_ERROR_STRING)
        return fs_error(MPI_ERR_ARG, "the string has %zu characters; the limit is %d",
                        strlen(string), MPI_MAX_ERROR_STRING - 1);
    free(entry->string);
    entry->string = fs_duplicate(string);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Add_error_string);
int PMPI_Add_error_string(int errorcode, const char *string) {
    return FS_CALL(FS_NO_OWNER, add_string(errorcode, string));
}

static int remove_string(int code) {
    fs_user_code *entry;
    FS_TRY(user_code_from(code, &entry));
    if (!entry->string) return fs_error(MPI_ERR_ARG, "error code %d has no string", code);
    free(entry->string);
    entry->string = NULL;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Remove_error_string);
int PMPI_Remove_error_string(int errorcode) {
    return FS_CALL(FS_NO_OWNER, remove_string(errorcode));
}

static int remove_code(int code, bool is_class) {
    fs_user_code *entry;
    FS_TRY(user_code_from(code, &entry));
    if (is_class != (entry->error_class == code))
        return fs_error(MPI_ERR_ARG, "%d is %s error class", code, is_class ? "not an" : "an");
    if (entry->string) return fs_error(MPI_ERR_ARG, "error code %d still has its string", code);
    for (int other = code + 1; other <= fs_last_used_code; other++) {
        const fs_user_code *member = fs_user_code_find(other);
        if (member && member->error_class == code)
            return fs_error(MPI_ERR_ARG, "error class %d still has the code %d", code, other);
    }
    fs_user_code_remove(entry);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Remove_error_code);
int PMPI_Remove_error_code(int errorcode) {
    return FS_CALL(FS_NO_OWNER, remove_code(errorcode, false));
}

FS_PROFILED(MPI_Remove_error_class);
int PMPI_Remove_error_class(int errorclass) {
    return FS_CALL(FS_NO_OWNER, remove_code(errorclass, true));
}

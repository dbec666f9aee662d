#include "mpi/error/error_code.h"

#include <mpi.h>

typedef struct {
    int code;
    const char *name, *meaning;
} predefined_class;

#define CLASS(constant, meaning)                                                                   \
    { constant, #constant, meaning }
static const predefined_class predefined[] = {
    CLASS(MPI_SUCCESS, "no error"),
    CLASS(MPI_ERR_BUFFER, "invalid buffer"),
    CLASS(MPI_ERR_COUNT, "invalid count"),
    CLASS(MPI_ERR_TYPE, "invalid datatype"),
    CLASS(MPI_ERR_TAG, "invalid tag"),
    CLASS(MPI_ERR_COMM, "invalid communicator"),
    CLASS(MPI_ERR_RANK, "invalid rank"),
    CLASS(MPI_ERR_REQUEST, "invalid request"),
    CLASS(MPI_ERR_ROOT, "invalid root"),
    CLASS(MPI_ERR_GROUP, "invalid group"),
    CLASS(MPI_ERR_OP, "invalid operation"),
    CLASS(MPI_ERR_TOPOLOGY, "invalid topology"),
    CLASS(MPI_ERR_DIMS, "invalid dimensions"),
    CLASS(MPI_ERR_ARG, "invalid argument"),
    CLASS(MPI_ERR_UNKNOWN, "unknown error"),
    CLASS(MPI_ERR_TRUNCATE, "the message is longer than the receive buffer"),
    CLASS(MPI_ERR_OTHER, "the call failed"),
    CLASS(MPI_ERR_INTERN, "internal error"),
    CLASS(MPI_ERR_PENDING, "the request is still pending"),
    CLASS(MPI_ERR_IN_STATUS, "the statuses hold the error codes"),
    CLASS(MPI_ERR_ACCESS, "permission denied"),
    CLASS(MPI_ERR_AMODE, "invalid file access mode"),
    CLASS(MPI_ERR_ASSERT, "invalid assertion"),
    CLASS(MPI_ERR_BAD_FILE, "invalid file name"),
    CLASS(MPI_ERR_BASE, "invalid base address"),
    CLASS(MPI_ERR_CONVERSION, "a data conversion function failed"),
    CLASS(MPI_ERR_DISP, "invalid displacement"),
    CLASS(MPI_ERR_DUP_DATAREP, "the data representation exists already"),
    CLASS(MPI_ERR_FILE_EXISTS, "the file exists already"),
    CLASS(MPI_ERR_FILE_IN_USE, "the file is in use"),
    CLASS(MPI_ERR_FILE, "invalid file"),
    CLASS(MPI_ERR_INFO_KEY, "invalid info key"),
    CLASS(MPI_ERR_INFO_NOKEY, "no such info key"),
    CLASS(MPI_ERR_INFO_VALUE, "invalid info value"),
    CLASS(MPI_ERR_INFO, "invalid info object"),
    CLASS(MPI_ERR_IO, "input or output failed"),
    CLASS(MPI_ERR_KEYVAL, "invalid attribute key"),
    CLASS(MPI_ERR_LOCKTYPE, "invalid lock type"),
    CLASS(MPI_ERR_NAME, "no such service name"),
    CLASS(MPI_ERR_NO_MEM, "out of memory"),
    CLASS(MPI_ERR_NOT_SAME, "the processes disagree in a collective call"),
    CLASS(MPI_ERR_NO_SPACE, "no space is left"),
    CLASS(MPI_ERR_NO_SUCH_FILE, "no such file"),
    CLASS(MPI_ERR_PORT, "invalid port name"),
    CLASS(MPI_ERR_QUOTA, "the quota is used up"),
    CLASS(MPI_ERR_READ_ONLY, "the file is read-only"),
    CLASS(MPI_ERR_RMA_ATTACH, "the memory cannot be attached"),
    CLASS(MPI_ERR_RMA_CONFLICT, "conflicting accesses to a window"),
    CLASS(MPI_ERR_RMA_RANGE, "the access is outside the window"),
    CLASS(MPI_ERR_RMA_SHARED, "the memory cannot be shared"),
    CLASS(MPI_ERR_RMA_SYNC, "wrong window synchronization"),
    CLASS(MPI_ERR_SERVICE, "invalid service name"),
    CLASS(MPI_ERR_SIZE, "invalid size"),
    CLASS(MPI_ERR_SPAWN, "processes could not be spawned"),
    CLASS(MPI_ERR_UNSUPPORTED_DATAREP, "unsupported data representation"),
    CLASS(MPI_ERR_UNSUPPORTED_OPERATION, "unsupported operation"),
    CLASS(MPI_ERR_WIN, "invalid window"),
    CLASS(MPI_ERR_RMA_FLAVOR, "wrong flavor of window"),
    CLASS(MPI_ERR_PROC_ABORTED, "a peer has aborted"),
    CLASS(MPI_ERR_VALUE_TOO_LARGE, "the value is too large to store"),
    CLASS(MPI_ERR_SESSION, "invalid session"),
    CLASS(MPI_ERR_ERRHANDLER, "invalid error handler"),
    CLASS(MPI_ERR_ABI, "the ABI setting cannot be changed"),
    CLASS(MPI_T_ERR_CANNOT_INIT, "the tool interface cannot start"),
    CLASS(MPI_T_ERR_NOT_ACCESSIBLE, "the tool feature is not accessible now"),
    CLASS(MPI_T_ERR_NOT_INITIALIZED, "the tool interface is not initialized"),
    CLASS(MPI_T_ERR_NOT_SUPPORTED, "the tool feature is not supported"),
    CLASS(MPI_T_ERR_MEMORY, "out of memory"),
    CLASS(MPI_T_ERR_INVALID, "invalid use of the tool interface"),
    CLASS(MPI_T_ERR_INVALID_INDEX, "invalid index"),
    CLASS(MPI_T_ERR_INVALID_ITEM, "invalid item"),
    CLASS(MPI_T_ERR_INVALID_SESSION, "invalid performance session"),
    CLASS(MPI_T_ERR_INVALID_HANDLE, "invalid tool handle"),
    CLASS(MPI_T_ERR_INVALID_NAME, "no such variable or category"),
    CLASS(MPI_T_ERR_OUT_OF_HANDLES, "no tool handle is left"),
    CLASS(MPI_T_ERR_OUT_OF_SESSIONS, "no performance session is left"),
    CLASS(MPI_T_ERR_CVAR_SET_NOT_NOW, "the variable cannot be set now"),
    CLASS(MPI_T_ERR_CVAR_SET_NEVER, "the variable can never be set"),
    CLASS(MPI_T_ERR_PVAR_NO_WRITE, "the variable cannot be written"),
    CLASS(MPI_T_ERR_PVAR_NO_STARTSTOP, "the variable cannot be started or stopped"),
    CLASS(MPI_T_ERR_PVAR_NO_ATOMIC, "the variable cannot be read and reset at once"),
    CLASS(MPI_ERR_LASTCODE, "the last predefined error code"),
};

static fs_user_code *user_codes; // from MPI_ERR_LASTCODE + 1 to fs_last_used_code
int fs_last_used_code = MPI_ERR_LASTCODE;

static const predefined_class *find_predefined(int code) {
    for (size_t i = 0; i < FS_LENGTH(predefined); i++)
        if (predefined[i].code == code) return &predefined[i];
    return NULL;
}

fs_user_code *fs_user_code_find(int code) {
    if (code <= MPI_ERR_LASTCODE || code > fs_last_used_code) return NULL;
    fs_user_code *entry = &user_codes[code - MPI_ERR_LASTCODE - 1];
    return entry->error_class ? entry : NULL;
}

const char *fs_error_class_name(int code) {
    const predefined_class *found = find_predefined(code);
    return found ? found->name : NULL;
}

const char *fs_error_meaning(int code) {
    const predefined_class *found = find_predefined(code);
    if (found) return found->meaning;
    const fs_user_code *added = fs_user_code_find(code);
    return !added ? NULL : added->string ? added->string : "";
}

int fs_user_code_add(int error_class) {
    size_t count = (size_t)(fs_last_used_code - MPI_ERR_LASTCODE);
    user_codes = fs_reallocate(user_codes, count + 1, sizeof *user_codes);
    user_codes[count] = (fs_user_code){.error_class = error_class};
    return ++fs_last_used_code;
}

void fs_user_code_remove(fs_user_code *entry) {
    entry->error_class = 0;
    while (fs_last_used_code > MPI_ERR_LASTCODE && !fs_user_code_find(fs_last_used_code))
        fs_last_used_code--;
}

// Reading attributes: the predefined ones, and those that the user has cached.
#include "boot/boot.h"
#include "mpi/api.h"
#include "mpi/attribute/attribute.h"
#include "mpi/error/error_code.h"
#include "mpi/rma/win.h"

#include <limits.h>

static bool comm_builtin_attribute(int number, void **value) {
    static const int highest_tag = INT_MAX, anyone = MPI_ANY_SOURCE, nobody = MPI_PROC_NULL;
    static const int truth[] = {false, true};
    const int *found;
    switch (number) {
    case MPI_TAG_UB: found = &highest_tag; break;
    case MPI_IO: found = &anyone; break;
    case MPI_HOST: found = &nobody; break;
    case MPI_WTIME_IS_GLOBAL: found = &truth[fs_job.hosts == 1]; break;
    case MPI_APPNUM: found = &fs_job.application; break;
    case MPI_LASTUSEDCODE: found = &fs_last_used_code; break;
    case MPI_UNIVERSE_SIZE: found = &fs_job.size; break;
    default: return false;
    }
    *value = (void *)found;
    return true;
}

static int get_attribute(fs_kind kind, const void *handle, int number, void **value, int *flag) {
    fs_handle_attributes *attributes;
    FS_TRY(fs_attributes_from(kind, handle, &attributes));
    FS_CHECK_POINTER(value);
    FS_CHECK_POINTER(flag);
    if ((kind == FS_KIND_COMM && comm_builtin_attribute(number, value)) ||
        (kind == FS_KIND_WIN && fs_win_builtin_attribute((MPI_Win)handle, number, value))) {
        *flag = true;
        return MPI_SUCCESS;
    }
    return fs_attribute_get(kind, attributes, number, value, flag);
}

FS_PROFILED(MPI_Comm_get_attr);
int PMPI_Comm_get_attr(MPI_Comm comm, int key, void *value, int *flag) {
    return FS_CALL(comm, get_attribute(FS_KIND_COMM, comm, key, value, flag));
}

FS_PROFILED(MPI_Type_get_attr);
int PMPI_Type_get_attr(MPI_Datatype type, int key, void *value, int *flag) {
    return FS_CALL(type, get_attribute(FS_KIND_DATATYPE, type, key, value, flag));
}

FS_PROFILED(MPI_Win_get_attr);
int PMPI_Win_get_attr(MPI_Win win, int key, void *value, int *flag) {
    return FS_CALL(win, get_attribute(FS_KIND_WIN, win, key, value, flag));
}

// The name from MPI-1.
FS_PROFILED(MPI_Attr_get);
int PMPI_Attr_get(MPI_Comm comm, int key, void *value, int *flag) {
    return FS_CALL(comm, get_attribute(FS_KIND_COMM, comm, key, value, flag));
}

// Reading and writing statuses.
#include "comm/status.h"
#include "mpi/api.h"
#include "mpi/type/datatype.h"

#include <limits.h>

typedef enum { WHOLE_TYPES, BASIC_ELEMENTS } unit;

static int count_large(unit counted, const MPI_Status *status, MPI_Datatype handle,
                       MPI_Count *count) {
    fs_datatype *type;
    FS_CHECK_POINTER(status);
    FS_CHECK_POINTER(count);
    FS_TRY(fs_datatype_from(handle, &type));
    size_t bytes = fs_status_bytes(status);
    MPI_Count found = -1;
    if (type->size == 0)
        found = bytes ? -1 : 0;
    else if (counted == BASIC_ELEMENTS)
        found = fs_datatype_elements_in(type, bytes);
    else if (bytes % type->size == 0)
        found = (MPI_Count)(bytes / type->size);
    *count = found < 0 ? MPI_UNDEFINED : found;
    return MPI_SUCCESS;
}

static int count_small(unit counted, const MPI_Status *status, MPI_Datatype type, int *count) {
    MPI_Count found = 0;
    FS_CHECK_POINTER(count);
    FS_TRY(count_large(counted, status, type, &found));
    *count = found > INT_MAX ? MPI_UNDEFINED : (int)found;
    return MPI_SUCCESS;
}

static int set_elements(MPI_Status *status, MPI_Datatype handle, MPI_Count count) {
    fs_datatype *type;
    FS_CHECK_POINTER(status);
    FS_TRY(fs_datatype_from(handle, &type));
    if (count < 0) return fs_error(MPI_ERR_COUNT, "the count %jd is negative", (intmax_t)count);
    fs_status_set_bytes(status, type->size ? fs_datatype_bytes_of(type, (size_t)count) : 0);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Get_count);
int PMPI_Get_count(const MPI_Status *status, MPI_Datatype type, int *count) {
    return FS_CALL(FS_NO_OWNER, count_small(WHOLE_TYPES, status, type, count));
}

FS_PROFILED(MPI_Get_count_c);
int PMPI_Get_count_c(const MPI_Status *status, MPI_Datatype type, MPI_Count *count) {
    return FS_CALL(FS_NO_OWNER, count_large(WHOLE_TYPES, status, type, count));
}

FS_PROFILED(MPI_Get_elements);
int PMPI_Get_elements(const MPI_Status *status, MPI_Datatype type, int *count) {
    return FS_CALL(FS_NO_OWNER, count_small(BASIC_ELEMENTS, status, type, count));
}

FS_PROFILED(MPI_Get_elements_c);
int PMPI_Get_elements_c(const MPI_Status *status, MPI_Datatype type, MPI_Count *count) {
    return FS_CALL(FS_NO_OWNER, count_large(BASIC_ELEMENTS, status, type, count));
}

FS_PROFILED(MPI_Get_elements_x);
int PMPI_Get_elements_x(const MPI_Status *status, MPI_Datatype type, MPI_Count *count) {
    return FS_CALL(FS_NO_OWNER, count_large(BASIC_ELEMENTS, status, type, count));
}

FS_PROFILED(MPI_Status_set_elements);
int PMPI_Status_set_elements(MPI_Status *status, MPI_Datatype type, int count) {
    return FS_CALL(FS_NO_OWNER, set_elements(status, type, count));
}

FS_PROFILED(MPI_Status_set_elements_c);
int PMPI_Status_set_elements_c(MPI_Status *status, MPI_Datatype type, MPI_Count count) {
    return FS_CALL(FS_NO_OWNER, set_elements(status, type, count));
}

FS_PROFILED(MPI_Status_set_elements_x);
int PMPI_Status_set_elements_x(MPI_Status *status, MPI_Datatype type, MPI_Count count) {
    return FS_CALL(FS_NO_OWNER, set_elements(status, type, count));
}

static int get_field(const MPI_Status *status, size_t offset, int *value) {
    FS_CHECK_POINTER(status);
    FS_CHECK_POINTER(value);
    memcpy(value, (const char *)status + offset, sizeof *value);
    return MPI_SUCCESS;
}

static int set_field(MPI_Status *status, size_t offset, int value) {
    FS_CHECK_POINTER(status);
    memcpy((char *)status + offset, &value, sizeof value);
    return MPI_SUCCESS;
}

#define FIELD(getter, setter, member)                                                              \
    FS_API(getter, const MPI_Status *status, int *value) {                                         \
        return FS_CALL(FS_NO_OWNER, get_field(status, offsetof(MPI_Status, member), value));       \
    }                                                                                              \
    FS_API(setter, MPI_Status *status, int value) {                                                \
        return FS_CALL(FS_NO_OWNER, set_field(status, offsetof(MPI_Status, member), value));       \
    }

FIELD(Status_get_source, Status_set_source, MPI_SOURCE)
FIELD(Status_get_tag, Status_set_tag, MPI_TAG)
FIELD(Status_get_error, Status_set_error, MPI_ERROR)
FIELD(Test_cancelled, Status_set_cancelled, MPI_internal[FS_STATUS_CANCELLED])

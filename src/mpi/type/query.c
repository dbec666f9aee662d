// Sizes, bounds and addresses.
#include "mpi/api.h"
#include "mpi/type/datatype.h"

#include <limits.h>

static int size_of(MPI_Datatype datatype, MPI_Count *size) {
    fs_datatype *type;
    FS_TRY(fs_datatype_from(datatype, &type));
    FS_CHECK_POINTER(size);
    *size = (MPI_Count)type->size;
    return MPI_SUCCESS;
}

static int small_size_of(MPI_Datatype datatype, int *size) {
    MPI_Count bytes;
    FS_TRY(size_of(datatype, &bytes));
    FS_CHECK_POINTER(size);
    *size = bytes > INT_MAX ? MPI_UNDEFINED : (int)bytes;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Type_size);
int PMPI_Type_size(MPI_Datatype datatype, int *size) {
    return FS_CALL(FS_NO_OWNER, small_size_of(datatype, size));
}

FS_PROFILED(MPI_Type_size_c);
int PMPI_Type_size_c(MPI_Datatype datatype, MPI_Count *size) {
    return FS_CALL(FS_NO_OWNER, size_of(datatype, size));
}

FS_PROFILED(MPI_Type_size_x);
int PMPI_Type_size_x(MPI_Datatype datatype, MPI_Count *size) {
    return FS_CALL(FS_NO_OWNER, size_of(datatype, size));
}

typedef enum { WITH_PADDING, DATA_ONLY } bounds_kind;

// MPI_Aint and MPI_Count are one type here.
static int bounds_of(MPI_Datatype datatype, bounds_kind kind, MPI_Count *lb, MPI_Count *extent) {
    fs_datatype *type;
    FS_TRY(fs_datatype_from(datatype, &type));
    FS_CHECK_POINTER(lb);
    FS_CHECK_POINTER(extent);
    *lb = kind == DATA_ONLY ? type->true_lb : type->lb;
    *extent = kind == DATA_ONLY ? type->true_extent : type->extent;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Type_get_extent);
int PMPI_Type_get_extent(MPI_Datatype datatype, MPI_Aint *lb, MPI_Aint *extent) {
    return FS_CALL(FS_NO_OWNER, bounds_of(datatype, WITH_PADDING, lb, extent));
}

FS_PROFILED(MPI_Type_get_extent_c);
int PMPI_Type_get_extent_c(MPI_Datatype datatype, MPI_Count *lb, MPI_Count *extent) {
    return FS_CALL(FS_NO_OWNER, bounds_of(datatype, WITH_PADDING, lb, extent));
}

FS_PROFILED(MPI_Type_get_extent_x);
int PMPI_Type_get_extent_x(MPI_Datatype datatype, MPI_Count *lb, MPI_Count *extent) {
    return FS_CALL(FS_NO_OWNER, bounds_of(datatype, WITH_PADDING, lb, extent));
}

FS_PROFILED(MPI_Type_get_true_extent);
int PMPI_Type_get_true_extent(MPI_Datatype datatype, MPI_Aint *lb, MPI_Aint *extent) {
    return FS_CALL(FS_NO_OWNER, bounds_of(datatype, DATA_ONLY, lb, extent));
}

FS_PROFILED(MPI_Type_get_true_extent_c);
int PMPI_Type_get_true_extent_c(MPI_Datatype datatype, MPI_Count *lb, MPI_Count *extent) {
    return FS_CALL(FS_NO_OWNER, bounds_of(datatype, DATA_ONLY, lb, extent));
}

FS_PROFILED(MPI_Type_get_true_extent_x);
int PMPI_Type_get_true_extent_x(MPI_Datatype datatype, MPI_Count *lb, MPI_Count *extent) {
    return FS_CALL(FS_NO_OWNER, bounds_of(datatype, DATA_ONLY, lb, extent));
}

// This stays outside the engine unless it fails.
static int address_of(const char *call, const void *location, MPI_Aint *address) {
    if (!address) return FS_CALL_AS(call, FS_NO_OWNER, fs_check_pointer(address, "address"));
    *address = (MPI_Aint)location;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Get_address);
int PMPI_Get_address(const void *location, MPI_Aint *address) {
    return address_of("MPI_Get_address", location, address);
}

FS_PROFILED(MPI_Aint_add);
MPI_Aint PMPI_Aint_add(MPI_Aint base, MPI_Aint displacement) {
    return (MPI_Aint)((uintptr_t)base + (uintptr_t)displacement);
}

FS_PROFILED(MPI_Aint_diff);
MPI_Aint PMPI_Aint_diff(MPI_Aint address, MPI_Aint base) {
    return (MPI_Aint)((uintptr_t)address - (uintptr_t)base);
}

// ---- The names that MPI 3.0 removed

FS_PROFILED(MPI_Address);
int PMPI_Address(void *location, MPI_Aint *address) {
    return address_of("MPI_Address", location, address);
}

FS_PROFILED(MPI_Type_extent);
int PMPI_Type_extent(MPI_Datatype datatype, MPI_Aint *extent) {
    return FS_CALL(FS_NO_OWNER, bounds_of(datatype, WITH_PADDING, &(MPI_Aint){0}, extent));
}

FS_PROFILED(MPI_Type_lb);
int PMPI_Type_lb(MPI_Datatype datatype, MPI_Aint *displacement) {
    return FS_CALL(FS_NO_OWNER, bounds_of(datatype, WITH_PADDING, displacement, &(MPI_Aint){0}));
}

static int upper_bound_of(MPI_Datatype datatype, MPI_Aint *displacement) {
    MPI_Aint lb, extent;
    FS_CHECK_POINTER(displacement);
    FS_TRY(bounds_of(datatype, WITH_PADDING, &lb, &extent));
    *displacement = lb + extent;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Type_ub);
int PMPI_Type_ub(MPI_Datatype datatype, MPI_Aint *displacement) {
    return FS_CALL(FS_NO_OWNER, upper_bound_of(datatype, displacement));
}

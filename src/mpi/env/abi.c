// The standard ABI's own calls: its version, and what Fortran bindings tell the library.
#include "mpi/api.h"
#include "mpi/info/info.h"

#include <string.h>

static int get_info(MPI_Info *info) {
    _Static_assert(sizeof(MPI_Aint) == 8, "the sizes below are those of a 64-bit system");
    FS_CHECK_POINTER(info);
    fs_info *sizes = fs_info_create();
    fs_info_set(sizes, "mpi_aint_size", "8");
    fs_info_set(sizes, "mpi_count_size", "8");
    fs_info_set(sizes, "mpi_offset_size", "8");
    *info = fs_info_handle(sizes);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Abi_get_info);
int PMPI_Abi_get_info(MPI_Info *info) { return FS_CALL(FS_NO_OWNER, get_info(info)); }

// ---- The Fortran compiler's properties. Each can be set once.

static fs_info *fortran_info;

static int set_fortran_info(MPI_Info handle) {
    // The predefined types have these sizes built in.
    static const char *const sizes[][2] = {{"mpi_logical_size", "4"},
                                           {"mpi_integer_size", "4"},
                                           {"mpi_real_size", "4"},
                                           {"mpi_double_precision_size", "8"}};
    const fs_info *info;
    FS_TRY(fs_info_from(handle, &info));
    if (!info) return fs_handle_invalid(FS_KIND_INFO, handle);
    if (fortran_info) return fs_error(MPI_ERR_ABI, "the Fortran properties are set already");
    for (size_t i = 0; i < FS_LENGTH(sizes); i++) {
        const char *given = fs_info_get(info, sizes[i][0]);
        if (given && strcmp(given, sizes[i][1]) != 0)
            return fs_error(MPI_ERR_ABI, "%s is %s, and only %s is supported", sizes[i][0], given,
                            sizes[i][1]);
    }
    fortran_info = fs_info_copy(info);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Abi_set_fortran_info);
int PMPI_Abi_set_fortran_info(MPI_Info info) {
    return FS_CALL(FS_NO_OWNER, set_fortran_info(info));
}

static int get_fortran_info(MPI_Info *info) {
    FS_CHECK_POINTER(info);
    *info = fortran_info ? fs_info_handle(fs_info_copy(fortran_info)) : MPI_INFO_NULL;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Abi_get_fortran_info);
int PMPI_Abi_get_fortran_info(MPI_Info *info) {
    return FS_CALL(FS_NO_OWNER, get_fortran_info(info));
}

enum { LARGEST_LOGICAL = 16 };

typedef struct {
    bool is_set;
    char truth[LARGEST_LOGICAL], falsehood[LARGEST_LOGICAL];
} logical_values;

static int logicals_of(int size, const void *logical_true, const void *logical_false,
                       logical_values **out) {
    static logical_values by_size[LARGEST_LOGICAL + 1];
    if (size < 1 || size > LARGEST_LOGICAL || (size & (size - 1)))
        return fs_error(MPI_ERR_ARG, "no LOGICAL has %d bytes", size);
    FS_CHECK_POINTER(logical_true);
    FS_CHECK_POINTER(logical_false);
    *out = &by_size[size];
    return MPI_SUCCESS;
}

static int set_booleans(int size, const void *logical_true, const void *logical_false) {
    logical_values *values;
    FS_TRY(logicals_of(size, logical_true, logical_false, &values));
    if (values->is_set)
        return fs_error(MPI_ERR_ABI, "the values of a LOGICAL of %d bytes are set already", size);
    memcpy(values->truth, logical_true, (size_t)size);
    memcpy(values->falsehood, logical_false, (size_t)size);
    values->is_set = true;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Abi_set_fortran_booleans);
int PMPI_Abi_set_fortran_booleans(int size, void *logical_true, void *logical_false) {
    return FS_CALL(FS_NO_OWNER, set_booleans(size, logical_true, logical_false));
}

static int get_booleans(int size, void *logical_true, void *logical_false, int *is_set) {
    logical_values *values;
    FS_TRY(logicals_of(size, logical_true, logical_false, &values));
    FS_CHECK_POINTER(is_set);
    *is_set = values->is_set;
    if (!values->is_set) return MPI_SUCCESS;
    memcpy(logical_true, values->truth, (size_t)size);
    memcpy(logical_false, values->falsehood, (size_t)size);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Abi_get_fortran_booleans);
int PMPI_Abi_get_fortran_booleans(int size, void *logical_true, void *logical_false, int *is_set) {
    return FS_CALL(FS_NO_OWNER, get_booleans(size, logical_true, logical_false, is_set));
}

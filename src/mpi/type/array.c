// The constructors for parts of multidimensional arrays.
#include "mpi/type/recipe.h"

// An array's description, as the constructors fill it in.
typedef struct {
    size_t dimensions;
    int order;
    fs_slice slices[FS_DATATYPE_MAX_DEPTH];
} shape;

static int shape_start(shape *array, int ndims, int order) {
    if (ndims < 1 || ndims > FS_DATATYPE_MAX_DEPTH)
        return fs_error(MPI_ERR_DIMS, "an array has 1 to %d dimensions, not %d",
                        FS_DATATYPE_MAX_DEPTH, ndims);
    if (order != MPI_ORDER_C && order != MPI_ORDER_FORTRAN)
        return fs_error(MPI_ERR_ARG, "%d is neither MPI_ORDER_C nor MPI_ORDER_FORTRAN", order);
    array->dimensions = (size_t)ndims;
    array->order = order;
    return MPI_SUCCESS;
}

static fs_slice *slice_for(shape *array, size_t dimension) {
    return &array->slices[array->order == MPI_ORDER_C ? array->dimensions - 1 - dimension
                                                      : dimension];
}

static int check_arrays(const fs_type_call *call) {
    for (size_t i = 0; i < FS_LENGTH(call->ingredients) && call->ingredients[i].count; i++)
        FS_TRY(fs_check_pointer(call->ingredients[i].numbers.values,
                                call->ingredients[i].numbers.name));
    return MPI_SUCCESS;
}

static int finish(const shape *array, const fs_type_call *call, MPI_Datatype *newtype) {
    fs_datatype *element, *type;
    FS_TRY(fs_datatype_from(call->types[0], &element));
    FS_CHECK_POINTER(newtype);
    FS_TRY(fs_datatype_array(array->slices, array->dimensions, element, &type));
    *newtype = fs_type_publish(type, call);
    return MPI_SUCCESS;
}

static int subarray(int ndims, fs_numbers sizes, fs_numbers subsizes, fs_numbers starts, int order,
                    MPI_Datatype oldtype, MPI_Datatype *newtype) {
    shape array;
    FS_TRY(shape_start(&array, ndims, order));
    size_t n = array.dimensions;
    fs_type_call call = {
        MPI_COMBINER_SUBARRAY,
        {{FS_INT(ndims), 1}, {sizes, n}, {subsizes, n}, {starts, n}, {FS_INT(order), 1}},
        &oldtype,
        1};
    FS_TRY(check_arrays(&call));
    for (size_t i = 0; i < n; i++) {
        long long size = fs_number_at(sizes, i), length = fs_number_at(subsizes, i);
        long long start = fs_number_at(starts, i);
        if (size < 1 || length < 0 || start < 0 || length > size - start)
            return fs_error(MPI_ERR_ARG,
                            "in dimension %zu, %lld elements from %lld are not among %lld", i,
                            length, start, size);
        *slice_for(&array, i) =
            (fs_slice){(size_t)size, (size_t)start, (size_t)length, (size_t)size};
    }
    return finish(&array, &call, newtype);
}

FS_PROFILED(MPI_Type_create_subarray);
int PMPI_Type_create_subarray(int ndims, const int sizes[], const int subsizes[],
                              const int starts[], int order, MPI_Datatype oldtype,
                              MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER, subarray(ndims, FS_INT_ARRAY(sizes), FS_INT_ARRAY(subsizes),
                                         FS_INT_ARRAY(starts), order, oldtype, newtype));
}

FS_PROFILED(MPI_Type_create_subarray_c);
int PMPI_Type_create_subarray_c(int ndims, const MPI_Count sizes[], const MPI_Count subsizes[],
                                const MPI_Count starts[], int order, MPI_Datatype oldtype,
                                MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER, subarray(ndims, FS_LARGE_ARRAY(sizes), FS_LARGE_ARRAY(subsizes),
                                         FS_LARGE_ARRAY(starts), order, oldtype, newtype));
}

// Every distribution is cyclic, with some size of block.
static int distribute(long long size, int distribution, int argument, int processes, int coordinate,
                      fs_slice *out) {
    if (size < 1) return fs_error(MPI_ERR_ARG, "a dimension has the size %lld", size);
    if (distribution == MPI_DISTRIBUTE_NONE) {
        *out = (fs_slice){(size_t)size, 0, (size_t)size, (size_t)size};
        return MPI_SUCCESS;
    }
    if (distribution != MPI_DISTRIBUTE_BLOCK && distribution != MPI_DISTRIBUTE_CYCLIC)
        return fs_error(MPI_ERR_ARG, "%d is not a distribution", distribution);
    long long least = distribution == MPI_DISTRIBUTE_BLOCK ? (size - 1) / processes + 1 : 1;
    long long block = argument == MPI_DISTRIBUTE_DFLT_DARG ? least : argument;
    if (block < least)
        return fs_error(MPI_ERR_ARG, "blocks of %lld cannot spread %lld elements over %d processes",
                        block, size, processes);
    *out = (fs_slice){(size_t)size, (size_t)coordinate * (size_t)block, (size_t)block,
                      (size_t)processes * (size_t)block};
    return MPI_SUCCESS;
}

static int darray(int size, int rank, int ndims, fs_numbers gsizes, const int distribs[],
                  const int dargs[], const int psizes[], int order, MPI_Datatype oldtype,
                  MPI_Datatype *newtype) {
    shape array;
    FS_TRY(shape_start(&array, ndims, order));
    if (rank < 0 || rank >= size)
        return fs_error(MPI_ERR_RANK, "rank %d is not among %d processes", rank, size);
    size_t n = array.dimensions;
    fs_type_call call = {MPI_COMBINER_DARRAY,
                         {{FS_INT(size), 1},
                          {FS_INT(rank), 1},
                          {FS_INT(ndims), 1},
                          {gsizes, n},
                          {FS_INT_ARRAY(distribs), n},
                          {FS_INT_ARRAY(dargs), n},
                          {FS_INT_ARRAY(psizes), n},
                          {FS_INT(order), 1}},
                         &oldtype,
                         1};
    FS_TRY(check_arrays(&call));
    // The grid of processes is in row-major order, whatever the order of the array.
    int span = size;
    for (size_t i = 0; i < n; i++) {
        if (psizes[i] < 1 || span % psizes[i] != 0 || (i == n - 1 && span != psizes[i]))
            return fs_error(MPI_ERR_ARG, "the grid's sizes do not multiply to %d processes", size);
        span /= psizes[i];
        FS_TRY(distribute(fs_number_at(gsizes, i), distribs[i], dargs[i], psizes[i],
                          rank / span % psizes[i], slice_for(&array, i)));
    }
    return finish(&array, &call, newtype);
}

FS_PROFILED(MPI_Type_create_darray);
int PMPI_Type_create_darray(int size, int rank, int ndims, const int gsizes[], const int distribs[],
                            const int dargs[], const int psizes[], int order, MPI_Datatype oldtype,
                            MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER, darray(size, rank, ndims, FS_INT_ARRAY(gsizes), distribs, dargs,
                                       psizes, order, oldtype, newtype));
}

FS_PROFILED(MPI_Type_create_darray_c);
int PMPI_Type_create_darray_c(int size, int rank, int ndims, const MPI_Count gsizes[],
                              const int distribs[], const int dargs[], const int psizes[],
                              int order, MPI_Datatype oldtype, MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER, darray(size, rank, ndims, FS_LARGE_ARRAY(gsizes), distribs, dargs,
                                       psizes, order, oldtype, newtype));
}

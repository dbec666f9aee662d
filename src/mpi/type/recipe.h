// How a constructor's arguments are read and remembered, whatever their width.
#ifndef FS_MPI_TYPE_RECIPE_H
#define FS_MPI_TYPE_RECIPE_H

#include "datatype/construct.h"
#include "mpi/api.h"
#include "mpi/type/datatype.h"

// An argument that is an array of numbers, or the address of one number.
typedef struct {
    enum { FS_INTS, FS_ADDRESSES, FS_LARGES } width;
    const void *values;
    const char *name;
} fs_numbers;

#define FS_INT_ARRAY(array) ((fs_numbers){FS_INTS, array, #array})
#define FS_ADDRESS_ARRAY(array) ((fs_numbers){FS_ADDRESSES, array, #array})
#define FS_LARGE_ARRAY(array) ((fs_numbers){FS_LARGES, array, #array})
#define FS_INT(number) ((fs_numbers){FS_INTS, &(number), #number})
#define FS_ADDRESS(number) ((fs_numbers){FS_ADDRESSES, &(number), #number})
#define FS_LARGE(number) ((fs_numbers){FS_LARGES, &(number), #number})

static inline MPI_Count fs_number_at(fs_numbers numbers, size_t index) {
    if (numbers.width == FS_INTS) return ((const int *)numbers.values)[index];
    return numbers.width == FS_ADDRESSES ? ((const MPI_Aint *)numbers.values)[index]
                                         : ((const MPI_Count *)numbers.values)[index];
}

// The first `count` numbers of an argument.
typedef struct {
    fs_numbers numbers;
    size_t count;
} fs_ingredient;

// A constructor's call. Its numbers are in the order of its parameters, and its types are valid.
typedef struct {
    int combiner;
    fs_ingredient ingredients[8];
    const MPI_Datatype *types;
    size_t type_count;
} fs_type_call;

// Records how a new type was made, and returns a handle that takes over its reference.
MPI_Datatype fs_type_publish(fs_datatype *type, const fs_type_call *call);

#endif

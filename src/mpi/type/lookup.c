// Finding predefined types by their properties.
#include "mpi/type/recipe.h"

#include <float.h>

typedef struct {
    int type_class;
    MPI_Datatype type;
    int precision, range; // in decimal digits, as Fortran counts them; 0 if it has no such kind
} sized_type;

// From the smallest up, within each class.
static const sized_type sized_types[] = {
    {MPI_TYPECLASS_INTEGER, MPI_INTEGER1, 0, 2},
    {MPI_TYPECLASS_INTEGER, MPI_INTEGER2, 0, 4},
    {MPI_TYPECLASS_INTEGER, MPI_INTEGER4, 0, 9},
    {MPI_TYPECLASS_INTEGER, MPI_INTEGER8, 0, 18},
    {MPI_TYPECLASS_INTEGER, MPI_INTEGER16, 0, 38},
    {MPI_TYPECLASS_REAL, MPI_REAL2, 0, 0},
    {MPI_TYPECLASS_REAL, MPI_REAL4, 6, 37},
    {MPI_TYPECLASS_REAL, MPI_REAL8, 15, 307},
    {MPI_TYPECLASS_REAL, MPI_LONG_DOUBLE, LDBL_DIG, 4931},
    {MPI_TYPECLASS_REAL, MPI_REAL16, 33, 4931},
    {MPI_TYPECLASS_COMPLEX, MPI_COMPLEX4, 0, 0},
    {MPI_TYPECLASS_COMPLEX, MPI_COMPLEX8, 6, 37},
    {MPI_TYPECLASS_COMPLEX, MPI_COMPLEX16, 15, 307},
    {MPI_TYPECLASS_COMPLEX, MPI_C_LONG_DOUBLE_COMPLEX, LDBL_DIG, 4931},
    {MPI_TYPECLASS_COMPLEX, MPI_COMPLEX32, 33, 4931},
};

// From the end, so that a size finds Fortran's own type before C's long double.
static int match_size(int type_class, int size, MPI_Datatype *datatype) {
    FS_CHECK_POINTER(datatype);
    for (size_t i = FS_LENGTH(sized_types); i-- > 0;) {
        const sized_type *entry = &sized_types[i];
        if (entry->type_class != type_class || FS_TYPE(entry->type)->size != (size_t)size) continue;
        *datatype = entry->type;
        return MPI_SUCCESS;
    }
    return fs_error(MPI_ERR_ARG, "type class %d has no type of %d bytes", type_class, size);
}

FS_PROFILED(MPI_Type_match_size);
int PMPI_Type_match_size(int typeclass, int size, MPI_Datatype *datatype) {
    return FS_CALL(FS_NO_OWNER, match_size(typeclass, size, datatype));
}

// MPI_UNDEFINED is negative, so any kind satisfies it.
static fs_datatype *smallest_kind(int type_class, int precision, int range) {
    for (const sized_type *entry = sized_types; entry < sized_types + FS_LENGTH(sized_types);
         entry++)
        if (entry->type_class == type_class && entry->range && entry->precision >= precision &&
            entry->range >= range)
            return FS_TYPE(entry->type);
    return NULL;
}

// The same arguments give the same handle, which is never freed.
typedef struct made_kind {
    struct made_kind *next;
    int combiner, precision, range;
    MPI_Datatype handle;
} made_kind;

static int fortran_kind(int combiner, int type_class, int precision, int range,
                        MPI_Datatype *newtype) {
    static made_kind *made;
    FS_CHECK_POINTER(newtype);
    for (const made_kind *each = made; each; each = each->next) {
        if (each->combiner != combiner || each->precision != precision || each->range != range)
            continue;
        *newtype = each->handle;
        return MPI_SUCCESS;
    }
    fs_datatype *basic = smallest_kind(type_class, precision, range), *type;
    if (!basic || (precision == MPI_UNDEFINED && range == MPI_UNDEFINED))
        return fs_error(MPI_ERR_ARG, "no kind has precision %d and range %d", precision, range);
    FS_TRY(fs_datatype_contiguous(1, basic, &type));
    type->committed = true;
    size_t precisions = type_class == MPI_TYPECLASS_INTEGER ? 0 : 1;
    *newtype = fs_type_publish(
        type,
        &(fs_type_call){combiner, {{FS_INT(precision), precisions}, {FS_INT(range), 1}}, NULL, 0});
    type->recipe->permanent = *newtype;

    made_kind *added = fs_allocate(sizeof *added);
    *added = (made_kind){made, combiner, precision, range, *newtype};
    made = added;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Type_create_f90_integer);
int PMPI_Type_create_f90_integer(int r, MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER, fortran_kind(MPI_COMBINER_F90_INTEGER, MPI_TYPECLASS_INTEGER,
                                             MPI_UNDEFINED, r, newtype));
}

FS_PROFILED(MPI_Type_create_f90_real);
int PMPI_Type_create_f90_real(int p, int r, MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER,
                   fortran_kind(MPI_COMBINER_F90_REAL, MPI_TYPECLASS_REAL, p, r, newtype));
}

FS_PROFILED(MPI_Type_create_f90_complex);
int PMPI_Type_create_f90_complex(int p, int r, MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER,
                   fortran_kind(MPI_COMBINER_F90_COMPLEX, MPI_TYPECLASS_COMPLEX, p, r, newtype));
}

// Only the named pairs exist.
static int find_pair(MPI_Datatype value_type, MPI_Datatype index_type, MPI_Datatype *pair_type) {
    fs_datatype *value, *index;
    FS_TRY(fs_datatype_from(value_type, &value));
    FS_TRY(fs_datatype_from(index_type, &index));
    FS_CHECK_POINTER(pair_type);
    *pair_type = MPI_DATATYPE_NULL;
    for (uintptr_t i = 0; i < FS_PREDEFINED_TYPES; i++) {
        const fs_part *parts = fs_predefined_types[i].parts;
        if (parts && parts[0].type == value && parts[1].type == index)
            *pair_type = (MPI_Datatype)(FS_FIRST_PREDEFINED_TYPE + i);
    }
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Type_get_value_index);
int PMPI_Type_get_value_index(MPI_Datatype value_type, MPI_Datatype index_type,
                              MPI_Datatype *pair_type) {
    return FS_CALL(FS_NO_OWNER, find_pair(value_type, index_type, pair_type));
}

// The constructors of derived types, apart from those for arrays.
#include "mpi/attribute/attribute.h"
#include "mpi/type/recipe.h"

#include <stdlib.h>

static int count_at(fs_numbers numbers, size_t index, int error_class, size_t *out) {
    MPI_Count value = fs_number_at(numbers, index);
    if (value < 0)
        return fs_error(error_class, "%s has the negative value %lld", numbers.name,
                        (long long)value);
    *out = (size_t)value;
    return MPI_SUCCESS;
}

static int contiguous(fs_numbers count, MPI_Datatype oldtype, MPI_Datatype *newtype) {
    size_t copies;
    fs_datatype *old, *type;
    FS_TRY(count_at(count, 0, MPI_ERR_COUNT, &copies));
    FS_TRY(fs_datatype_from(oldtype, &old));
    FS_CHECK_POINTER(newtype);
    FS_TRY(fs_datatype_contiguous(copies, old, &type));
    *newtype =
        fs_type_publish(type, &(fs_type_call){MPI_COMBINER_CONTIGUOUS, {{count, 1}}, &oldtype, 1});
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Type_contiguous);
int PMPI_Type_contiguous(int count, MPI_Datatype oldtype, MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER, contiguous(FS_INT(count), oldtype, newtype));
}

FS_PROFILED(MPI_Type_contiguous_c);
int PMPI_Type_contiguous_c(MPI_Count count, MPI_Datatype oldtype, MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER, contiguous(FS_LARGE(count), oldtype, newtype));
}

static int vector(int combiner, fs_numbers count, fs_numbers blocklength, fs_numbers stride,
                  MPI_Datatype oldtype, MPI_Datatype *newtype) {
    size_t blocks, length;
    fs_datatype *old, *type;
    FS_TRY(count_at(count, 0, MPI_ERR_COUNT, &blocks));
    FS_TRY(count_at(blocklength, 0, MPI_ERR_ARG, &length));
    FS_TRY(fs_datatype_from(oldtype, &old));
    FS_CHECK_POINTER(newtype);
    ptrdiff_t unit = combiner == MPI_COMBINER_VECTOR ? old->extent : 1, bytes;
    FS_TRY(fs_datatype_scale(fs_number_at(stride, 0), unit, &bytes));
    FS_TRY(fs_datatype_vector(blocks, length, bytes, old, &type));
    *newtype = fs_type_publish(
        type, &(fs_type_call){combiner, {{count, 1}, {blocklength, 1}, {stride, 1}}, &oldtype, 1});
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Type_vector);
int PMPI_Type_vector(int count, int blocklength, int stride, MPI_Datatype oldtype,
                     MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER, vector(MPI_COMBINER_VECTOR, FS_INT(count), FS_INT(blocklength),
                                       FS_INT(stride), oldtype, newtype));
}

FS_PROFILED(MPI_Type_vector_c);
int PMPI_Type_vector_c(MPI_Count count, MPI_Count blocklength, MPI_Count stride,
                       MPI_Datatype oldtype, MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER, vector(MPI_COMBINER_VECTOR, FS_LARGE(count), FS_LARGE(blocklength),
                                       FS_LARGE(stride), oldtype, newtype));
}

FS_PROFILED(MPI_Type_create_hvector);
int PMPI_Type_create_hvector(int count, int blocklength, MPI_Aint stride, MPI_Datatype oldtype,
                             MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER, vector(MPI_COMBINER_HVECTOR, FS_INT(count), FS_INT(blocklength),
                                       FS_ADDRESS(stride), oldtype, newtype));
}

FS_PROFILED(MPI_Type_create_hvector_c);
int PMPI_Type_create_hvector_c(MPI_Count count, MPI_Count blocklength, MPI_Count stride,
                               MPI_Datatype oldtype, MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER, vector(MPI_COMBINER_HVECTOR, FS_LARGE(count), FS_LARGE(blocklength),
                                       FS_LARGE(stride), oldtype, newtype));
}

// ---- The five constructors that list their blocks. They differ in which arguments all blocks
// share, and in the unit of displacements.

enum { COUNT, LENGTHS, DISPLACEMENTS }; // their ingredients

static ptrdiff_t unit_of_displacements(int combiner, const fs_datatype *type) {
    bool in_elements = combiner == MPI_COMBINER_INDEXED || combiner == MPI_COMBINER_INDEXED_BLOCK;
    return in_elements ? type->extent : 1;
}

// The call is a copy, which no store to a part can change. *next ends at the block that is at
// fault.
static int read_blocks(fs_type_call call, size_t blocks, fs_part *parts, size_t *next) {
    const fs_ingredient lengths = call.ingredients[LENGTHS];
    const fs_numbers displacements = call.ingredients[DISPLACEMENTS].numbers;
    fs_datatype *type = NULL;
    size_t count = 0;
    for (size_t i = *next = 0; i < blocks; *next = ++i) {
        ptrdiff_t offset;
        if (i < lengths.count) FS_TRY(count_at(lengths.numbers, i, MPI_ERR_ARG, &count));
        if (i < call.type_count) FS_TRY(fs_datatype_from(call.types[i], &type));
        FS_TRY(fs_datatype_scale(fs_number_at(displacements, i),
                                 unit_of_displacements(call.combiner, type), &offset));
        parts[i] = (fs_part){offset, count, type->extent, type};
    }
    return MPI_SUCCESS;
}

// Returns false if a product overflows.
static bool read_scaled(fs_numbers numbers, size_t count, ptrdiff_t unit, ptrdiff_t *out) {
    for (size_t i = 0; i < count; i++)
        if (__builtin_mul_overflow(fs_number_at(numbers, i), unit, &out[i])) return false;
    return true;
}

// Whatever stands in the way is left for read_blocks to report.
static bool read_listing(const fs_type_call *call, size_t blocks, fs_datatype *element,
                         fs_listing *out) {
    const fs_ingredient *lengths = &call->ingredients[LENGTHS];
    bool is_equal = lengths->count == 1;
    ptrdiff_t length = is_equal ? fs_number_at(lengths->numbers, 0) : 0;
    if (!element->dense || element->size == 0 || (is_equal && length == 0)) return false;
    ptrdiff_t *numbers = reallocarray(NULL, blocks + 1, (is_equal ? 1 : 2) * sizeof *numbers);
    bool is_made = numbers &&
                   read_scaled(call->ingredients[DISPLACEMENTS].numbers, blocks,
                               unit_of_displacements(call->combiner, element), numbers) &&
                   (is_equal || read_scaled(lengths->numbers, blocks, 1, numbers + blocks)) &&
                   fs_listing_make(out, element, numbers, blocks, length);
    if (!is_made) free(numbers);
    return is_made;
}

static int compose(const fs_type_call *call, size_t blocks, fs_datatype **out) {
    if (call->combiner != MPI_COMBINER_STRUCT) {
        fs_datatype *element;
        fs_listing listing;
        FS_TRY(fs_datatype_from(call->types[0], &element));
        if (blocks == 0) return fs_datatype_contiguous(0, element, out);
        if (read_listing(call, blocks, element, &listing)) return fs_datatype_listed(&listing, out);
    }
    fs_part *parts = reallocarray(NULL, FS_MAX(blocks, 1), sizeof *parts);
    if (!parts) return fs_error(MPI_ERR_NO_MEM, "no memory for a datatype of %zu blocks", blocks);
    size_t faulty;
    int status = read_blocks(*call, blocks, parts, &faulty);
    if (status != MPI_SUCCESS) {
        free(parts);
        return fs_error(status, "in block %zu, %s", faulty, fs_error_cause());
    }
    return call->combiner == MPI_COMBINER_STRUCT ? fs_datatype_struct(parts, blocks, out)
                                                 : fs_datatype_compose(parts, blocks, out);
}

static int listed(int combiner, fs_numbers count, fs_numbers lengths, fs_numbers displacements,
                  const MPI_Datatype *types, MPI_Datatype *newtype) {
    size_t blocks;
    FS_TRY(count_at(count, 0, MPI_ERR_COUNT, &blocks));
    if (blocks) {
        FS_TRY(fs_check_pointer(lengths.values, lengths.name));
        FS_TRY(fs_check_pointer(displacements.values, displacements.name));
        FS_CHECK_POINTER(types);
    }
    FS_CHECK_POINTER(newtype);
    bool one_length =
        combiner == MPI_COMBINER_INDEXED_BLOCK || combiner == MPI_COMBINER_HINDEXED_BLOCK;
    fs_type_call call = {combiner,
                         {{count, 1}, {lengths, one_length ? 1 : blocks}, {displacements, blocks}},
                         types,
                         combiner == MPI_COMBINER_STRUCT ? blocks : 1};
    fs_datatype *type;
    FS_TRY(compose(&call, blocks, &type));
    *newtype = fs_type_publish(type, &call);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Type_indexed);
int PMPI_Type_indexed(int count, const int blocklengths[], const int displacements[],
                      MPI_Datatype oldtype, MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER,
                   listed(MPI_COMBINER_INDEXED, FS_INT(count), FS_INT_ARRAY(blocklengths),
                          FS_INT_ARRAY(displacements), &oldtype, newtype));
}

FS_PROFILED(MPI_Type_indexed_c);
int PMPI_Type_indexed_c(MPI_Count count, const MPI_Count blocklengths[],
                        const MPI_Count displacements[], MPI_Datatype oldtype,
                        MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER,
                   listed(MPI_COMBINER_INDEXED, FS_LARGE(count), FS_LARGE_ARRAY(blocklengths),
                          FS_LARGE_ARRAY(displacements), &oldtype, newtype));
}

FS_PROFILED(MPI_Type_create_hindexed);
int PMPI_Type_create_hindexed(int count, const int blocklengths[], const MPI_Aint displacements[],
                              MPI_Datatype oldtype, MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER,
                   listed(MPI_COMBINER_HINDEXED, FS_INT(count), FS_INT_ARRAY(blocklengths),
                          FS_ADDRESS_ARRAY(displacements), &oldtype, newtype));
}

FS_PROFILED(MPI_Type_create_hindexed_c);
int PMPI_Type_create_hindexed_c(MPI_Count count, const MPI_Count blocklengths[],
                                const MPI_Count displacements[], MPI_Datatype oldtype,
                                MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER,
                   listed(MPI_COMBINER_HINDEXED, FS_LARGE(count), FS_LARGE_ARRAY(blocklengths),
                          FS_LARGE_ARRAY(displacements), &oldtype, newtype));
}

FS_PROFILED(MPI_Type_create_indexed_block);
int PMPI_Type_create_indexed_block(int count, int blocklength, const int displacements[],
                                   MPI_Datatype oldtype, MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER,
                   listed(MPI_COMBINER_INDEXED_BLOCK, FS_INT(count), FS_INT(blocklength),
                          FS_INT_ARRAY(displacements), &oldtype, newtype));
}

FS_PROFILED(MPI_Type_create_indexed_block_c);
int PMPI_Type_create_indexed_block_c(MPI_Count count, MPI_Count blocklength,
                                     const MPI_Count displacements[], MPI_Datatype oldtype,
                                     MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER,
                   listed(MPI_COMBINER_INDEXED_BLOCK, FS_LARGE(count), FS_LARGE(blocklength),
                          FS_LARGE_ARRAY(displacements), &oldtype, newtype));
}

FS_PROFILED(MPI_Type_create_hindexed_block);
int PMPI_Type_create_hindexed_block(int count, int blocklength, const MPI_Aint displacements[],
                                    MPI_Datatype oldtype, MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER,
                   listed(MPI_COMBINER_HINDEXED_BLOCK, FS_INT(count), FS_INT(blocklength),
                          FS_ADDRESS_ARRAY(displacements), &oldtype, newtype));
}

FS_PROFILED(MPI_Type_create_hindexed_block_c);
int PMPI_Type_create_hindexed_block_c(MPI_Count count, MPI_Count blocklength,
                                      const MPI_Count displacements[], MPI_Datatype oldtype,
                                      MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER,
                   listed(MPI_COMBINER_HINDEXED_BLOCK, FS_LARGE(count), FS_LARGE(blocklength),
                          FS_LARGE_ARRAY(displacements), &oldtype, newtype));
}

FS_PROFILED(MPI_Type_create_struct);
int PMPI_Type_create_struct(int count, const int blocklengths[], const MPI_Aint displacements[],
                            const MPI_Datatype types[], MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER,
                   listed(MPI_COMBINER_STRUCT, FS_INT(count), FS_INT_ARRAY(blocklengths),
                          FS_ADDRESS_ARRAY(displacements), types, newtype));
}

FS_PROFILED(MPI_Type_create_struct_c);
int PMPI_Type_create_struct_c(MPI_Count count, const MPI_Count blocklengths[],
                              const MPI_Count displacements[], const MPI_Datatype types[],
                              MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER,
                   listed(MPI_COMBINER_STRUCT, FS_LARGE(count), FS_LARGE_ARRAY(blocklengths),
                          FS_LARGE_ARRAY(displacements), types, newtype));
}

// ---- The names that MPI 3.0 removed

FS_PROFILED(MPI_Type_hvector);
int PMPI_Type_hvector(int count, int blocklength, MPI_Aint stride, MPI_Datatype oldtype,
                      MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER, vector(MPI_COMBINER_HVECTOR, FS_INT(count), FS_INT(blocklength),
                                       FS_ADDRESS(stride), oldtype, newtype));
}

FS_PROFILED(MPI_Type_hindexed);
int PMPI_Type_hindexed(int count, int blocklengths[], MPI_Aint displacements[],
                       MPI_Datatype oldtype, MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER,
                   listed(MPI_COMBINER_HINDEXED, FS_INT(count), FS_INT_ARRAY(blocklengths),
                          FS_ADDRESS_ARRAY(displacements), &oldtype, newtype));
}

FS_PROFILED(MPI_Type_struct);
int PMPI_Type_struct(int count, int blocklengths[], MPI_Aint displacements[], MPI_Datatype types[],
                     MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER,
                   listed(MPI_COMBINER_STRUCT, FS_INT(count), FS_INT_ARRAY(blocklengths),
                          FS_ADDRESS_ARRAY(displacements), types, newtype));
}

// ---- The same data under another handle

static int resized(MPI_Datatype oldtype, fs_numbers lb, fs_numbers extent, MPI_Datatype *newtype) {
    fs_datatype *old, *type;
    FS_TRY(fs_datatype_from(oldtype, &old));
    FS_CHECK_POINTER(newtype);
    FS_TRY(fs_datatype_resized(old, fs_number_at(lb, 0), fs_number_at(extent, 0), &type));
    *newtype = fs_type_publish(
        type, &(fs_type_call){MPI_COMBINER_RESIZED, {{lb, 1}, {extent, 1}}, &oldtype, 1});
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Type_create_resized);
int PMPI_Type_create_resized(MPI_Datatype oldtype, MPI_Aint lb, MPI_Aint extent,
                             MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER, resized(oldtype, FS_ADDRESS(lb), FS_ADDRESS(extent), newtype));
}

FS_PROFILED(MPI_Type_create_resized_c);
int PMPI_Type_create_resized_c(MPI_Datatype oldtype, MPI_Count lb, MPI_Count extent,
                               MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER, resized(oldtype, FS_LARGE(lb), FS_LARGE(extent), newtype));
}

static int destroy(MPI_Datatype *datatype) {
    fs_datatype *type;
    FS_CHECK_POINTER(datatype);
    FS_TRY(fs_datatype_from(*datatype, &type));
    if (type->predefined || type->recipe->permanent)
        return fs_error(MPI_ERR_TYPE, "a predefined datatype cannot be freed");
    if (fs_has_attributes(*datatype)) { // making them would slow a loop that makes types
        if (fs_attributes_of(*datatype)->is_freed)
            return fs_handle_invalid(FS_KIND_DATATYPE, *datatype);
        FS_TRY(fs_attributes_clear(*datatype));
    }
    fs_datatype_handle_free(*datatype);
    *datatype = MPI_DATATYPE_NULL;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Type_free);
int PMPI_Type_free(MPI_Datatype *datatype) { return FS_CALL(FS_NO_OWNER, destroy(datatype)); }

static int duplicate(MPI_Datatype oldtype, MPI_Datatype *newtype) {
    fs_datatype *old, *type;
    FS_TRY(fs_datatype_from(oldtype, &old));
    FS_CHECK_POINTER(newtype);
    FS_TRY(fs_datatype_contiguous(1, old, &type));
    type->committed = old->committed;
    *newtype = fs_type_publish(
        type, &(fs_type_call){.combiner = MPI_COMBINER_DUP, .types = &oldtype, .type_count = 1});
    int status = fs_attributes_copy(oldtype, *newtype);
    if (status != MPI_SUCCESS) destroy(newtype);
    return status;
}

FS_PROFILED(MPI_Type_dup);
int PMPI_Type_dup(MPI_Datatype oldtype, MPI_Datatype *newtype) {
    return FS_CALL(FS_NO_OWNER, duplicate(oldtype, newtype));
}

// A type is ready for use when it is made, so this only allows that use.
static int commit(const MPI_Datatype *datatype) {
    fs_datatype *type;
    FS_CHECK_POINTER(datatype);
    FS_TRY(fs_datatype_from(*datatype, &type));
    if (!type->committed) type->committed = true; // other threads may be reading a committed one
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Type_commit);
int PMPI_Type_commit(MPI_Datatype *datatype) { return FS_CALL(FS_NO_OWNER, commit(datatype)); }

// Remembering and reporting how a type was made.
#include "mpi/type/recipe.h"

#include <limits.h>
#include <string.h>

// The arrays follow the recipe in one block, the most strictly aligned first.
static fs_recipe *allocate_recipe(const fs_type_call *call) {
    size_t counts[] = {[FS_INTS] = 0, [FS_ADDRESSES] = 0, [FS_LARGES] = 0};
    for (size_t i = 0; i < FS_LENGTH(call->ingredients); i++)
        counts[call->ingredients[i].numbers.width] += call->ingredients[i].count;
    fs_recipe *recipe =
        fs_allocate(sizeof *recipe + counts[FS_LARGES] * sizeof(MPI_Count) +
                    counts[FS_ADDRESSES] * sizeof(MPI_Aint) + call->type_count * sizeof(void *) +
                    counts[FS_INTS] * sizeof(int));
    *recipe = (fs_recipe){.combiner = call->combiner, .larges = (MPI_Count *)(recipe + 1)};
    recipe->addresses = (MPI_Aint *)(recipe->larges + counts[FS_LARGES]);
    recipe->types = (fs_datatype **)(recipe->addresses + counts[FS_ADDRESSES]);
    recipe->ints = (int *)(recipe->types + call->type_count);
    return recipe;
}

static void append(void *array, size_t *used, const fs_ingredient *ingredient, size_t size) {
    memcpy((char *)array + *used * size, ingredient->numbers.values, ingredient->count * size);
    *used += ingredient->count;
}

static void record(fs_recipe *recipe, const fs_ingredient *ingredient) {
    if (ingredient->count == 0) return;
    switch (ingredient->numbers.width) {
    case FS_INTS: append(recipe->ints, &recipe->int_count, ingredient, sizeof(int)); break;
    case FS_ADDRESSES:
        append(recipe->addresses, &recipe->address_count, ingredient, sizeof(MPI_Aint));
        break;
    case FS_LARGES:
        append(recipe->larges, &recipe->large_count, ingredient, sizeof(MPI_Count));
        break;
    }
}

MPI_Datatype fs_type_publish(fs_datatype *type, const fs_type_call *call) {
    fs_recipe *recipe = type->recipe = allocate_recipe(call);
    for (size_t i = 0; i < FS_LENGTH(call->ingredients); i++) record(recipe, &call->ingredients[i]);
    for (size_t i = 0; i < call->type_count; i++) {
        fs_datatype *derived = fs_handle_find(FS_KIND_DATATYPE, call->types[i]);
        recipe->types[recipe->type_count++] = derived ? derived : FS_TYPE(call->types[i]);
        fs_datatype_retain(recipe->types[i]);
    }
    return fs_handle_create(FS_KIND_DATATYPE, type);
}

// The calls with int counts cannot describe what a large-count constructor made.
static int recipe_from(MPI_Datatype handle, bool large, const fs_recipe **out) {
    static const fs_recipe named = {.combiner = MPI_COMBINER_NAMED};
    fs_datatype *type;
    FS_TRY(fs_datatype_from(handle, &type));
    *out = type->predefined ? &named : type->recipe;
    if (!large && ((*out)->large_count || (*out)->int_count > INT_MAX))
        return fs_error(MPI_ERR_TYPE,
                        "the datatype has large counts: use the _c form of this call");
    return MPI_SUCCESS;
}

static int envelope(MPI_Datatype handle, int *ints, int *addresses, int *types, int *combiner) {
    const fs_recipe *recipe;
    FS_TRY(recipe_from(handle, false, &recipe));
    FS_TRY(fs_check_pointer(ints && addresses && types ? combiner : NULL, "an output"));
    *ints = (int)recipe->int_count;
    *addresses = (int)recipe->address_count;
    *types = (int)recipe->type_count;
    *combiner = recipe->combiner;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Type_get_envelope);
int PMPI_Type_get_envelope(MPI_Datatype type, int *ints, int *addresses, int *types,
                           int *combiner) {
    return FS_CALL(FS_NO_OWNER, envelope(type, ints, addresses, types, combiner));
}

static int large_envelope(MPI_Datatype handle, MPI_Count *ints, MPI_Count *addresses,
                          MPI_Count *larges, MPI_Count *types, int *combiner) {
    const fs_recipe *recipe;
    FS_TRY(recipe_from(handle, true, &recipe));
    FS_TRY(fs_check_pointer(ints && addresses && larges && types ? combiner : NULL, "an output"));
    *ints = (MPI_Count)recipe->int_count;
    *addresses = (MPI_Count)recipe->address_count;
    *larges = (MPI_Count)recipe->large_count;
    *types = (MPI_Count)recipe->type_count;
    *combiner = recipe->combiner;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Type_get_envelope_c);
int PMPI_Type_get_envelope_c(MPI_Datatype type, MPI_Count *ints, MPI_Count *addresses,
                             MPI_Count *larges, MPI_Count *types, int *combiner) {
    return FS_CALL(FS_NO_OWNER, large_envelope(type, ints, addresses, larges, types, combiner));
}

typedef struct {
    void *array;
    MPI_Count capacity;
} output;

static int check_room(output to, size_t count, const char *what) {
    if (count == 0 || (to.array && to.capacity >= (MPI_Count)count)) return MPI_SUCCESS;
    return fs_error(MPI_ERR_ARG, "the datatype has %zu %s, and there is room for %lld", count, what,
                    to.array ? (long long)to.capacity : 0);
}

static void fill(output to, const void *values, size_t count, size_t size) {
    if (count) memcpy(to.array, values, count * size);
}

MPI_Datatype fs_datatype_handle(fs_datatype *type) {
    if (type->predefined) return (MPI_Datatype)((uintptr_t)FS_FIRST_PREDEFINED_TYPE + type->index);
    if (type->recipe->permanent) return type->recipe->permanent;
    fs_datatype_retain(type);
    return fs_handle_create(FS_KIND_DATATYPE, type);
}

static int contents(MPI_Datatype handle, bool large, output ints, output addresses, output larges,
                    output types) {
    const fs_recipe *recipe;
    FS_TRY(recipe_from(handle, large, &recipe));
    if (recipe->combiner == MPI_COMBINER_NAMED)
        return fs_error(MPI_ERR_TYPE, "a named datatype has no contents");
    FS_TRY(check_room(ints, recipe->int_count, "integers"));
    FS_TRY(check_room(addresses, recipe->address_count, "addresses"));
    FS_TRY(check_room(larges, recipe->large_count, "large counts"));
    FS_TRY(check_room(types, recipe->type_count, "datatypes"));
    fill(ints, recipe->ints, recipe->int_count, sizeof(int));
    fill(addresses, recipe->addresses, recipe->address_count, sizeof(MPI_Aint));
    fill(larges, recipe->larges, recipe->large_count, sizeof(MPI_Count));
    for (size_t i = 0, count = recipe->type_count; i < count; i++)
        ((MPI_Datatype *)types.array)[i] = fs_datatype_handle(recipe->types[i]);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Type_get_contents);
int PMPI_Type_get_contents(MPI_Datatype type, int max_ints, int max_addresses, int max_types,
                           int ints[], MPI_Aint addresses[], MPI_Datatype types[]) {
    return FS_CALL(FS_NO_OWNER, contents(type, false, (output){ints, max_ints},
                                         (output){addresses, max_addresses}, (output){0},
                                         (output){types, max_types}));
}

FS_PROFILED(MPI_Type_get_contents_c);
int PMPI_Type_get_contents_c(MPI_Datatype type, MPI_Count max_ints, MPI_Count max_addresses,
                             MPI_Count max_larges, MPI_Count max_types, int ints[],
                             MPI_Aint addresses[], MPI_Count larges[], MPI_Datatype types[]) {
    return FS_CALL(FS_NO_OWNER, contents(type, true, (output){ints, max_ints},
                                         (output){addresses, max_addresses},
                                         (output){larges, max_larges}, (output){types, max_types}));
}

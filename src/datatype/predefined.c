// The tables of predefined types, each an expansion of predefined.def.
#include "datatype/arithmetic.h"

#define INDEX(name) ((uintptr_t)MPI_##name - FS_FIRST_PREDEFINED_TYPE)

// A pair is laid out as a C structure of its value and its index. Both are aligned to their size,
// so each has a slot as large as the larger of them.
#define PAIR_SLOT(value, index)                                                                    \
    sizeof(union {                                                                                 \
        value first;                                                                               \
        index second;                                                                              \
    })
#define PAIR_SIZE(value, index) (sizeof(value) + sizeof(index))
#define PAIR_END(value, index) (PAIR_SLOT(value, index) + sizeof(index))
#define PAIR_EXTENT(value, index) (2 * PAIR_SLOT(value, index))
#define PAIR_IS_DENSE(value, index) (PAIR_SIZE(value, index) == PAIR_EXTENT(value, index))
#define PAIR_IS_BLOCK(value, index) (PAIR_SIZE(value, index) == PAIR_END(value, index))
#define PAIR_LIST(name, value, index)                                                              \
    {                                                                                              \
        .count = 2, .offsets = (const ptrdiff_t[]){0, PAIR_SLOT(value, index)},                    \
        .starts = (const ptrdiff_t[]){0, sizeof(value), PAIR_SIZE(value, index)},                  \
        .bytes = PAIR_SIZE(value, index), .high = PAIR_END(value, index), .id = INDEX(name)        \
    }

#define COMMON_MEMBERS(name, external)                                                             \
    .basic = &fs_predefined_types[INDEX(name)], .committed = true, .predefined = true,             \
    .index = INDEX(name), .external_size = (external)

// MPI-1 sets a bound of a structure by a member of such a type, which has no data.
#define MARKER(name, bound)                                                                        \
    [INDEX(name)] = {.committed = true,                                                            \
                     .predefined = true,                                                           \
                     .index = INDEX(name),                                                         \
                     .dense = true,                                                                \
                     .alignment = 1,                                                               \
                     .bound = true}

fs_datatype fs_predefined_types[FS_PREDEFINED_TYPES] = {
    MARKER(LB, has_given_lb),
    MARKER(UB, has_given_ub),
#define FS_SCALAR(name, c_type, arithmetic, external)                                              \
    [INDEX(name)] = {COMMON_MEMBERS(name, external),                                               \
                     .size = sizeof(c_type),                                                       \
                     .extent = sizeof(c_type),                                                     \
                     .true_extent = sizeof(c_type),                                                \
                     .dense = true,                                                                \
                     .is_block = true,                                                             \
                     .blocks = 1,                                                                  \
                     .layout = &(const fs_layout){.list = FS_ONE_BLOCK(sizeof(c_type))},           \
                     .elements = 1,                                                                \
                     .alignment = _Alignof(c_type)},
#define FS_PAIR(name, value_name, value, index_name, index, arithmetic, external)                  \
    [INDEX(name)] = {                                                                              \
        COMMON_MEMBERS(name, external),                                                            \
        .size = PAIR_SIZE(value, index),                                                           \
        .extent = PAIR_EXTENT(value, index),                                                       \
        .true_extent = PAIR_END(value, index),                                                     \
        .dense = PAIR_IS_DENSE(value, index),                                                      \
        .is_block = PAIR_IS_BLOCK(value, index),                                                   \
        .blocks = PAIR_IS_BLOCK(value, index) ? 1 : 2,                                             \
        .layout = PAIR_IS_BLOCK(value, index)                                                      \
                      ? &(const fs_layout){.list = FS_ONE_BLOCK(PAIR_SIZE(value, index))}          \
                      : &(const fs_layout){.list = PAIR_LIST(name, value, index)},                 \
        .parts = (const fs_part[]){{.count = 1, .type = &fs_predefined_types[INDEX(value_name)]},  \
                                   {.offset = PAIR_SLOT(value, index),                             \
                                    .count = 1,                                                    \
                                    .type = &fs_predefined_types[INDEX(index_name)],               \
                                    .bytes_before = sizeof(value),                                 \
                                    .elements_before = 1}},                                        \
        .part_count = 2,                                                                           \
        .elements = 2,                                                                             \
        .alignment = PAIR_SLOT(value, index)},
#include "datatype/predefined.def"
#undef FS_SCALAR
#undef FS_PAIR
};

const uint8_t fs_dense_sizes[FS_PREDEFINED_TYPES] = {
#define FS_SCALAR(name, c_type, ...) [INDEX(name)] = sizeof(c_type),
#define FS_PAIR(name, value_name, value, index_name, index, ...)                                   \
    [INDEX(name)] = PAIR_IS_DENSE(value, index) ? PAIR_SIZE(value, index) : 0,
#include "datatype/predefined.def"
#undef FS_SCALAR
#undef FS_PAIR
};

const uint8_t fs_integer_sizes[FS_PREDEFINED_TYPES] = {
#define FS_SCALAR(name, c_type, arithmetic, external)                                              \
    [INDEX(name)] = FS_AS_##arithmetic >= FS_AS_INT8 && FS_AS_##arithmetic <= FS_AS_UINT64         \
                        ? sizeof(c_type)                                                           \
                        : 0,
#define FS_PAIR(...)
#include "datatype/predefined.def"
#undef FS_SCALAR
#undef FS_PAIR
};

const uint8_t fs_arithmetic_of[FS_PREDEFINED_TYPES] = {
#define FS_SCALAR(name, c_type, arithmetic, external) [INDEX(name)] = FS_AS_##arithmetic,
#define FS_PAIR(name, value_name, value, index_name, index, arithmetic, external)                  \
    [INDEX(name)] = FS_AS_##arithmetic,
#include "datatype/predefined.def"
#undef FS_SCALAR
#undef FS_PAIR
};

static const char *const names[FS_PREDEFINED_TYPES] = {
    [INDEX(LB)] = "MPI_LB",
    [INDEX(UB)] = "MPI_UB",
#define FS_SCALAR(name, ...) [INDEX(name)] = "MPI_" #name,
#define FS_PAIR FS_SCALAR
#include "datatype/predefined.def"
};

const char *fs_datatype_name(const fs_datatype *basic) {
    return basic && basic->predefined ? names[basic->index] : "a derived type";
}

bool fs_datatype_is_comparable(const fs_datatype *basic) {
    return fs_arithmetic_between(basic, FS_AS_INT8, FS_AS_OPAQUE32) && basic != FS_TYPE(MPI_PACKED);
}

// The predefined operations, and which types each allows.
#ifndef FS_DATATYPE_REDUCE_H
#define FS_DATATYPE_REDUCE_H

#include "datatype/datatype.h"

// The ABI's value minus that of MPI_OP_NULL.
typedef enum {
    FS_OP_SUM = 1,
    FS_OP_MIN,
    FS_OP_MAX,
    FS_OP_PROD,
    FS_OP_BAND = 8,
    FS_OP_BOR,
    FS_OP_BXOR,
    FS_OP_LAND = 16,
    FS_OP_LOR,
    FS_OP_LXOR,
    FS_OP_MINLOC = 24,
    FS_OP_MAXLOC,
    FS_OP_REPLACE = 28,
    FS_OP_NO_OP,
    FS_OPS = 32,
} fs_op;

enum { FS_FIRST_PREDEFINED_OP = 32 };

// inout[i] = in[i] op inout[i], on packed elements (a pair has no padding there) at any alignment.
// The arrays do not overlap. The kernel of FS_OP_NO_OP reads neither.
typedef void fs_kernel(void *restrict inout, const void *restrict in, size_t count);

// The same on `count` blocks of `elements` elements each, in order. `in` is evenly spaced. A
// block is shorter than FS_SERIES_BLOCK_BYTES, from where on it repays a call of its own.
enum { FS_SERIES_BLOCK_BYTES = 256 };
typedef void fs_series_kernel(const fs_series *inout, const fs_series *in, size_t elements,
                              size_t count);

// The same on listed blocks, most of them that short, whose lengths in bytes are the differences of
// `starts`. `in` is packed.
typedef void fs_unequal_kernel(const fs_series *inout, const void *in, const ptrdiff_t *starts,
                               size_t count);

// The operations that only move data have only the first.
typedef struct {
    fs_kernel *on_array;
    fs_series_kernel *on_series;
    fs_unequal_kernel *on_unequal;
} fs_kernels_of_op;

// What a predefined type is to arithmetic. Types that compute alike share one.
extern FS_INTERNAL const uint8_t fs_arithmetic_of[FS_PREDEFINED_TYPES];
extern FS_INTERNAL const fs_kernels_of_op fs_kernels[][FS_OPS];

// NULL if the standard does not allow `op` (< FS_OPS) on the predefined type with this index.
static inline fs_kernel *fs_kernel_for(unsigned op, uint8_t type_index) {
    return fs_kernels[fs_arithmetic_of[type_index]][op].on_array;
}

// Applies `op` to a stretch, which it uses up, with packed operands. Both hold whole elements of
// the predefined type with this index.
void fs_stretch_reduce(fs_stretch *inout, const void *in, unsigned op, uint8_t type_index);

// The size of each predefined type that is an integer, whose sum is the same signed or unsigned;
// 0 for the others.
extern FS_INTERNAL const uint8_t fs_integer_sizes[FS_PREDEFINED_TYPES];
// Whether compare-and-swap allows a predefined type: an integer, a logical, a byte or a character.
bool fs_datatype_is_comparable(const fs_datatype *basic);

// "MPI_SUM", or NULL if `op` is no operation; "MPI_INT" for a predefined type.
const char *fs_op_name(unsigned op);
const char *fs_datatype_name(const fs_datatype *basic);

// The same between two buffers of one predefined type that has no padding, block by block. That
// suits long blocks.
void fs_buffer_reduce(const fs_buffer *inout, const fs_buffer *in, size_t position, size_t bytes,
                      unsigned op);

#endif

// Type maps. A type is a tree whose size follows its description, not its number of blocks, and
// nearly every type also has a flat layout. Data is addressed by its position in the packed stream,
// so a transfer can start anywhere and keeps no state but that position.
#ifndef FS_DATATYPE_DATATYPE_H
#define FS_DATATYPE_DATATYPE_H

#include "datatype/layout.h"

#include <mpi.h>

// `count` blocks of `length` bytes, `stride` apart. None of the three is 0, but for the stride.
typedef struct {
    ptrdiff_t offset;
    size_t length, count;
    ptrdiff_t stride;
} fs_run;

// `count` copies of `type`, `stride` bytes apart.
typedef struct {
    ptrdiff_t offset;
    size_t count;
    ptrdiff_t stride;
    struct fs_datatype *type;
    size_t bytes_before, elements_before; // in the earlier parts of the same type
} fs_part;

// Immutable once built, apart from `references` and `committed`.
typedef struct fs_datatype {
    size_t size; // bytes of data
    ptrdiff_t lb, extent, true_lb, true_extent;
    // The one predefined type that all of its data has, or NULL. A pair type counts as one.
    struct fs_datatype *basic;
    // Any number of them is one gapless, ascending run that starts at true_lb.
    bool dense;
    bool is_block; // one of them is, whatever its extent
    bool committed;
    bool predefined;
    uint8_t index;          // of a predefined type: its place in fs_predefined_types
    atomic_uint references; // threads in side contexts change it too

    // The rest is for this folder, and for the constructors' entry points.
    const fs_layout *layout; // if it has none, its data is found through its parts
    ptrdiff_t *own_list;     // the arrays of the layout's list, from malloc, unless it borrows them
    // In stream order, and none is empty. Of the predefined types, only pairs have parts.
    const fs_part *parts;
    const struct fs_listing *listing; // in place of `parts`, or NULL; with one it has a layout
    size_t part_count;
    size_t blocks;        // contiguous ones, or somewhat more
    size_t elements;      // predefined ones; a pair is two
    size_t external_size; // bytes in the external32 representation
    uint16_t depth;
    uint8_t alignment;
    bool has_derived_parts; // otherwise its parts hold no references
    // That bound was given, and does not follow from its data. Resizing gives both.
    bool has_given_lb, has_given_ub;
    struct fs_recipe *recipe;
} fs_datatype;

// Indexed by the ABI's value minus that of MPI_DATATYPE_NULL. Unused entries are zeros.
enum { FS_PREDEFINED_TYPES = 256, FS_FIRST_PREDEFINED_TYPE = 512 };
extern FS_INTERNAL fs_datatype fs_predefined_types[FS_PREDEFINED_TYPES];
// For fast paths: the size of each dense predefined type, and 0 for every other entry.
extern FS_INTERNAL const uint8_t fs_dense_sizes[FS_PREDEFINED_TYPES];

// The list of a padded pair has the type's index as its id, and is too short to be sliced.
enum { FS_FIRST_LIST_ID = FS_PREDEFINED_TYPES };

#define FS_TYPE(constant) (&fs_predefined_types[(uintptr_t)(constant)-FS_FIRST_PREDEFINED_TYPE])

void fs_datatype_destroy(fs_datatype *type);

// Both do nothing to a predefined type.
static inline void fs_datatype_retain(fs_datatype *type) {
    if (!type->predefined) atomic_fetch_add_explicit(&type->references, 1, memory_order_relaxed);
}

// Each holder's use of the type comes before its release, and all releases before the last.
static inline void fs_datatype_release(fs_datatype *type) {
    if (!type->predefined &&
        atomic_fetch_sub_explicit(&type->references, 1, memory_order_acq_rel) == 1)
        fs_datatype_destroy(type);
}

// How many predefined elements (a pair is two) the first `bytes` bytes of an array of `type` hold,
// or -1 if those end inside an element; and how many bytes its first `elements` elements take.
MPI_Count fs_datatype_elements_in(const fs_datatype *type, size_t bytes);
size_t fs_datatype_bytes_of(const fs_datatype *type, size_t elements);

// Lists, in stream order, where the `*bytes` bytes from `position` lie in an array of `type`.
// Stops early when `capacity` runs are used, and lowers *bytes to what they cover. Returns the
// runs.
size_t fs_datatype_runs(const fs_datatype *type, size_t position, size_t *bytes, fs_run *runs,
                        size_t capacity);

// The lowest offset and one past the highest that `count` (> 0) elements of a non-empty type
// touch. Returns false if they overflow.
bool fs_datatype_span(const fs_datatype *type, size_t count, ptrdiff_t *low, ptrdiff_t *high);

// Copies between runs, whose offsets count from `base`, and packed bytes.
void fs_runs_gather(void *packed, uintptr_t base, const fs_run *runs, size_t count);
void fs_runs_scatter(uintptr_t base, const fs_run *runs, size_t count, const void *packed);

// Typed memory. `base` is a number because MPI_BOTTOM is null and offsets from it are addresses.
typedef struct {
    uintptr_t base;
    size_t count;
    fs_datatype *type;
} fs_buffer;

static inline fs_buffer fs_buffer_of_bytes(const void *base, size_t bytes) {
    return (fs_buffer){(uintptr_t)base, bytes, FS_TYPE(MPI_BYTE)};
}

static inline size_t fs_buffer_bytes(const fs_buffer *buffer) {
    return buffer->count * buffer->type->size;
}

// Whether the data is one run, and where that would start.
static inline bool fs_buffer_is_contiguous(const fs_buffer *buffer) {
    const fs_datatype *type = buffer->type;
    return type->dense || buffer->count == 0 || (buffer->count == 1 && type->is_block);
}
static inline char *fs_buffer_start(const fs_buffer *buffer) {
    return (char *)(buffer->base + (uintptr_t)buffer->type->true_lb);
}

// The mean length of the contiguous blocks of a buffer that is not empty.
static inline size_t fs_buffer_block_bytes(const fs_buffer *buffer) {
    return fs_buffer_is_contiguous(buffer) ? fs_buffer_bytes(buffer)
                                           : buffer->type->size / buffer->type->blocks;
}

// The shorter of two such means. If it is long, the buffers are better taken block by block than
// through a packed copy.
static inline size_t fs_buffers_block_bytes(const fs_buffer *one, const fs_buffer *other) {
    return FS_MIN(fs_buffer_block_bytes(one), fs_buffer_block_bytes(other));
}

// As many of the `bytes` (> 0) bytes from `position` as one layout describes, which is usually all.
// The stretch is valid while the buffer's type is.
void fs_buffer_stretch(const fs_buffer *buffer, size_t position, size_t bytes, fs_stretch *out);

// Each copies between a stretch, which it uses up, and packed bytes.
void fs_stretch_pack(fs_stretch *from, void *packed);
void fs_stretch_unpack(fs_stretch *to, const void *packed);

// Each moves `bytes` bytes of the stream, from `position` on.
void fs_buffer_pack(const fs_buffer *from, size_t position, size_t bytes, void *packed);
void fs_buffer_unpack(const fs_buffer *to, size_t position, size_t bytes, const void *packed);
void fs_buffer_copy(const fs_buffer *to, const fs_buffer *from, size_t position, size_t bytes);

#endif

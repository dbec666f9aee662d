#include "datatype/construct.h"

#include "core/error.h"
#include "datatype/flatten.h"

#include <stdlib.h>

// Bounds are worked out in 128 bits, where they cannot overflow, and then checked once.
typedef __int128 wide;

typedef struct {
    wide low, high;
    bool any;
} range;

typedef struct {
    wide size, elements, external_size;
    range data;
    range natural; // the bounds of the parts that were not resized
    range given;   // those of the resized parts, which overrule the others
} totals;

static int too_large(void) {
    return fs_error(MPI_ERR_VALUE_TOO_LARGE, "the datatype's size or bounds do not fit in 63 bits");
}

static bool fits(wide value) { return value >= PTRDIFF_MIN && value <= PTRDIFF_MAX; }

static bool range_fits(const range *bounds) {
    return fits(bounds->low) && fits(bounds->high) && fits(bounds->high - bounds->low);
}

// Widens `bounds` to hold, for every copy in `part`, the `extent` bytes from `lb`.
static void cover(range *bounds, const fs_part *part, ptrdiff_t lb, ptrdiff_t extent) {
    wide reach = (wide)(part->count - 1) * part->stride, start = (wide)part->offset + lb;
    wide low = start + FS_MIN(reach, 0), high = start + extent + FS_MAX(reach, 0);
    if (!bounds->any || low < bounds->low) bounds->low = low;
    if (!bounds->any || high > bounds->high) bounds->high = high;
    bounds->any = true;
}

// Appends a part to `type`, whose array of parts is `kept`, unless it has no data.
static void add_part(fs_datatype *type, totals *sum, fs_part *kept, fs_part part) {
    const fs_datatype *child = part.type;
    if (child->depth >= type->depth) type->depth = (uint16_t)(child->depth + 1);
    if (part.count == 0) return;
    if (child->resized) cover(&sum->given, &part, child->lb, child->extent);
    if (child->size == 0) return;
    if (!child->resized) cover(&sum->natural, &part, child->lb, child->extent);
    cover(&sum->data, &part, child->true_lb, child->true_extent);

    type->basic = type->part_count == 0 || type->basic == child->basic ? child->basic : NULL;
    type->alignment = FS_MAX(type->alignment, child->alignment);
    part.bytes_before = (size_t)sum->size;
    part.elements_before = (size_t)sum->elements;
    sum->size += (wide)part.count * child->size;
    sum->elements += (wide)part.count * child->elements;
    sum->external_size += (wide)part.count * child->external_size;
    kept[type->part_count++] = part;
}

static void set_bounds(fs_datatype *type, ptrdiff_t lb, ptrdiff_t extent) {
    type->lb = lb;
    type->extent = extent;
    type->dense = type->size == 0 || (type->is_block && extent == (ptrdiff_t)type->size);
}

static int measure(fs_datatype *type, fs_part *parts, size_t count, bool padded) {
    totals sum = {0};
    for (size_t i = 0; i < count && fits(sum.size); i++) add_part(type, &sum, parts, parts[i]);
    range bounds = sum.given.any ? sum.given : sum.natural;
    if (padded && !sum.given.any) bounds.high += (bounds.low - bounds.high) & (type->alignment - 1);

    if (!fits(sum.size) || !range_fits(&sum.data) || !range_fits(&bounds)) return too_large();
    if (type->depth > FS_DATATYPE_MAX_DEPTH)
        return fs_error(MPI_ERR_TYPE, "the datatype would be nested more than %d levels deep",
                        FS_DATATYPE_MAX_DEPTH);

    type->size = (size_t)sum.size;
    type->elements = (size_t)sum.elements;
    type->external_size = (size_t)sum.external_size;
    type->true_lb = (ptrdiff_t)sum.data.low;
    type->true_extent = (ptrdiff_t)(sum.data.high - sum.data.low);
    type->resized = sum.given.any;
    fs_datatype_flatten(type);
    set_bounds(type, (ptrdiff_t)bounds.low, (ptrdiff_t)(bounds.high - bounds.low));
    return MPI_SUCCESS;
}

static int compose(fs_part *parts, size_t count, bool padded, fs_datatype **out) {
    fs_datatype type = {.basic = count ? parts[0].type->basic : NULL,
                        .references = 1,
                        .parts = parts,
                        .alignment = 1};
    int status = measure(&type, parts, count, padded);
    if (status != MPI_SUCCESS) {
        free(parts);
        return status;
    }
    for (size_t i = 0; i < type.part_count; i++) fs_datatype_retain(parts[i].type);
    *out = fs_allocate(sizeof type);
    **out = type;
    return MPI_SUCCESS;
}

int fs_datatype_compose(fs_part *parts, size_t count, fs_datatype **out) {
    return compose(parts, count, false, out);
}

int fs_datatype_struct(fs_part *parts, size_t count, fs_datatype **out) {
    return compose(parts, count, true, out);
}

static int repeat(size_t count, ptrdiff_t stride, fs_datatype *element, fs_datatype **out) {
    fs_part *part = fs_allocate(sizeof *part);
    *part = (fs_part){.count = count, .stride = stride, .type = element};
    return fs_datatype_compose(part, 1, out);
}

int fs_datatype_contiguous(size_t count, fs_datatype *element, fs_datatype **out) {
    return repeat(count, element->extent, element, out);
}

int fs_datatype_vector(size_t count, size_t length, ptrdiff_t stride, fs_datatype *element,
                       fs_datatype **out) {
    if (length == 1) return repeat(count, stride, element, out);
    fs_datatype *block;
    FS_TRY(fs_datatype_contiguous(length, element, &block));
    int status = repeat(count, stride, block, out);
    fs_datatype_release(block);
    return status;
}

int fs_datatype_resized(fs_datatype *old, ptrdiff_t lb, ptrdiff_t extent, fs_datatype **out) {
    if (!fits((wide)lb + extent)) return too_large();
    FS_TRY(fs_datatype_contiguous(1, old, out));
    (*out)->resized = true;
    set_bounds(*out, lb, extent);
    return MPI_SUCCESS;
}

// The whole blocks of a slice, then the one that the end of the dimension cuts short.
static int slice_of(const fs_slice *slice, fs_datatype *element, fs_datatype **out) {
    ptrdiff_t unit = element->extent, extent;
    FS_TRY(fs_datatype_scale((MPI_Count)slice->size, unit, &extent));
    // Clamped to the dimension, none of these can overflow where its extent did not.
    size_t start = FS_MIN(slice->start, slice->size), room = slice->size - start;
    size_t length = FS_MIN(slice->block, room), period = FS_MIN(slice->period, slice->size);
    size_t blocks = length ? (room - length) / period + 1 : 0;
    size_t tail = length && blocks * period < room ? room - blocks * period : 0;

    fs_datatype *block;
    FS_TRY(fs_datatype_contiguous(length, element, &block));
    fs_part *parts = fs_allocate(2 * sizeof *parts);
    parts[0] = (fs_part){.offset = (ptrdiff_t)start * unit,
                         .count = blocks,
                         .stride = (ptrdiff_t)period * unit,
                         .type = block};
    parts[1] = (fs_part){.offset = (ptrdiff_t)(slice->size - tail) * unit,
                         .count = tail,
                         .stride = unit,
                         .type = element};
    int status = fs_datatype_compose(parts, 2, out);
    fs_datatype_release(block);
    if (status != MPI_SUCCESS) return status;
    (*out)->resized = true;
    set_bounds(*out, 0, extent);
    return MPI_SUCCESS;
}

int fs_datatype_array(const fs_slice *slices, size_t dimensions, fs_datatype *element,
                      fs_datatype **out) {
    assert(dimensions > 0);
    if (dimensions == 1) return slice_of(slices, element, out);
    fs_datatype *row;
    FS_TRY(slice_of(slices, element, &row));
    int status = fs_datatype_array(slices + 1, dimensions - 1, row, out);
    fs_datatype_release(row);
    return status;
}

int fs_datatype_scale(MPI_Count count, ptrdiff_t unit, ptrdiff_t *out) {
    return __builtin_mul_overflow(count, unit, out) ? too_large() : MPI_SUCCESS;
}

void fs_datatype_retain(fs_datatype *type) {
    if (!type->predefined) type->references++;
}

void fs_datatype_release(fs_datatype *type) {
    if (type->predefined || --type->references) return;
    for (size_t i = 0; i < type->part_count; i++) fs_datatype_release(type->parts[i].type);
    for (size_t i = 0; type->recipe && i < type->recipe->type_count; i++)
        fs_datatype_release(type->recipe->types[i]);
    free(type->recipe);
    free((void *)type->layout);
    free((void *)type->parts);
    free(type);
}

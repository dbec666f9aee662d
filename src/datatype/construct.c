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
    range natural;              // the bounds of all parts
    range given_lbs, given_ubs; // the bounds that parts were given, which overrule the others
} totals;

// Programs make types inside their loops, so a simple one is a single allocation.
typedef struct {
    fs_datatype type;
    fs_layout layout;
    union {
        fs_part few_parts[2];
        fs_listing listing;
    };
} derived;

int fs_datatype_too_large(void) {
    return fs_error(MPI_ERR_VALUE_TOO_LARGE, "the datatype's size or bounds do not fit in 63 bits");
}

static bool fits(wide value) { return value >= PTRDIFF_MIN && value <= PTRDIFF_MAX; }

static bool range_fits(const range *bounds) {
    return fits(bounds->low) && fits(bounds->high) && fits(bounds->high - bounds->low);
}

static void widen(range *bounds, wide low, wide high) {
    if (!bounds->any || low < bounds->low) bounds->low = low;
    if (!bounds->any || high > bounds->high) bounds->high = high;
    bounds->any = true;
}

// Counts `copies` copies of `child`, whose origins range over `origins`.
static void add_copies(fs_datatype *type, totals *sum, const fs_datatype *child, wide copies,
                       range origins) {
    if (child->depth >= type->depth) type->depth = (uint16_t)(child->depth + 1);
    if (copies == 0) return;
    wide lb = origins.low + child->lb, ub = origins.high + child->lb + child->extent;
    if (child->has_given_lb) widen(&sum->given_lbs, lb, lb);
    if (child->has_given_ub) widen(&sum->given_ubs, ub, ub);
    if (child->size || child->has_given_lb || child->has_given_ub) widen(&sum->natural, lb, ub);
    if (child->size == 0) return;
    widen(&sum->data, origins.low + child->true_lb,
          origins.high + child->true_lb + child->true_extent);

    type->basic = sum->size == 0 || type->basic == child->basic ? child->basic : NULL;
    type->alignment = FS_MAX(type->alignment, child->alignment);
    type->has_derived_parts |= !child->predefined;
    sum->size += copies * child->size;
    sum->elements += copies * child->elements;
    sum->external_size += copies * child->external_size;
}

// Appends the parts from `first` on that have its type, as those of an indexed type all do, and
// returns the next. `kept` is the type's array of parts, which has none without data.
static const fs_part *add_parts(fs_datatype *type, totals *sum, fs_part *kept, const fs_part *first,
                                const fs_part *end) {
    const fs_datatype *child = first->type;
    const fs_part *next = first;
    size_t copies = 0, used = type->part_count;
    size_t size = child->size, bytes_before = (size_t)sum->size;
    size_t elements = child->elements, elements_before = (size_t)sum->elements;
    // A long list would spend most of its time on arithmetic in 128 bits, which it seldom needs.
    ptrdiff_t low = PTRDIFF_MAX, high = PTRDIFF_MIN;
    range origins = {0};
    for (; next < end && next->type == child && copies <= PTRDIFF_MAX; next++) {
        if (next->count == 0) continue;
        ptrdiff_t steps = (ptrdiff_t)(next->count - 1), last;
        if (FS_UNLIKELY(__builtin_mul_overflow(steps, next->stride, &last) ||
                        __builtin_add_overflow(last, next->offset, &last))) {
            wide far = next->offset + (wide)steps * next->stride;
            widen(&origins, far, far);
            last = next->offset;
        }
        low = FS_MIN(low, FS_MIN(next->offset, last));
        high = FS_MAX(high, FS_MAX(next->offset, last));
        size_t before = copies;
        copies += next->count;
        if (size == 0) continue;
        if (&kept[used] != next) kept[used] = *next;
        kept[used].bytes_before = bytes_before + before * size;
        kept[used++].elements_before = elements_before + before * elements;
    }
    if (copies > 0) widen(&origins, low, high);
    type->part_count = used;
    add_copies(type, sum, child, copies, origins);
    return next;
}

static void set_bounds(fs_datatype *type, ptrdiff_t lb, ptrdiff_t extent) {
    type->lb = lb;
    type->extent = extent;
    type->dense = type->size == 0 || (type->is_block && extent == (ptrdiff_t)type->size);
}

static void give_bounds(fs_datatype *type, ptrdiff_t lb, ptrdiff_t extent) {
    type->has_given_lb = type->has_given_ub = true;
    set_bounds(type, lb, extent);
}

static int measure(fs_datatype *type, const totals *sum, bool padded) {
    range bounds = {sum->given_lbs.any ? sum->given_lbs.low : sum->natural.low,
                    sum->given_ubs.any ? sum->given_ubs.high : sum->natural.high};
    if (padded && !sum->given_ubs.any)
        bounds.high += (bounds.low - bounds.high) & (type->alignment - 1);

    if (!fits(sum->size) || !range_fits(&sum->data) || !range_fits(&bounds))
        return fs_datatype_too_large();
    if (type->depth > FS_DATATYPE_MAX_DEPTH)
        return fs_error(MPI_ERR_TYPE, "the datatype would be nested more than %d levels deep",
                        FS_DATATYPE_MAX_DEPTH);

    type->size = (size_t)sum->size;
    type->elements = (size_t)sum->elements;
    type->external_size = (size_t)sum->external_size;
    type->true_lb = (ptrdiff_t)sum->data.low;
    type->true_extent = (ptrdiff_t)(sum->data.high - sum->data.low);
    type->has_given_lb = sum->given_lbs.any;
    type->has_given_ub = sum->given_ubs.any;
    fs_datatype_flatten(type, &FS_CONTAINER(type, derived, type)->layout);
    set_bounds(type, (ptrdiff_t)bounds.low, (ptrdiff_t)(bounds.high - bounds.low));
    return MPI_SUCCESS;
}

static void deallocate(fs_datatype *type) {
    derived *whole = FS_CONTAINER(type, derived, type);
    if (type->listing)
        free(type->listing->numbers);
    else if (type->parts != whole->few_parts)
        free((void *)type->parts);
    if (type->own_list) free(type->own_list);
    free(whole);
}

FS_ALWAYS_INLINE void for_each_child(const fs_datatype *type, void (*visit)(fs_datatype *)) {
    if (!type->has_derived_parts) return;
    if (type->listing)
        visit(type->listing->element);
    else
        for (size_t i = 0; i < type->part_count; i++) visit(type->parts[i].type);
}

static int finish(fs_datatype *type, const totals *sum, bool padded, fs_datatype **out) {
    int status = measure(type, sum, padded);
    if (status != MPI_SUCCESS) {
        deallocate(type);
        return status;
    }
    for_each_child(type, fs_datatype_retain);
    *out = type;
    return MPI_SUCCESS;
}

static int compose(derived *whole, fs_part *parts, size_t count, bool padded, fs_datatype **out) {
    fs_datatype *type = &whole->type;
    *type = (fs_datatype){.basic = count ? parts[0].type->basic : NULL,
                          .references = 1,
                          .parts = parts,
                          .alignment = 1};
    totals sum = {0};
    for (const fs_part *next = parts; next < parts + count && fits(sum.size);)
        next = add_parts(type, &sum, parts, next, parts + count);
    return finish(type, &sum, padded, out);
}

int fs_datatype_listed(const fs_listing *listing, fs_datatype **out) {
    const fs_block_list *blocks = &listing->blocks;
    const fs_datatype *element = listing->element;
    derived *whole = fs_allocate(sizeof *whole);
    whole->listing = *listing;
    whole->type = (fs_datatype){
        .references = 1, .listing = &whole->listing, .part_count = blocks->count, .alignment = 1};
    totals sum = {0};
    add_copies(&whole->type, &sum, element, blocks->bytes / element->size,
               (range){blocks->low, blocks->high - element->extent, true});
    return finish(&whole->type, &sum, false, out);
}

int fs_datatype_compose(fs_part *parts, size_t count, fs_datatype **out) {
    return compose(fs_allocate(sizeof(derived)), parts, count, false, out);
}

int fs_datatype_struct(fs_part *parts, size_t count, fs_datatype **out) {
    return compose(fs_allocate(sizeof(derived)), parts, count, true, out);
}

static int compose_one(fs_part part, fs_datatype **out) {
    derived *whole = fs_allocate(sizeof *whole);
    whole->few_parts[0] = part;
    return compose(whole, whole->few_parts, 1, false, out);
}

static int repeat(size_t count, ptrdiff_t stride, fs_datatype *element, fs_datatype **out) {
    return compose_one((fs_part){.count = count, .stride = stride, .type = element}, out);
}

int fs_datatype_contiguous(size_t count, fs_datatype *element, fs_datatype **out) {
    return repeat(count, element->extent, element, out);
}

int fs_datatype_vector(size_t count, size_t length, ptrdiff_t stride, fs_datatype *element,
                       fs_datatype **out) {
    if (length == 1) return repeat(count, stride, element, out);
    if (count == 1) return fs_datatype_contiguous(length, element, out);
    fs_datatype *block;
    FS_TRY(fs_datatype_contiguous(length, element, &block));
    int status = repeat(count, stride, block, out);
    fs_datatype_release(block);
    return status;
}

int fs_datatype_resized(fs_datatype *old, ptrdiff_t lb, ptrdiff_t extent, fs_datatype **out) {
    if (!fits((wide)lb + extent)) return fs_datatype_too_large();
    FS_TRY(fs_datatype_contiguous(1, old, out));
    give_bounds(*out, lb, extent);
    return MPI_SUCCESS;
}

// The whole blocks of a slice, then the one that the end of the dimension cuts short.
static int compose_slice(const fs_slice *slice, fs_datatype *element, fs_datatype **out) {
    ptrdiff_t unit = element->extent;
    // Clamped to the dimension, none of these can overflow where its extent did not.
    size_t start = FS_MIN(slice->start, slice->size), room = slice->size - start;
    size_t length = FS_MIN(slice->block, room), period = FS_MIN(slice->period, slice->size);
    size_t blocks = length ? (room - length) / period + 1 : 0;
    size_t tail = length && blocks * period < room ? room - blocks * period : 0;
    if (blocks == 1 && tail == 0)
        return compose_one((fs_part){(ptrdiff_t)start * unit, length, unit, element}, out);

    fs_datatype *block;
    FS_TRY(fs_datatype_contiguous(length, element, &block));
    derived *whole = fs_allocate(sizeof *whole);
    fs_part *parts = whole->few_parts;
    parts[0] = (fs_part){.offset = (ptrdiff_t)start * unit,
                         .count = blocks,
                         .stride = (ptrdiff_t)period * unit,
                         .type = block};
    parts[1] = (fs_part){.offset = (ptrdiff_t)(slice->size - tail) * unit,
                         .count = tail,
                         .stride = unit,
                         .type = element};
    int status = compose(whole, parts, 2, false, out);
    fs_datatype_release(block);
    return status;
}

static int slice_of(const fs_slice *slice, fs_datatype *element, fs_datatype **out) {
    ptrdiff_t extent;
    FS_TRY(fs_datatype_scale((MPI_Count)slice->size, element->extent, &extent));
    FS_TRY(compose_slice(slice, element, out));
    give_bounds(*out, 0, extent);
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

void fs_datatype_destroy(fs_datatype *type) {
    for_each_child(type, fs_datatype_release);
    for (size_t i = 0; type->recipe && i < type->recipe->type_count; i++)
        fs_datatype_release(type->recipe->types[i]);
    free(type->recipe);
    deallocate(type);
}

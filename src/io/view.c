#include "io/view.h"

#include "core/error.h"
#include "datatype/listing.h"

static ptrdiff_t last_block_of(const fs_datatype *type);

// Where a part's last contiguous block starts.
static ptrdiff_t last_block_in(const fs_part *part) {
    bool is_one_block = part->type->dense && part->stride == (ptrdiff_t)part->type->size;
    return part->offset + (is_one_block ? 0 : (ptrdiff_t)(part->count - 1) * part->stride) +
           last_block_of(part->type);
}

static ptrdiff_t last_block_of(const fs_datatype *type) {
    if (type->dense || type->part_count == 0) return type->true_lb;
    fs_part last = fs_datatype_part(type, type->part_count - 1);
    return last_block_in(&last);
}

// Whether each block lies beyond the end of the one before or, if they may overlap, not before its
// start. The standard asks that of each element, but other libraries ask no more than this. Takes
// time for the type's description, not for its blocks.
static bool is_in_order(const fs_datatype *type, bool may_overlap) {
    ptrdiff_t earliest = PTRDIFF_MIN;
    const fs_datatype *previous = NULL;
    for (size_t i = 0; i < type->part_count; i++) {
        fs_part part = fs_datatype_part(type, i);
        const fs_datatype *child = part.type;
        ptrdiff_t start = part.offset + child->true_lb;
        ptrdiff_t reach = may_overlap ? last_block_of(child) - child->true_lb : child->true_extent;
        if (start < earliest || (part.count > 1 && part.stride < reach)) return false;
        if (child != previous && !is_in_order(child, may_overlap)) return false;
        previous = child;
        earliest = may_overlap ? last_block_in(&part)
                               : start + (ptrdiff_t)(part.count - 1) * part.stride + reach;
    }
    return true;
}

// The type is valid in itself, so the class is the one that other libraries give.
static int check_tile(const fs_view *view, bool writable) {
    if (view->tile->true_lb < 0)
        return fs_error(MPI_ERR_IO, "the filetype has the negative displacement %td",
                        view->tile->true_lb);
    if (view->ascends) return MPI_SUCCESS;
    if (!is_in_order(view->tile, true))
        return fs_error(MPI_ERR_IO, "the filetype's displacements decrease");
    if (writable)
        return fs_error(MPI_ERR_IO, "the filetype overlaps itself, and the file can be written");
    return MPI_SUCCESS;
}

int fs_view_build(fs_view *view, bool writable) {
    if (view->displacement < 0)
        return fs_error(MPI_ERR_ARG, "disp %jd is negative", (intmax_t)view->displacement);
    if (view->etype->size == 0) return fs_error(MPI_ERR_TYPE, "the etype holds no data");
    if (view->filetype->size % view->etype->size)
        return fs_error(MPI_ERR_TYPE, "a filetype of %zu bytes is not made of etypes of %zu",
                        view->filetype->size, view->etype->size);
    FS_TRY(fs_datarep_layout(view->datarep, view->filetype, &view->tile));
    fs_datatype_retain(view->etype);
    fs_datatype_retain(view->filetype);
    view->etype_bytes = fs_datarep_size(view->datarep, view->etype);
    view->ascends = is_in_order(view->tile, false);
    int status = check_tile(view, writable);
    if (status != MPI_SUCCESS) fs_view_destroy(view);
    return status;
}

void fs_view_destroy(fs_view *view) {
    if (!view->tile) return;
    fs_datatype_release(view->tile);
    fs_datatype_release(view->filetype);
    fs_datatype_release(view->etype);
    view->tile = NULL;
}

// Whether all of the stream up to this position has offsets that a file can have.
static bool reaches(const fs_view *view, size_t last) {
    const fs_datatype *tile = view->tile;
    ptrdiff_t low, high;
    return tile->size && fs_datatype_span(tile, last / tile->size + 1, &low, &high) && low >= 0 &&
           !__builtin_add_overflow(high, view->displacement, &high);
}

int fs_view_locate(const fs_view *view, MPI_Offset etypes, size_t bytes, size_t *position) {
    ptrdiff_t start, end;
    if (etypes < 0) return fs_error(MPI_ERR_ARG, "offset %jd is negative", (intmax_t)etypes);
    if (bytes && view->tile->size == 0)
        return fs_error(MPI_ERR_TYPE, "the view's filetype has no room for data");
    if (__builtin_mul_overflow(etypes, view->etype_bytes, &start) ||
        __builtin_add_overflow(start, bytes, &end) || (bytes && !reaches(view, (size_t)end - 1)))
        return fs_error(MPI_ERR_ARG, "%zu bytes at offset %jd of the view lie outside any file",
                        bytes, (intmax_t)etypes);
    *position = (size_t)start;
    return MPI_SUCCESS;
}

off_t fs_view_offset(const fs_view *view, size_t position) {
    const fs_datatype *tile = view->tile;
    if (tile->dense) return view->displacement + tile->true_lb + (off_t)position;
    fs_run run;
    fs_datatype_runs(tile, position, &(size_t){1}, &run, 1);
    return view->displacement + run.offset;
}

int fs_view_byte_offset(const fs_view *view, MPI_Offset etypes, off_t *out) {
    size_t position;
    FS_TRY(fs_view_locate(view, etypes, view->tile->size ? 1 : 0, &position));
    *out = fs_view_offset(view, position);
    return MPI_SUCCESS;
}

// Programs often shrink a filetype's extent, so that its tiles would overlap, and use only one.
bool fs_view_ascends(const fs_view *view, size_t position, size_t bytes) {
    const fs_datatype *tile = view->tile;
    return view->ascends &&
           (tile->extent >= tile->true_extent || position % tile->size + bytes <= tile->size);
}

size_t fs_view_bytes_before(const fs_view *view, size_t position, size_t bytes, off_t offset) {
    size_t low = 0, high = bytes;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (fs_view_offset(view, position + middle) < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

MPI_Offset fs_view_end(const fs_view *view, off_t size) {
    const fs_datatype *tile = view->tile;
    if (size <= view->displacement || tile->size == 0) return 0;
    size_t tiles = tile->extent > 0 ? (size_t)((size - view->displacement) / tile->extent) + 1 : 1;
    tiles = FS_MIN(tiles, PTRDIFF_MAX / tile->size);
    size_t bytes = fs_view_bytes_before(view, 0, tiles * tile->size, size);
    return (MPI_Offset)((bytes + view->etype_bytes - 1) / view->etype_bytes);
}

// Moving typed data, and reducing into it, grid by grid.
#include "datatype/grid.h"
#include "datatype/series.h"
#include "datatype/walk.h"

#include <string.h>

enum {
    // Data that two layouts cut differently goes through a buffer that the first-level cache holds.
    BOUNCE_BYTES = 8 * 1024,
    // Finding a place in both layouts costs about what bouncing this much does.
    DIRECT_BYTES = 2 * 1024,
    // Finding the next block in both costs about what bouncing this much does.
    LONG_BLOCK_BYTES = 2 * FS_CACHE_LINE,
};

void fs_runs_gather(void *packed, uintptr_t base, const fs_run *runs, size_t count) {
    uintptr_t next = (uintptr_t)packed;
    for (const fs_run *run = runs; run < runs + count; next += run->length * run->count, run++)
        fs_series_copy(&(fs_series){next, (ptrdiff_t)run->length},
                       &(fs_series){base + (uintptr_t)run->offset, run->stride}, run->length,
                       run->count);
}

void fs_runs_scatter(uintptr_t base, const fs_run *runs, size_t count, const void *packed) {
    uintptr_t next = (uintptr_t)packed;
    for (const fs_run *run = runs; run < runs + count; next += run->length * run->count, run++)
        fs_series_copy(&(fs_series){base + (uintptr_t)run->offset, run->stride},
                       &(fs_series){next, (ptrdiff_t)run->length}, run->length, run->count);
}

void fs_stretch_pack(fs_stretch *from, void *packed) {
    char *next = packed;
    for (fs_block_grid grid; fs_stretch_take_grid(from, &grid);
         next += fs_block_grid_bytes(&grid)) {
        fs_block_grid dense = fs_block_grid_packed(&grid, next);
        fs_block_grid_copy(&dense, &grid);
    }
}

void fs_stretch_unpack(fs_stretch *to, const void *packed) {
    const char *next = packed;
    for (fs_block_grid grid; fs_stretch_take_grid(to, &grid); next += fs_block_grid_bytes(&grid)) {
        fs_block_grid dense = fs_block_grid_packed(&grid, next);
        fs_block_grid_copy(&grid, &dense);
    }
}

// For a pair with padding inside, which the kernels take only packed.
static FS_NOINLINE void reduce_bounced(fs_stretch *inout, const char *in, fs_kernel *kernel,
                                       size_t element_bytes) {
    char bounce[BOUNCE_BYTES];
    size_t most = sizeof bounce - sizeof bounce % element_bytes;
    for (size_t left = inout->bytes, bytes; left > 0; left -= bytes, in += bytes) {
        inout->bytes = bytes = FS_MIN(left, most);
        fs_stretch again = *inout;
        fs_stretch_pack(inout, bounce);
        kernel(bounce, in, bytes / element_bytes);
        fs_stretch_unpack(&again, bounce);
    }
}

void fs_stretch_reduce(fs_stretch *inout, const void *in, unsigned op, uint8_t type_index) {
    const fs_datatype *element = &fs_predefined_types[type_index];
    const fs_kernels_of_op *kernels = &fs_kernels[fs_arithmetic_of[type_index]][op];
    if (!element->is_block) {
        reduce_bounced(inout, in, kernels->on_array, element->size);
        return;
    }
    const char *next = in;
    for (fs_block_grid grid; fs_stretch_take_grid(inout, &grid);
         next += fs_block_grid_bytes(&grid)) {
        fs_block_grid dense = fs_block_grid_packed(&grid, next);
        fs_block_grid_reduce(&grid, &dense, kernels, element->size);
    }
}

// Takes the pieces that are contiguous in both buffers in turn. Without a kernel, it copies them.
FS_ALWAYS_INLINE void walk_both(const fs_buffer *inout, const fs_buffer *in, size_t position,
                                size_t bytes, fs_kernel *kernel, size_t element_bytes) {
    size_t end = position + bytes;
    fs_block_walk to = {inout, end, .position = position}, from = {in, end, .position = position};
    for (size_t length; position < end; position += length) {
        if (position == to.position + to.length) fs_block_walk_next(&to);
        if (position == from.position + from.length) fs_block_walk_next(&from);
        length = FS_MIN(to.position + to.length, from.position + from.length) - position;
        void *target = (void *)(to.address + position - to.position);
        const void *source = (const void *)(from.address + position - from.position);
        kernel ? kernel(target, source, length / element_bytes) : fs_copy(target, source, length);
    }
}

void fs_buffer_reduce(const fs_buffer *inout, const fs_buffer *in, size_t position, size_t bytes,
                      unsigned op) {
    const fs_datatype *element = inout->type->basic;
    walk_both(inout, in, position, bytes, fs_kernel_for(op, element->index), element->size);
}

// Most transfers are all of one element of a simple type, or of an array of structures. That is one
// grid, which needs no search.
FS_ALWAYS_INLINE bool is_one_grid(const fs_buffer *buffer, size_t bytes, fs_block_grid *out) {
    const fs_layout *layout = buffer->type->layout;
    if (bytes != fs_buffer_bytes(buffer) || !layout) return false;
    const fs_loop *left = fs_layout_first_row(layout, out), *end = layout->loops + layout->depth;
    out->blocks.address += buffer->base;
    if (buffer->count > 1) {
        out->rows = (fs_loop){buffer->count, buffer->type->extent};
        return layout->list.offsets && left == end;
    }
    if (left < end) out->rows = *left++;
    return left == end;
}

typedef enum { PACK, UNPACK } direction;

static FS_NOINLINE void move_stretches(const fs_buffer *buffer, size_t position, size_t bytes,
                                       char *packed, direction way) {
    fs_block_grid grid;
    if (is_one_grid(buffer, bytes, &grid)) {
        fs_block_grid dense = fs_block_grid_packed(&grid, packed);
        fs_block_grid_copy(way == PACK ? &dense : &grid, way == PACK ? &grid : &dense);
        return;
    }
    for (size_t done = 0, moved; done < bytes; done += moved) {
        fs_stretch stretch;
        fs_buffer_stretch(buffer, position + done, bytes - done, &stretch);
        moved = stretch.bytes;
        if (way == PACK)
            fs_stretch_pack(&stretch, packed + done);
        else
            fs_stretch_unpack(&stretch, packed + done);
    }
}

void fs_buffer_pack(const fs_buffer *from, size_t position, size_t bytes, void *packed) {
    if (bytes == 0) return;
    if (fs_buffer_is_contiguous(from))
        fs_copy(packed, fs_buffer_start(from) + position, bytes);
    else
        move_stretches(from, position, bytes, packed, PACK);
}

void fs_buffer_unpack(const fs_buffer *to, size_t position, size_t bytes, const void *packed) {
    if (bytes == 0) return;
    if (fs_buffer_is_contiguous(to))
        fs_copy(fs_buffer_start(to) + position, packed, bytes);
    else
        move_stretches(to, position, bytes, (char *)packed, UNPACK);
}

// Cuts two grids to the same shape, if their blocks are alike.
static bool match(fs_block_grid *one, fs_block_grid *other) {
    if (one->length != other->length || one->starts != other->starts) return false;
    if (one->count != other->count) {
        const fs_block_grid *shorter = one->count < other->count ? one : other;
        one->count = other->count = shorter->count;
        one->row_bytes = other->row_bytes = shorter->row_bytes;
        one->rows.count = 1;
    }
    one->rows.count = other->rows.count = FS_MIN(one->rows.count, other->rows.count);
    return true;
}

// Copies the start of two stretches of the same size, and returns how many bytes.
static size_t copy_some(fs_stretch *to, fs_stretch *from) {
    fs_block_grid target, source;
    fs_stretch_first_grid(to, &target);
    fs_stretch_first_grid(from, &source);
    size_t enough = FS_MIN(to->bytes, DIRECT_BYTES);
    size_t room = fs_block_grid_length(&target, 0), ready = fs_block_grid_length(&source, 0);
    if (match(&target, &source) && fs_block_grid_bytes(&target) >= enough) {
        fs_block_grid_copy(&target, &source);
        return fs_block_grid_bytes(&target);
    }
    if (room >= FS_MAX(ready, enough)) {
        from->bytes = room;
        fs_stretch_pack(from, (void *)fs_series_at(&target.blocks, 0));
        return room;
    }
    if (ready >= enough) {
        to->bytes = ready;
        fs_stretch_unpack(to, (const void *)fs_series_at(&source.blocks, 0));
        return ready;
    }
    _Alignas(FS_CACHE_LINE) char bounce[BOUNCE_BYTES];
    size_t bytes = to->bytes = from->bytes = FS_MIN(to->bytes, sizeof bounce);
    fs_stretch_pack(from, bounce);
    fs_stretch_unpack(to, bounce);
    return bytes;
}

static FS_NOINLINE void copy_scattered(const fs_buffer *to, const fs_buffer *from, size_t position,
                                       size_t bytes) {
    fs_block_grid into, out_of;
    if (is_one_grid(to, bytes, &into) && is_one_grid(from, bytes, &out_of) &&
        into.count == out_of.count && match(&into, &out_of)) {
        fs_block_grid_copy(&into, &out_of);
        return;
    }
    if (fs_buffers_block_bytes(to, from) >= LONG_BLOCK_BYTES) {
        walk_both(to, from, position, bytes, NULL, 1);
        return;
    }
    for (size_t end = position + bytes; position < end;) {
        fs_stretch target, source;
        fs_buffer_stretch(to, position, end - position, &target);
        fs_buffer_stretch(from, position, target.bytes, &source);
        target.bytes = source.bytes;
        position += copy_some(&target, &source);
    }
}

// Whether both are the same few structures, which do not repay the setting up of grids.
static bool are_few_structures(const fs_buffer *to, const fs_buffer *from, size_t bytes) {
    enum { FEW = 2 }; // from then on, a grid may go by columns
    const fs_layout *layout = to->type->layout;
    return to->type == from->type && to->count <= FEW && bytes == fs_buffer_bytes(to) && layout &&
           layout->list.starts && layout->depth == 0;
}

static void copy_structures(const fs_buffer *to, const fs_buffer *from) {
    const fs_layout *layout = to->type->layout;
    const fs_block_list *list = &layout->list;
    for (size_t i = 0; i < to->count; i++) {
        uintptr_t start = layout->origin + i * (uintptr_t)to->type->extent;
        fs_series_copy_unequal(&(fs_series){to->base + start, 0, list->offsets},
                               &(fs_series){from->base + start, 0, list->offsets}, list->starts,
                               list->count);
    }
}

void fs_buffer_copy(const fs_buffer *to, const fs_buffer *from, size_t position, size_t bytes) {
    if (bytes == 0) return;
    if (fs_buffer_is_contiguous(from))
        fs_buffer_unpack(to, position, bytes, fs_buffer_start(from) + position);
    else if (fs_buffer_is_contiguous(to))
        move_stretches(from, position, bytes, fs_buffer_start(to) + position, PACK);
    else if (are_few_structures(to, from, bytes))
        copy_structures(to, from);
    else
        copy_scattered(to, from, position, bytes);
}

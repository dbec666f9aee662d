// Moving typed data. Every copy goes straight from its source to its destination.
#include "datatype/datatype.h"
#include "datatype/series.h"

#include <string.h>

enum { RUNS_AT_ONCE = 32 };

static fs_series series_of(uintptr_t base, const fs_run *run) {
    return (fs_series){base + (uintptr_t)run->offset, run->stride};
}

void fs_runs_gather(void *packed, uintptr_t base, const fs_run *runs, size_t count) {
    uintptr_t next = (uintptr_t)packed;
    for (const fs_run *run = runs; run < runs + count; next += run->length * run->count, run++)
        fs_series_copy((fs_series){next, (ptrdiff_t)run->length}, series_of(base, run), run->length,
                       run->count);
}

void fs_runs_scatter(uintptr_t base, const fs_run *runs, size_t count, const void *packed) {
    uintptr_t next = (uintptr_t)packed;
    for (const fs_run *run = runs; run < runs + count; next += run->length * run->count, run++)
        fs_series_copy(series_of(base, run), (fs_series){next, (ptrdiff_t)run->length}, run->length,
                       run->count);
}

typedef enum { GATHER, SCATTER } direction;

FS_NOINLINE static void move_runs(const fs_buffer *buffer, size_t position, size_t bytes,
                                  char *packed, direction way) {
    fs_run runs[RUNS_AT_ONCE];
    for (size_t done = 0, step; done < bytes; done += step) {
        step = bytes - done;
        size_t count = fs_datatype_runs(buffer->type, position + done, &step, runs, RUNS_AT_ONCE);
        if (way == GATHER)
            fs_runs_gather(packed + done, buffer->base, runs, count);
        else
            fs_runs_scatter(buffer->base, runs, count, packed + done);
    }
}

void fs_buffer_pack(const fs_buffer *from, size_t position, size_t bytes, void *packed) {
    if (bytes == 0) return;
    if (fs_buffer_is_contiguous(from))
        memmove(packed, fs_buffer_start(from) + position, bytes);
    else
        move_runs(from, position, bytes, packed, GATHER);
}

void fs_buffer_unpack(const fs_buffer *to, size_t position, size_t bytes, const void *packed) {
    if (bytes == 0) return;
    if (fs_buffer_is_contiguous(to))
        memmove(fs_buffer_start(to) + position, packed, bytes);
    else
        move_runs(to, position, bytes, (char *)packed, SCATTER);
}

// One side of a copy between two scattered buffers.
typedef struct {
    const fs_buffer *buffer;
    fs_run *run, *end; // `run` shrinks from the front as its blocks are used up
    size_t used;       // bytes of its first block
    fs_run runs[RUNS_AT_ONCE];
} cursor;

static void cursor_start(cursor *side, const fs_buffer *buffer) {
    side->buffer = buffer;
    side->run = side->end = side->runs;
    side->used = 0;
}

// Returns the bytes that are left in the current block.
static size_t cursor_fill(cursor *side, size_t position, size_t bytes) {
    if (side->run == side->end) {
        side->run = side->runs;
        side->end = side->runs + fs_datatype_runs(side->buffer->type, position, &bytes, side->runs,
                                                  RUNS_AT_ONCE);
    }
    return side->run->length - side->used;
}

// Pieces of `length` bytes are either the run's blocks, or cut from its current block.
static size_t cursor_pieces(const cursor *side, size_t length) {
    const fs_run *run = side->run;
    return length == run->length ? run->count : (run->length - side->used) / length;
}

static fs_series cursor_take(cursor *side, size_t length, size_t count) {
    fs_run *run = side->run;
    fs_series pieces = series_of(side->buffer->base + side->used, run);
    size_t blocks = count;
    if (length != run->length) {
        pieces.stride = (ptrdiff_t)length;
        side->used += length * count;
        if (side->used < run->length) return pieces;
        side->used = 0;
        blocks = 1;
    }
    run->count -= blocks;
    if (run->count)
        run->offset += (ptrdiff_t)blocks * run->stride;
    else
        side->run++;
    return pieces;
}

FS_NOINLINE static void copy_scattered(const fs_buffer *to, const fs_buffer *from, size_t position,
                                       size_t bytes) {
    cursor target, source;
    cursor_start(&target, to);
    cursor_start(&source, from);
    while (bytes) {
        size_t room = cursor_fill(&target, position, bytes);
        size_t ready = cursor_fill(&source, position, bytes);
        size_t length = FS_MIN(room, ready);
        size_t count = FS_MIN(cursor_pieces(&target, length), cursor_pieces(&source, length));
        fs_series_copy(cursor_take(&target, length, count), cursor_take(&source, length, count),
                       length, count);
        position += length * count;
        bytes -= length * count;
    }
}

void fs_buffer_copy(const fs_buffer *to, const fs_buffer *from, size_t position, size_t bytes) {
    if (bytes == 0) return;
    if (fs_buffer_is_contiguous(from))
        fs_buffer_unpack(to, position, bytes, fs_buffer_start(from) + position);
    else if (fs_buffer_is_contiguous(to))
        move_runs(from, position, bytes, fs_buffer_start(to) + position, GATHER);
    else
        copy_scattered(to, from, position, bytes);
}

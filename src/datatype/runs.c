// From positions in the packed stream to places in memory, and to counts of elements.
#include "datatype/datatype.h"

typedef struct {
    fs_run *runs;
    size_t used, capacity;
    size_t wanted; // bytes not yet listed
    bool full;
} run_list;

static bool finished(const run_list *list) { return list->wanted == 0 || list->full; }

// Extends `last` by `next` if that touches it, or goes on in its rhythm.
static bool merge(fs_run *last, const fs_run *next) {
    ptrdiff_t gap = next->offset - last->offset - (ptrdiff_t)(last->count - 1) * last->stride;
    if (last->count == 1 && next->count == 1 && gap == (ptrdiff_t)last->length) {
        last->length += next->length;
        return true;
    }
    if (last->length != next->length || (last->count > 1 && last->stride != gap) ||
        (next->count > 1 && next->stride != gap))
        return false;
    last->stride = gap;
    last->count += next->count;
    return true;
}

FS_ALWAYS_INLINE void append(run_list *list, fs_run run) {
    if (list->full) return;
    if (list->used == 0 || !merge(&list->runs[list->used - 1], &run)) {
        list->full = list->used == list->capacity;
        if (list->full) return;
        list->runs[list->used++] = run;
    }
    list->wanted -= run.length * run.count;
}

// Lists a run without its first `skip` bytes, and without what is not wanted at its end.
static void list_run(run_list *list, fs_run run, size_t skip) {
    if (skip == 0 && run.length * run.count <= list->wanted) {
        append(list, run);
        return;
    }
    size_t block = skip / run.length, within = skip % run.length;
    if (within) {
        ptrdiff_t start = run.offset + (ptrdiff_t)block++ * run.stride + (ptrdiff_t)within;
        append(list, (fs_run){start, FS_MIN(run.length - within, list->wanted), 1, 0});
    }
    size_t whole = FS_MIN(run.count - block, list->wanted / run.length);
    if (whole)
        append(list,
               (fs_run){run.offset + (ptrdiff_t)block * run.stride, run.length, whole, run.stride});
    block += whole;
    if (block < run.count && list->wanted)
        append(list, (fs_run){run.offset + (ptrdiff_t)block * run.stride, list->wanted, 1, 0});
}

// Turns `run` into `count` copies of itself, `stride` apart, if those are still one run.
static bool repeat(fs_run *run, size_t count, ptrdiff_t stride) {
    ptrdiff_t period;
    if (run->count == 0) return false;
    if (count == 1) return true;
    if (run->count == 1 && stride == (ptrdiff_t)run->length) {
        run->length *= count;
    } else if (run->count == 1) {
        run->count = count;
        run->stride = stride;
    } else if (!__builtin_mul_overflow(run->count, run->stride, &period) && period == stride) {
        run->count *= count;
    } else {
        return false;
    }
    return true;
}

typedef enum { IN_BYTES, IN_ELEMENTS } unit;

// The part that holds this position within one element of the type.
static const fs_part *part_at(const fs_datatype *type, size_t position, unit measure) {
    size_t low = 0, high = position ? type->part_count : 1;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        const fs_part *part = &type->parts[middle];
        if ((measure == IN_BYTES ? part->bytes_before : part->elements_before) <= position)
            low = middle;
        else
            high = middle;
    }
    return &type->parts[low];
}

static void list_copies(run_list *list, const fs_part *copies, ptrdiff_t origin, size_t skip);

// Lists a part of a type that lies at `origin`, without its first `skip` bytes.
FS_ALWAYS_INLINE void list_part(run_list *list, const fs_part *part, ptrdiff_t origin,
                                size_t skip) {
    fs_run run = part->type->run;
    run.offset += origin + part->offset;
    if (repeat(&run, part->count, part->stride))
        list_run(list, run, skip);
    else
        list_copies(list, part, origin, skip);
}

static void list_element(run_list *list, const fs_datatype *type, ptrdiff_t origin, size_t skip) {
    if (type->run.count) {
        fs_run run = type->run;
        run.offset += origin;
        list_run(list, run, skip);
        return;
    }
    const fs_part *part = part_at(type, skip, IN_BYTES), *end = type->parts + type->part_count;
    for (skip -= part->bytes_before; part < end && !finished(list); part++, skip = 0)
        list_part(list, part, origin, skip);
}

static void list_copies(run_list *list, const fs_part *copies, ptrdiff_t origin, size_t skip) {
    const fs_datatype *type = copies->type;
    size_t copy = skip ? skip / type->size : 0;
    for (skip -= copy * type->size; copy < copies->count && !finished(list); copy++, skip = 0)
        list_element(list, type, origin + copies->offset + (ptrdiff_t)copy * copies->stride, skip);
}

FS_NOINLINE static size_t list_array(const fs_datatype *type, size_t position, size_t *bytes,
                                     fs_run *runs, size_t capacity) {
    run_list list = {.runs = runs, .capacity = capacity, .wanted = *bytes};
    size_t last = position + *bytes - 1;
    fs_part array = {.count = last < type->size ? 1 : last / type->size + 1,
                     .stride = type->extent,
                     .type = (fs_datatype *)type};
    list_part(&list, &array, 0, position);
    *bytes -= list.wanted;
    return list.used;
}

size_t fs_datatype_runs(const fs_datatype *type, size_t position, size_t *bytes, fs_run *runs,
                        size_t capacity) {
    if (*bytes == 0 || capacity == 0) {
        *bytes = 0;
        return 0;
    }
    // The usual transfer is one whole element of a regular type.
    if (position != 0 || *bytes != type->size || type->run.count == 0)
        return list_array(type, position, bytes, runs, capacity);
    *runs = type->run;
    return 1;
}

bool fs_datatype_span(const fs_datatype *type, size_t count, ptrdiff_t *low, ptrdiff_t *high) {
    ptrdiff_t reach;
    return !__builtin_mul_overflow(count - 1, type->extent, &reach) &&
           !__builtin_add_overflow(type->true_lb, FS_MIN(reach, 0), low) &&
           !__builtin_add_overflow(type->true_lb + type->true_extent, FS_MAX(reach, 0), high);
}

MPI_Count fs_datatype_elements_in(const fs_datatype *type, size_t bytes) {
    if (type->size == 0) return bytes ? -1 : 0;
    size_t elements = 0;
    for (;;) {
        elements += bytes / type->size * type->elements;
        bytes %= type->size;
        if (bytes == 0) return (MPI_Count)elements;
        if (type->part_count == 0) return -1;
        const fs_part *part = part_at(type, bytes, IN_BYTES);
        elements += part->elements_before;
        bytes -= part->bytes_before;
        type = part->type;
    }
}

size_t fs_datatype_bytes_of(const fs_datatype *type, size_t elements) {
    if (type->size == 0) return 0;
    size_t bytes = 0;
    for (;;) {
        bytes += elements / type->elements * type->size;
        elements %= type->elements;
        if (elements == 0) return bytes;
        const fs_part *part = part_at(type, elements, IN_ELEMENTS);
        bytes += part->bytes_before;
        elements -= part->elements_before;
        type = part->type;
    }
}

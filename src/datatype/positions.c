// From positions in a type's packed stream to its parts, and to counts of elements.
#include "datatype/flatten.h"
#include "datatype/listing.h"

typedef enum { IN_BYTES, IN_ELEMENTS } unit;

static size_t start_of(const fs_part *part, unit measure) {
    return measure == IN_BYTES ? part->bytes_before : part->elements_before;
}

// The part that holds this position within one element of the type. Parts are often all alike, so
// the search starts where the position would then be.
static const fs_part *part_at(const fs_datatype *type, size_t position, unit measure) {
    size_t low = 0, high = type->part_count;
    size_t guess = high > 1 ? position / start_of(&type->parts[1], measure) : 0;
    if (guess + 1 < high && start_of(&type->parts[guess + 1], measure) > position) high = guess + 1;
    if (guess < high && start_of(&type->parts[guess], measure) <= position) low = guess;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (start_of(&type->parts[middle], measure) <= position)
            low = middle;
        else
            high = middle;
    }
    return &type->parts[low];
}

void fs_buffer_stretch(const fs_buffer *buffer, size_t position, size_t bytes, fs_stretch *out) {
    const fs_part whole = {0, buffer->count, buffer->type->extent, buffer->type}, *part = &whole;
    uintptr_t origin = buffer->base;
    while (FS_UNLIKELY(!part->type->layout)) {
        const fs_datatype *type = part->type;
        origin += (uintptr_t)part->offset + position / type->size * (uintptr_t)part->stride;
        position %= type->size;
        part = part_at(type, position, IN_BYTES);
        position -= part->bytes_before;
    }
    fs_part_layout(part, origin, &out->layout);
    out->position = position;
    out->bytes = FS_MIN(bytes, part->count * part->type->size - position);
}

bool fs_datatype_span(const fs_datatype *type, size_t count, ptrdiff_t *low, ptrdiff_t *high) {
    ptrdiff_t reach;
    return !__builtin_mul_overflow(count - 1, type->extent, &reach) &&
           !__builtin_add_overflow(type->true_lb, FS_MIN(reach, 0), low) &&
           !__builtin_add_overflow(type->true_lb + type->true_extent, FS_MAX(reach, 0), high);
}

// For counting, a listing is one part: its elements are all alike, wherever they lie.
static fs_part counted_part_at(const fs_datatype *type, size_t position, unit measure) {
    return type->listing ? (fs_part){.type = type->listing->element}
                         : *part_at(type, position, measure);
}

MPI_Count fs_datatype_elements_in(const fs_datatype *type, size_t bytes) {
    if (type->size == 0) return bytes ? -1 : 0;
    size_t elements = 0;
    for (;;) {
        elements += bytes / type->size * type->elements;
        bytes %= type->size;
        if (bytes == 0) return (MPI_Count)elements;
        if (type->part_count == 0) return -1;
        fs_part part = counted_part_at(type, bytes, IN_BYTES);
        elements += part.elements_before;
        bytes -= part.bytes_before;
        type = part.type;
    }
}

size_t fs_datatype_bytes_of(const fs_datatype *type, size_t elements) {
    if (type->size == 0) return 0;
    size_t bytes = 0;
    for (;;) {
        bytes += elements / type->elements * type->size;
        elements %= type->elements;
        if (elements == 0) return bytes;
        fs_part part = counted_part_at(type, elements, IN_ELEMENTS);
        bytes += part.bytes_before;
        elements -= part.elements_before;
        type = part.type;
    }
}

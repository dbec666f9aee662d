#include "datatype/external.h"

#include "datatype/arithmetic.h"
#include "datatype/listing.h"

#include <string.h>

typedef struct {
    unsigned char *next; // in the external form
    bool packing;
} stream;

// Where a native number of `size` bytes keeps the byte of this significance.
static size_t native_index(size_t significance, size_t size) {
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? significance : size - 1 - significance;
}

static void convert_bytes(stream *external, size_t external_size, unsigned char *native,
                          size_t size, bool is_signed) {
    unsigned char *bytes = external->next;
    if (!external->packing) memset(native, is_signed && bytes[0] > INT8_MAX ? UINT8_MAX : 0, size);
    for (size_t i = 0; i < external_size; i++) {
        unsigned char *here = &native[native_index(i, size)],
                      *there = &bytes[external_size - 1 - i];
        if (external->packing)
            *there = *here;
        else
            *here = *there;
    }
    external->next += external_size;
}

// Externally a long double is binary128, whatever it is here.
static void convert_long_double(stream *external, unsigned char *native) {
    long double value = 0;
    if (external->packing) memcpy(&value, native, sizeof value);
    fs_quad quad = value;
    convert_bytes(external, sizeof quad, (unsigned char *)&quad, sizeof quad, false);
    value = (long double)quad;
    if (!external->packing) memcpy(native, &value, sizeof value);
}

static void convert_scalar(stream *external, const fs_datatype *type, unsigned char *native) {
    fs_arithmetic arithmetic = fs_arithmetic_of[type->index];
    size_t numbers = fs_arithmetic_between(type, FS_AS_HALF_COMPLEX, FS_AS_QUAD_COMPLEX) ? 2 : 1;
    size_t size = type->size / numbers;
    for (size_t i = 0; i < numbers; i++, native += size) {
        if (arithmetic == FS_AS_LONG_DOUBLE || arithmetic == FS_AS_LONG_DOUBLE_COMPLEX)
            convert_long_double(external, native);
        else
            convert_bytes(external, type->external_size / numbers, native, size,
                          fs_arithmetic_between(type, FS_AS_INT8, FS_AS_INT128));
    }
}

static void convert(stream *external, const fs_part *part, uintptr_t origin) {
    const fs_datatype *type = part->type;
    uintptr_t address = origin + (uintptr_t)part->offset;
    for (size_t copy = 0; copy < part->count; copy++, address += (uintptr_t)part->stride) {
        if (type->part_count == 0) convert_scalar(external, type, (unsigned char *)address);
        for (size_t i = 0; i < type->part_count; i++) {
            fs_part inner = fs_datatype_part(type, i);
            convert(external, &inner, address);
        }
    }
}

static void convert_buffer(stream external, const fs_buffer *buffer) {
    fs_part all = {.count = buffer->count, .stride = buffer->type->extent, .type = buffer->type};
    if (buffer->type->size) convert(&external, &all, buffer->base);
}

void fs_external_pack(const fs_buffer *from, void *external) {
    convert_buffer((stream){external, true}, from);
}

void fs_external_unpack(const fs_buffer *to, const void *external) {
    convert_buffer((stream){(unsigned char *)external, false}, to);
}

#include "osc/hostile/delayed.h"

#include <stdlib.h>

#define MOST_COPIED_BYTES (64 * FS_MIB)

static size_t copied_bytes; // by all of this rank's operations

static void for_each_type(const fs_osc_operation *operation, void (*visit)(fs_datatype *)) {
    visit(operation->target.type);
    if (fs_osc_sends(operation->verb, operation->op)) visit(operation->origin.type);
    if (fs_osc_fetches(operation->verb)) visit(operation->result.type);
}

static void retain(fs_datatype *type) { fs_datatype_retain(type); }

void fs_delayed_retain_types(const fs_delayed *delayed) {
    for_each_type(&delayed->operation, retain);
}

// An accumulate's operands stay elements, with any padding that those have. Those of a
// compare-and-swap are on its caller's stack, so they cannot wait for room.
bool fs_delayed_copy_origin(fs_delayed *delayed) {
    if (delayed->copy) return true;
    fs_osc_operation *operation = &delayed->operation;
    fs_buffer *origin = &operation->origin;
    fs_datatype *element =
        operation->verb == FS_OSC_ACCUMULATE ? origin->type->basic : FS_TYPE(MPI_BYTE);
    size_t count = fs_buffer_bytes(origin) / element->size, bytes = count * (size_t)element->extent;
    if (operation->verb == FS_OSC_COMPARE_SWAP)
        delayed->copy = fs_allocate(bytes);
    else if (copied_bytes + bytes <= MOST_COPIED_BYTES)
        delayed->copy = malloc(bytes);
    if (!delayed->copy) return false;
    copied_bytes += delayed->copy_bytes = bytes;
    fs_buffer copy = {(uintptr_t)delayed->copy, count, element};
    fs_buffer_copy(&copy, origin, 0, fs_buffer_bytes(origin));
    fs_datatype_retain(element);
    fs_datatype_release(origin->type);
    *origin = copy;
    return true;
}

void fs_delayed_release(fs_delayed *delayed) {
    for_each_type(&delayed->operation, fs_datatype_release);
    copied_bytes -= delayed->copy_bytes;
    free(delayed->copy);
}

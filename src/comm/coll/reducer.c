#include "comm/coll/reducer.h"

#include "core/callback.h"

#include <limits.h>
#include <stdlib.h>

void fs_reducer_lifetime_release(fs_reducer_lifetime *lifetime) {
    if (--lifetime->references > 0) return;
    if (lifetime->destructor) lifetime->destructor(lifetime->state);
    free(lifetime);
}

static void apply_kernel(fs_kernel *kernel, const fs_buffer *in, const fs_buffer *inout) {
    size_t bytes = fs_buffer_bytes(inout), element = inout->type->basic->size;
    if (inout->type->dense) {
        kernel(fs_buffer_start(inout), fs_buffer_start(in), bytes / element);
        return;
    }
    // Kernels take packed elements.
    char left[4 * FS_KIB], right[sizeof left];
    size_t most = sizeof left / element * element;
    for (size_t position = 0; position < bytes; position += most) {
        size_t piece = FS_MIN(most, bytes - position);
        fs_buffer_pack(in, position, piece, left);
        fs_buffer_pack(inout, position, piece, right);
        kernel(right, left, piece / element);
        fs_buffer_unpack(inout, position, piece, right);
    }
}

static void apply_user(const fs_reducer *reducer, uintptr_t in, const fs_buffer *inout) {
    for (size_t done = 0; done < inout->count; done += INT_MAX) {
        uintptr_t offset = done * (uintptr_t)inout->type->extent;
        int count = (int)FS_MIN(inout->count - done, INT_MAX);
        MPI_Datatype type = reducer->type_handle;
        reducer->user((void *)(in + offset), (void *)(inout->base + offset), &count, &type);
    }
}

void fs_reducer_apply(const fs_reducer *reducer, uintptr_t in, const fs_buffer *inout) {
    if (fs_buffer_bytes(inout) == 0) return;
    if (reducer->kernel) {
        apply_kernel(reducer->kernel, &(fs_buffer){in, inout->count, inout->type}, inout);
        return;
    }
    fs_callback_frame frame = fs_callback_begin();
    if (reducer->user)
        apply_user(reducer, in, inout);
    else
        reducer->user_large((void *)in, (void *)inout->base, &(MPI_Count){(MPI_Count)inout->count},
                            &(MPI_Datatype){reducer->type_handle});
    fs_callback_end(frame);
}

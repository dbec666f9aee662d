#include "osc/fragment/operation.h"

#include "core/cma.h"
#include "core/error.h"
#include "datatype/walk.h"

#include <limits.h>
#include <string.h>

static size_t whole_elements(size_t bytes, const fs_datatype *element) {
    return bytes - bytes % element->size;
}

// A fragment that lies within one block needs no layout.
static void find_blocks(const fs_buffer *target, size_t position, const fs_datatype *element,
                        fs_osc_slicer *slice, fs_fragment *fragment, fs_stretch *blocks) {
    fs_buffer_stretch(target, position, fragment->bytes, blocks);
    if (slice) slice(blocks);
    if (!element->is_block) blocks->bytes = whole_elements(blocks->bytes, element);
    fragment->bytes = (uint32_t)blocks->bytes;
    fs_block_grid first;
    fs_stretch_first_grid(blocks, &first);
    bool is_one_block = fs_block_grid_length(&first, 0) == blocks->bytes;
    fragment->address = is_one_block ? fs_series_at(&first.blocks, 0) : blocks->layout.origin;
    fragment->layout_bytes = is_one_block ? 0 : (uint8_t)fs_encoded_layout_bytes(&blocks->layout);
}

fs_fragment fs_fragment_cut(const fs_osc_operation *operation, size_t position, size_t limit,
                            fs_osc_slicer *slice, fs_stretch *blocks) {
    const fs_buffer *target = &operation->target;
    const fs_datatype *element =
        fs_osc_verb_is_atomic(operation->verb) ? target->type->basic : FS_TYPE(MPI_BYTE);
    size_t left = operation->bytes - position;
    fs_fragment fragment = {(uint8_t)operation->verb, (uint8_t)operation->op, element->index,
                            .bytes =
                                (uint32_t)(left > limit ? whole_elements(limit, element) : left)};
    if (fs_buffer_is_contiguous(target))
        fragment.address = (uintptr_t)fs_buffer_start(target) + position;
    else
        find_blocks(target, position, element, slice, &fragment, blocks);
    return fragment;
}

void fs_osc_require_attach(int status) {
    if (status != MPI_SUCCESS) fs_fatal("%s; was the window's memory freed?", fs_error_cause());
}

// A fragment, and how to reach its blocks.
typedef struct {
    const fs_fragment *fragment;
    const fs_stretch *blocks; // if the fragment has a layout
    const fs_reach *reach;
} place;

static void attach(const fs_reach *reach, fs_cma_direction direction, char **packed,
                   struct iovec *blocks, size_t count) {
    struct iovec local = {*packed, 0};
    for (size_t i = 0; i < count; i++) local.iov_len += blocks[i].iov_len;
    *packed += local.iov_len;
    fs_osc_require_attach(fs_cma_copy_vectors(reach->owner, direction, &local, 1, blocks, count));
}

static FS_NOINLINE void copy_by_cma(const place *to, fs_cma_direction direction, char *packed) {
    struct iovec blocks[IOV_MAX];
    size_t count = 0;
    if (!to->fragment->layout_bytes) {
        blocks[count++] = (struct iovec){(void *)to->fragment->address, to->fragment->bytes};
    } else {
        for (fs_block_walk walk = {.stretch = *to->blocks}; fs_block_walk_next(&walk);) {
            if (count == IOV_MAX) {
                attach(to->reach, direction, &packed, blocks, count);
                count = 0;
            }
            blocks[count++] = (struct iovec){(void *)walk.address, walk.length};
        }
    }
    attach(to->reach, direction, &packed, blocks, count);
}

static void *mapped_start(const place *to) {
    return (void *)(to->fragment->address + to->reach->shift);
}

static fs_stretch *mapped_blocks(const place *to, fs_stretch *storage) {
    *storage = *to->blocks;
    storage->layout.origin += to->reach->shift;
    return storage;
}

static void gather(const place *from, void *packed) {
    fs_stretch storage;
    if (from->reach->by_cma)
        copy_by_cma(from, FS_CMA_READ, packed);
    else if (from->fragment->layout_bytes)
        fs_stretch_pack(mapped_blocks(from, &storage), packed);
    else
        fs_copy(packed, mapped_start(from), from->fragment->bytes);
}

static void scatter(const place *to, const void *packed) {
    fs_stretch storage;
    if (to->reach->by_cma)
        copy_by_cma(to, FS_CMA_WRITE, (char *)packed);
    else if (to->fragment->layout_bytes)
        fs_stretch_unpack(mapped_blocks(to, &storage), packed);
    else
        fs_copy(mapped_start(to), packed, to->fragment->bytes);
}

static void combine(const place *to, const char *outbound, void *inbound) {
    char *scratch = to->reach->scratch;
    const fs_fragment *fragment = to->fragment;
    fs_stretch storage;
    bool fetches = fs_osc_fetches(fragment->verb);
    if (fetches) gather(to, inbound);
    if (fragment->op == FS_OP_NO_OP) return;
    if (fragment->op == FS_OP_REPLACE) {
        if (fragment->verb != FS_OSC_COMPARE_SWAP ||
            !memcmp(inbound, outbound + fragment->bytes, fragment->bytes))
            scatter(to, outbound);
    } else if (to->reach->by_cma) {
        assert(fragment->bytes <= FS_CONTEXT_SCRATCH_BYTES);
        fetches ? (void)memcpy(scratch, inbound, fragment->bytes) : gather(to, scratch);
        fs_fragment_reduce(fragment, scratch, outbound);
        scatter(to, scratch);
    } else if (fragment->layout_bytes) {
        fs_stretch_reduce(mapped_blocks(to, &storage), outbound, fragment->op, fragment->type);
    } else {
        fs_fragment_reduce(fragment, mapped_start(to), outbound);
    }
}

fs_stripes fs_fragment_stripes(const fs_fragment *fragment, const fs_stretch *blocks, int owner) {
    uintptr_t low = fragment->address, high = low + fragment->bytes;
    if (fragment->layout_bytes) fs_layout_span(&blocks->layout, &low, &high);
    return fs_stripes_of(&fs_node.mailboxes[owner], low, high);
}

static bool combine_locked(const place *to, const void *outbound, void *inbound) {
    fs_stripes stripes = fs_fragment_stripes(to->fragment, to->blocks, to->reach->owner);
    if (!fs_stripes_try(stripes)) return false;
    combine(to, outbound, inbound);
    fs_stripes_unlock(stripes);
    return true;
}

bool fs_fragment_apply(const fs_fragment *fragment, const fs_stretch *blocks, const void *outbound,
                       void *inbound, const fs_reach *reach) {
    const place target = {fragment, blocks, reach};
    if (fragment->verb == FS_OSC_PUT)
        scatter(&target, outbound);
    else if (fragment->verb == FS_OSC_GET)
        gather(&target, inbound);
    else if (reach->has_all_stripes)
        combine(&target, outbound, inbound);
    else
        return combine_locked(&target, outbound, inbound);
    return true;
}

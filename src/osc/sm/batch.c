#include "osc/sm/batch.h"

#include "core/cma.h"

#include <limits.h>

static fs_fragment *fragment_at(fs_batch *batch, size_t offset) {
    return (fs_fragment *)(batch->entries + offset);
}

// A system call costs as much as hundreds of small copies, so a row of contiguous puts, or of
// gets, shares one. Returns the offset after the row.
static size_t attach_row(fs_batch *batch, size_t offset, int owner) {
    struct iovec local[IOV_MAX], remote[IOV_MAX];
    unsigned verb = fragment_at(batch, offset)->verb;
    size_t count = 0;
    while (offset < batch->used && count < IOV_MAX) {
        fs_fragment *fragment = fragment_at(batch, offset);
        if (fragment->verb == FS_BATCH_PADDING) {
            offset += fragment->bytes;
            continue;
        }
        if (fragment->verb != verb || fragment->layout_bytes) break;
        local[count] = (struct iovec){fragment + 1, fragment->bytes};
        remote[count++] = (struct iovec){(void *)fragment->address, fragment->bytes};
        offset += fs_batch_layout_at(fragment);
    }
    fs_cma_direction direction = verb == FS_OSC_PUT ? FS_CMA_WRITE : FS_CMA_READ;
    fs_osc_require_attach(fs_cma_copy_vectors(owner, direction, local, count, remote, count));
    return offset;
}

// Returns the size of the fragment's layout and list, which are at `encoded`.
FS_ALWAYS_INLINE size_t read_blocks(const fs_fragment *fragment, const char *encoded,
                                    fs_stretch *blocks) {
    if (!fragment->layout_bytes) return 0;
    const fs_encoded_layout *layout = (const fs_encoded_layout *)encoded;
    const fs_encoded_list *list = (const fs_encoded_list *)(encoded + fragment->layout_bytes);
    fs_fragment_decode(fragment, layout, list, blocks);
    return fragment->layout_bytes +
           (layout->length ? 0 : fs_encoded_list_bytes(list->count, list->length));
}

// The target's copy to or from the origin's buffer. If that fails, it leaves the work, and the
// complaint, to the origin.
static bool attach_to_origin(fs_batch *batch, const fs_batch_reference *entry, int origin,
                             void *here) {
    const fs_fragment *fragment = &entry->fragment;
    fs_cma_direction direction = fs_osc_fetches(fragment->verb) ? FS_CMA_WRITE : FS_CMA_READ;
    bool has_copied =
        fs_cma_allowed(origin) &&
        fs_cma_copy(origin, direction, here, entry->origin_address, fragment->bytes) == MPI_SUCCESS;
    if (!has_copied) batch->is_refused = true;
    return has_copied;
}

static bool follow(fs_batch *batch, const fs_batch_reference *entry, const fs_stretch *blocks,
                   const fs_reach *reach, int origin) {
    const fs_fragment *fragment = &entry->fragment;
    void *buffer = (void *)entry->origin_address;
    if (reach->by_cma) return fs_fragment_apply(fragment, blocks, buffer, buffer, reach);
    if (!fragment->layout_bytes && !fs_osc_verb_is_atomic(fragment->verb))
        return attach_to_origin(batch, entry, origin, (void *)fragment->address);
    if (fs_osc_fetches(fragment->verb))
        return fs_fragment_apply(fragment, blocks, NULL, reach->scratch, reach) &&
               attach_to_origin(batch, entry, origin, reach->scratch);
    return attach_to_origin(batch, entry, origin, reach->scratch) &&
           fs_fragment_apply(fragment, blocks, reach->scratch, NULL, reach);
}

// Each of these three returns the size of the entry, or 0 if it cannot be done now.

static size_t apply_reference(fs_batch *batch, const fs_batch_reference *entry,
                              const fs_reach *reach, int origin) {
    fs_stretch blocks;
    size_t entry_bytes =
        sizeof *entry + read_blocks(&entry->fragment, (const char *)(entry + 1), &blocks);
    return follow(batch, entry, &blocks, reach, origin) ? entry_bytes : 0;
}

static size_t apply_raise(const fs_batch_raise *entry, const fs_reach *reach) {
    fs_osc_raise((void *)(reach->by_cma ? entry->origin_address : entry->target_address),
                 reach->owner);
    return sizeof *entry;
}

static size_t apply_entry(fs_fragment *fragment, const fs_reach *reach) {
    char *entry = (char *)fragment;
    size_t layout_at = fs_batch_layout_at(fragment);
    fs_stretch blocks;
    size_t entry_bytes = layout_at + read_blocks(fragment, entry + layout_at, &blocks);
    char *inbound = entry + fs_batch_inbound_at(fragment);
    bool is_staged = fragment->layout_bytes && !reach->by_cma &&
                     fs_fragment_inbound(fragment) >= FS_BATCH_BULK_BYTES;
    if (!fs_fragment_apply(fragment, &blocks, fragment + 1, is_staged ? reach->scratch : inbound,
                           reach))
        return 0;
    if (is_staged) fs_copy(inbound, reach->scratch, fragment->bytes);
    return entry_bytes;
}

// A target spends most of its time on rows of small contiguous entries with one verb, so those
// have a loop of their own. For accumulates it holds all stripes. Returns the offset after the row.
FS_ALWAYS_INLINE size_t apply_row(fs_batch *batch, size_t offset, fs_osc_verb verb) {
    for (size_t used = batch->used; offset < used;) {
        fs_fragment *fragment = fragment_at(batch, offset);
        if (fragment->verb != verb || fragment->layout_bytes) break;
        void *memory = (void *)fragment->address, *data = fragment + 1;
        offset += sizeof *fragment + fs_align_up(fragment->bytes, 8);
        if (verb == FS_OSC_ACCUMULATE)
            fs_fragment_reduce(fragment, memory, data);
        else
            fs_copy(verb == FS_OSC_PUT ? memory : data, verb == FS_OSC_PUT ? data : memory,
                    fragment->bytes);
    }
    return offset;
}

// Returns the offset after the row of contiguous puts, or of gets.
static size_t copy_row(fs_batch *batch, size_t offset, const fs_reach *reach) {
    if (reach->by_cma) return attach_row(batch, offset, reach->owner);
    return fragment_at(batch, offset)->verb == FS_OSC_PUT ? apply_row(batch, offset, FS_OSC_PUT)
                                                          : apply_row(batch, offset, FS_OSC_GET);
}

// Taking a stripe waits for the stores before it, and so keeps the cache misses of a row of
// accumulates from overlapping. A target that meets a long row takes all the stripes for its rest.
// Returns the offset after the row, or of the entry that cannot be done now.
static size_t apply_accumulates(fs_batch *batch, size_t offset, fs_reach reach) {
    fs_stripes all = fs_stripes_all(&fs_node.mailboxes[reach.owner]);
    for (size_t count = 1, done = 1; offset < batch->used && done > 0; offset += done, count++) {
        fs_fragment *fragment = fragment_at(batch, offset);
        if (fragment->verb >= FS_OSC_VERBS || !fs_osc_verb_is_atomic(fragment->verb)) break;
        if (count == FS_NODE_STRIPES) reach.has_all_stripes = fs_stripes_try_all(all.owner);
        done = reach.has_all_stripes ? apply_row(batch, offset, FS_OSC_ACCUMULATE) - offset : 0;
        if (done == 0) done = apply_entry(fragment, &reach);
    }
    if (reach.has_all_stripes) fs_stripes_unlock(all);
    return offset;
}

bool fs_batch_apply(fs_batch *batch, const fs_reach *reach, int origin) {
    size_t offset = batch->next, used = batch->used;
    for (size_t done = 1; offset < used && done > 0; offset += done) {
        fs_fragment *fragment = fragment_at(batch, offset);
        if (fragment->verb == FS_BATCH_PADDING)
            done = fragment->bytes;
        else if (fragment->verb == FS_BATCH_REFERENCE)
            done = apply_reference(batch, (fs_batch_reference *)fragment, reach, origin);
        else if (fragment->verb == FS_BATCH_RAISE)
            done = apply_raise((fs_batch_raise *)fragment, reach);
        else if (!fragment->layout_bytes && !fs_osc_verb_is_atomic(fragment->verb))
            done = copy_row(batch, offset, reach) - offset;
        else if (!reach->by_cma && fs_osc_verb_is_atomic(fragment->verb))
            done = apply_accumulates(batch, offset, *reach) - offset;
        else
            done = apply_entry(fragment, reach);
    }
    batch->next = (uint16_t)offset;
    return offset == used;
}

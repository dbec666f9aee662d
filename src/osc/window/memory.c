// A window's memory on one node: each rank's segment, and the table that they share.
#include "osc/window/window.h"

#include "affinity/affinity.h"
#include "comm/coll.h"
#include "core/user_block.h"

#include <stdlib.h>
#include <string.h>

// Sizes past this are refused without being added up, so that sums cannot overflow.
#define IMPOSSIBLE_BYTES ((size_t)1 << 47)

// The node's first rank allocates a block, and all map it. `*block` is set on that rank only.
static int share_block(fs_comm *node, size_t bytes, size_t alignment, bool zeroed, void **block,
                       fs_heap_ref *ref, void **mapped) {
    fs_heap_ref made = {0};
    int status = MPI_SUCCESS;
    if (node->rank == 0) {
        fs_heap_block taken;
        status = fs_heap_allocate(bytes, alignment, &taken);
        if (status != MPI_SUCCESS && fs_user_blocks_drop_freed())
            status = fs_heap_allocate(bytes, alignment, &taken);
        if (status == MPI_SUCCESS) made = fs_heap_ref_of(*block = taken.base);
        if (status == MPI_SUCCESS && zeroed) memset(*block, 0, bytes);
    }
    FS_TRY(fs_first_failure(status, fs_coll_bcast_bytes(node, &made, sizeof made, 0)));
    if (!made.arena)
        return fs_error(MPI_ERR_NO_MEM, "the node's first rank could not allocate %zu bytes",
                        bytes);
    FS_TRY(fs_heap_map(&made, mapped));
    *ref = made;
    return MPI_SUCCESS;
}

static int share_table(fs_win *win) {
    fs_win_memory *memory = &win->memory;
    size_t ranks = (size_t)win->node_comm->size, post_bytes = fs_align_up(ranks, 64) / 8;
    memory->control_bytes =
        fs_align_up(offsetof(fs_control_block, sync.posts) + post_bytes, FS_CACHE_LINE);
    void *table;
    FS_TRY(share_block(win->node_comm, sizeof *memory->table + ranks * memory->control_bytes,
                       FS_CACHE_LINE, true, &memory->table_block, &memory->table_ref, &table));
    memory->table = table;
    win->control = fs_win_control_block(win, win->node_comm->rank);
    return MPI_SUCCESS;
}

// Ranks check their node's whole need, since each would otherwise count the same free memory.
static int allocate_apart(fs_win *win, size_t alignment, fs_placement where, fs_osc_extent *out) {
    uint64_t total = FS_MIN(win->bytes, IMPOSSIBLE_BYTES);
    FS_TRY(fs_coll_allreduce_basic(win->node_comm, &total, 1, FS_TYPE(MPI_UINT64_T), FS_OP_SUM));
    int status = fs_heap_check_room(FS_MAX(total, win->bytes));
    if (status != MPI_SUCCESS && fs_user_blocks_drop_freed())
        status = fs_heap_check_room(FS_MAX(total, win->bytes));
    // Nobody may start to touch memory while another rank is still looking at how much is free.
    if (total >= FS_MIB) status = fs_first_failure(status, fs_coll_barrier(win->node_comm));
    if (status != MPI_SUCCESS || win->bytes == 0) return status;
    FS_TRY(fs_affinity_allocate_for_user(win->bytes, alignment, where, &win->memory.segment_block));
    *out = (fs_osc_extent){(uintptr_t)win->memory.segment_block, win->bytes,
                           fs_heap_ref_of(win->memory.segment_block)};
    return MPI_SUCCESS;
}

// Segments follow each other in rank order, unless every rank allows gaps. So only the two ends of
// the whole can have margins, and only if every rank wants them.
static int allocate_shared(fs_win *win, size_t alignment, fs_placement where, fs_osc_extent *out) {
    fs_comm *node = win->node_comm;
    if (node->size != win->size)
        return fs_error(MPI_ERR_RMA_SHARED,
                        "only %d of the communicator's %d ranks share this node", node->size,
                        win->size);
    struct wish {
        size_t bytes, alignment, allows_gaps, is_guarded;
    } mine = {FS_MIN(win->bytes, IMPOSSIBLE_BYTES), fs_affinity_alignment(alignment, where),
              fs_win_hint_enabled(win, "alloc_shared_noncontig"),
              fs_user_layout_of(0, 1).start > 0},
      all = {0, 1, true, true}, *wishes = fs_allocate_zeroed((size_t)node->size, sizeof *wishes);
    int status = fs_coll_allgather_bytes(node, &mine, wishes, sizeof mine);
    size_t offset = 0;
    for (int rank = 0; rank < node->size; rank++) {
        if (rank == node->rank) offset = all.bytes;
        all.bytes += wishes[rank].bytes;
        all.alignment = FS_MAX(all.alignment, wishes[rank].alignment);
        all.allows_gaps &= wishes[rank].allows_gaps;
        all.is_guarded &= wishes[rank].is_guarded;
    }
    free(wishes);
    FS_TRY(status);
    if (all.allows_gaps) return allocate_apart(win, alignment, where, out);

    fs_user_layout layout = fs_user_layout_of(all.bytes, all.alignment);
    if (!all.is_guarded) layout = (fs_user_layout){0, all.bytes, all.bytes};
    // In a pool, pages placed by other ranks would serve the first rank's later blocks.
    if (all.bytes > fs_page_size()) all.alignment = FS_MAX(all.alignment, FS_HEAP_UNPOOLED);
    fs_win_memory *memory = &win->memory;
    void *block;
    FS_TRY(share_block(node, layout.total, all.alignment, false, &memory->segment_block,
                       &memory->segment_ref, &block));
    char *start = memory->segments = fs_user_block_open(block, layout);
    if (memory->segment_block) memory->segment_block = start;
    *out = (fs_osc_extent){(uintptr_t)start + offset, win->bytes, memory->segment_ref};
    out->shared.offset += layout.start + offset;
    return fs_affinity_place(start + offset, win->bytes, where);
}

// Every collective here runs whatever has failed before it, so that no rank is left waiting.
int fs_win_obtain_memory(fs_win *win, void *user_base, const fs_info *info, int status) {
    fs_osc_extent memory = {0};
    size_t alignment = 1;
    fs_placement where = FS_PLACE_DEFAULT;
    if (win->flavor == MPI_WIN_FLAVOR_CREATE) {
        memory = fs_user_region_open(&win->memory.user_region, win, user_base,
                                     status == MPI_SUCCESS ? win->bytes : 0);
    } else if (win->flavor != MPI_WIN_FLAVOR_DYNAMIC) {
        if (status == MPI_SUCCESS) status = fs_hint_alignment(info, &alignment);
        if (status == MPI_SUCCESS) status = fs_placement_from(info, &where);
        status = fs_first_failure(status, win->flavor == MPI_WIN_FLAVOR_SHARED
                                              ? allocate_shared(win, alignment, where, &memory)
                                              : allocate_apart(win, alignment, where, &memory));
    }
    FS_TRY(fs_first_failure(status, share_table(win)));
    win->base = (void *)memory.address;
    win->control->descriptor = (fs_window_descriptor){memory, win->unit, (uintptr_t)win->control};
    return MPI_SUCCESS;
}

void fs_win_release_memory(fs_win *win) {
    fs_win_memory *memory = &win->memory;
    if (memory->segments && !memory->segment_block) fs_user_block_close_view(memory->segments);
    if (memory->segment_ref.arena) fs_heap_unmap(&memory->segment_ref);
    if (memory->segment_block) fs_user_block_free(memory->segment_block);
    fs_user_region_close(&memory->user_region);
    if (memory->table_ref.arena) fs_heap_unmap(&memory->table_ref);
    if (memory->table_block) fs_heap_release(memory->table_block);
}

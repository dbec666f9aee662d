// A rank's own access: its blocks go straight between the user's memory and the file, a batch at a
// time.
#include "io/access.h"

#include "core/agent.h"

enum { RUNS_AT_ONCE = 32, MOST_IN_ONE_CALL = 0x7ffff000 }; // the second is Linux's limit

// Walks the blocks of an array of some type.
typedef struct {
    const fs_datatype *type;
    size_t position, bytes; // what is not yet in `runs`
    size_t next, count;     // of the runs
    size_t used;            // bytes of the current block
    fs_run runs[RUNS_AT_ONCE];
} walk;

// Returns how many bytes are left in the current block, and where they are.
static size_t walk_peek(walk *side, ptrdiff_t *offset) {
    if (side->next == side->count) {
        size_t bytes = side->bytes;
        side->next = 0;
        side->count =
            fs_datatype_runs(side->type, side->position, &bytes, side->runs, RUNS_AT_ONCE);
        side->position += bytes;
        side->bytes -= bytes;
    }
    *offset = side->runs[side->next].offset + (ptrdiff_t)side->used;
    return side->runs[side->next].length - side->used;
}

static void walk_skip(walk *side, size_t bytes) {
    fs_run *run = &side->runs[side->next];
    if ((side->used += bytes) < run->length) return;
    side->used = 0;
    if (--run->count > 0)
        run->offset += run->stride;
    else
        side->next++;
}

static void fill_batch(fs_access *access) {
    const fs_view *view = &access->file->view;
    size_t left = access->bytes - access->moved;
    walk file = {view->tile, access->position + access->moved, left};
    walk memory = {access->data.type, access->moved, left};
    for (size_t bytes; left > 0; left -= bytes) {
        ptrdiff_t in_file, in_memory;
        size_t room = walk_peek(&file, &in_file), ready = walk_peek(&memory, &in_memory);
        bytes = FS_MIN(room, ready);
        if (!fs_batch_add(&access->batch, view->displacement + in_file,
                          (void *)(access->data.base + (uintptr_t)in_memory), bytes))
            return;
        walk_skip(&file, bytes);
        walk_skip(&memory, bytes);
    }
}

// Counts what the batch moved, and returns whether another must follow.
static bool take_batch(fs_access *access) {
    size_t bytes = access->batch.bytes, missing = fs_batch_clear(&access->batch);
    access->moved += bytes - missing;
    return missing == 0 && access->moved < access->bytes;
}

static void continue_in_background(fs_completion *completion) {
    fs_access *access = FS_CONTAINER(completion, fs_access, batch_landed);
    if (take_batch(access)) {
        fill_batch(access);
        fs_batch_launch(&access->batch, false);
        return;
    }
    if (access->has_agent) fs_agent_release();
    access->finished(access);
}

// If one system call does not do it all, the agent starts the next ones while the user computes.
// Failing that, the user's own MPI calls do.
static void start_in_background(fs_access *access) {
    fs_batch *batch = &access->batch;
    access->batch_landed.done = continue_in_background;
    batch->landed = &access->batch_landed;
    fill_batch(access);
    bool is_one_call = batch->transfer_count == 1 && batch->bytes == access->bytes &&
                       batch->bytes <= MOST_IN_ONE_CALL;
    access->has_agent = !is_one_call && fs_agent_need() == MPI_SUCCESS;
    fs_batch_launch(batch, false);
}

void fs_access_directly(fs_access *access) {
    bool is_one_piece = access->file->view.tile->dense && fs_buffer_is_contiguous(&access->data);
    access->batch.capacity = is_one_piece ? 1 : FS_BATCH_PIECES;
    if (access->bytes > 0 && !access->blocking) {
        start_in_background(access);
        return;
    }
    for (bool has_more = access->bytes > 0; has_more; has_more = take_batch(access)) {
        fill_batch(access);
        fs_batch_launch(&access->batch, true);
    }
    access->finished(access);
}

#include "osc/monitor/tsan.h"

#include "datatype/tsan.h"

// A flush or an unlock that only completes this thread's puts learns nothing. One that follows no
// operation may be for another thread's, or be polling the window's memory.
static _Thread_local bool has_sent; // since the last of those
static _Thread_local bool has_fetched;

void fs_osc_tell_tsan_call(fs_sync kind) {
    if (kind == FS_SYNC_FENCE || kind == FS_SYNC_POST || kind == FS_SYNC_COMPLETE ||
        kind == FS_SYNC_UNLOCK || kind == FS_SYNC_FLUSH)
        fs_tsan_annotate(FS_TSAN_RELEASE);
}

void fs_osc_tell_tsan_operation(const fs_osc_operation *operation) {
    bool fetches = fs_osc_fetches(operation->verb);
    if (fs_osc_sends(operation->verb, operation->op))
        fs_buffer_tell_tsan(&operation->origin, false);
    if (fetches) fs_buffer_tell_tsan(&operation->result, true);
    *(fetches ? &has_fetched : &has_sent) = true;
    fs_tsan_annotate(FS_TSAN_RELEASE);
}

// A fetch may be flushed only after puts to other targets have been, so a thread that has ever
// fetched always acquires.
void fs_osc_tell_tsan_return(fs_sync kind) {
    if (kind == FS_SYNC_OPERATION || kind == FS_SYNC_POST || kind == FS_SYNC_OTHER) return;
    bool completes = kind == FS_SYNC_FLUSH || kind == FS_SYNC_UNLOCK;
    if (!completes || has_fetched || !has_sent) fs_tsan_annotate(FS_TSAN_ACQUIRE);
    if (completes) has_sent = false;
}

#include "core/callback.h"

#include "core/sleepers.h"
#include "core/tsan.h"
#include "core/wait.h"

static _Thread_local unsigned running_callbacks;

fs_callback_frame fs_callback_begin(void) {
    fs_wait_interrupt();
    // What this call has done so far may concern a sleeper, and the callback may wait for that one.
    fs_sleepers_wake();
    running_callbacks++;
    fs_callback_frame frame = {fs_engine_suspend()};
    // The callback may be for a collective or a request that another thread began.
    fs_tsan_tell(FS_TSAN_ACQUIRE);
    fs_tsan_tell(FS_TSAN_REVEAL);
    return frame;
}

void fs_callback_end(fs_callback_frame frame) {
    fs_tsan_tell(FS_TSAN_RELEASE);
    fs_engine_resume(frame.engine_depth);
    running_callbacks--;
}

bool fs_is_in_callback(void) { return running_callbacks > 0; }

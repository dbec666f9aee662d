#include "core/callback.h"

#include "core/sleepers.h"
#include "core/wait.h"

static _Thread_local unsigned running_callbacks;

fs_callback_frame fs_callback_begin(void) {
    fs_wait_interrupt();
    // What this call has done so far may concern a sleeper, and the callback may wait for that one.
    fs_sleepers_wake();
    running_callbacks++;
    return (fs_callback_frame){fs_engine_suspend()};
}

void fs_callback_end(fs_callback_frame frame) {
    fs_engine_resume(frame.engine_depth);
    running_callbacks--;
}

bool fs_is_in_callback(void) { return running_callbacks > 0; }

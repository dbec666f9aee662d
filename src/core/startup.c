#include "core/startup.h"

#include "core/error.h"
#include "core/log.h"
#include "core/settings.h"

#include <poll.h>

enum { DEFAULT_PATIENCE_S = 10 };

static bool is_starting;

void fs_startup_begin(void) { is_starting = true; }

void fs_startup_end(void) { is_starting = false; }

int fs_startup_patience_s(void) {
    int chosen = fs_setting_number(FS_SETTING_STALL_SECONDS);
    return chosen ? chosen : DEFAULT_PATIENCE_S;
}

// Any rank may be the missing one, so none can speak for all. But each further digit of a rank
// doubles its patience, so that a large job that is merely slow prints few lines.
static int64_t own_patience_s(void) {
    int64_t seconds = fs_startup_patience_s();
    for (int rank = fs_log_rank(); rank >= 10; rank /= 10) seconds *= 2;
    return seconds;
}

void fs_startup_still_waiting(fs_startup_wait *wait) {
    if (!is_starting) return;
    uint64_t now_ns = fs_now_ns();
    if (!wait->began_ns) wait->began_ns = now_ns;
    int waited_s = (int)((now_ns - wait->began_ns) / 1000000000);
    int limit_s = fs_setting_number(FS_SETTING_START_TIMEOUT);
    if (limit_s && waited_s >= limit_s)
        fs_fatal("gave up waiting for %s after %d s (see FARSIDE_START_TIMEOUT)", wait->awaited,
                 waited_s);
    if (wait->is_reported || waited_s < own_patience_s()) return;
    wait->is_reported = true;
    fs_log("start-up", "still waiting for %s after %d s", wait->awaited, waited_s);
}

void fs_startup_await_input(fs_startup_wait *wait, int descriptor) {
    do fs_startup_still_waiting(wait);
    while (poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, 1000) <= 0);
}

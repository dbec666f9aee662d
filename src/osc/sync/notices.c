// Waiting for notified operations, and asking for order between operations.
#include "osc/sync/sync.h"

#include "core/tsan.h"
#include "core/wait.h"
#include "osc/access/mapped.h"
#include "osc/hostile/hostile.h"

// The acquire pairs with the update in fs_osc_raise.
static bool take_notices(fs_win *win, unsigned counter, uint64_t count) {
    uint64_t raised =
        atomic_load_explicit(&win->control->sync.counters[counter], memory_order_acquire);
    if (raised - win->sync.notices_taken[counter] < count) return false;
    win->sync.notices_taken[counter] += count;
    fs_tsan_tell(FS_TSAN_ACQUIRE);
    return true;
}

void fs_win_await_notices(fs_win *win, unsigned counter, uint64_t count) {
    FS_WAIT_UNTIL(take_notices(win, counter, count));
}

bool fs_win_test_notices(fs_win *win, unsigned counter, uint64_t count) {
    if (take_notices(win, counter, count)) return true;
    fs_wait_poll_politely();
    return take_notices(win, counter, count);
}

int fs_peer_order(fs_osc_peer *peer) {
    FS_TRY(fs_peer_admit(peer));
    FS_TRY(fs_peer_issue_delayed(peer, FS_COMPLETE_REMOTELY));
    fs_osc_complete_mapped();
    return fs_peer_set_barrier(peer);
}

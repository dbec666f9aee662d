// The gate of a window on one node. Its word is in shared memory, and the waiters turn it
// themselves.
//
// A waiter of the side that is shut out stays announced. It is therefore inside as soon as the gate
// turns, and however slow it is to notice, the gate cannot turn back without it.
#include "osc/sync/gate.h"

#include "core/wait.h"
#include "osc/sync/hold_back.h"
#include "osc/window/window.h"

// Above the side, the word has a flag and then the time since which the other side has waited, or
// 0.
enum { TURNING = 2, TIME_SHIFT = 2 };

int fs_gate_count_on_node(const fs_win *win, fs_gate_side side) {
    int count = 0;
    for (int rank = 0; rank < win->size; rank++)
        count += atomic_load(&fs_win_control_block(win, rank)->sync.gate_presence) == side + 1;
    return count;
}

// Nobody enters while the flag is set, so a count that is taken then holds.
static bool try_turn(fs_win *win, uint64_t seen, fs_gate_side side) {
    _Atomic uint64_t *word = win->sync.gate.word;
    if (seen >> TIME_SHIFT == 0) {
        uint64_t wanted = seen | fs_now_ns() << TIME_SHIFT;
        if (!atomic_compare_exchange_strong(word, &seen, wanted)) return false;
        seen = wanted;
    }
    if (fs_gate_count_on_node(win, !side) > 0 ||
        !atomic_compare_exchange_strong(word, &seen, seen | TURNING))
        return false;
    fs_fence_after_atomic();
    bool is_vacant = fs_gate_count_on_node(win, !side) == 0;
    atomic_store(word, is_vacant ? side : seen);
    return is_vacant;
}

// A newcomer gives way only to the waiters that were there when it came.
static bool is_held_back(const fs_gate *gate, fs_gate_side side, uint64_t on_arrival) {
    uint64_t wanted_ns = on_arrival >> TIME_SHIFT;
    return fs_gate_side_of(on_arrival) == side && wanted_ns > 0 &&
           atomic_load(gate->word) >> TIME_SHIFT == wanted_ns &&
           fs_holds_back(fs_now_ns() - wanted_ns);
}

// For a rank that is announced.
static bool try_enter(fs_win *win, fs_gate_side side) {
    uint64_t seen = atomic_load(win->sync.gate.word);
    return !(seen & TURNING) && (fs_gate_side_of(seen) == side || try_turn(win, seen, side));
}

void fs_gate_enter_on_node(fs_win *win, fs_gate_side side) {
    uint64_t on_arrival = atomic_load(win->sync.gate.word);
    FS_POLL_UNTIL(!is_held_back(&win->sync.gate, side, on_arrival));
    fs_gate_announce(win, side);
    fs_fence();
    FS_POLL_UNTIL(try_enter(win, side));
}

// The gate keeps a window's exclusive locks and its MPI_Win_lock_all epochs apart. It is open to
// one of the two sides at a time, and a rank enters on that side without writing to any shared line
// or sending any message. So a window that uses one kind at a time pays next to nothing for it.
//
// A rank that finds the gate open to the other side asks for it to turn. That happens once the
// other side has left, and meanwhile its newcomers are held back as hold_back.h says.
#ifndef FS_OSC_SYNC_GATE_H
#define FS_OSC_SYNC_GATE_H

#include "core/fence.h"
#include "osc/state.h"

// On one node, the gate is all that MPI_Win_lock_all takes. Across nodes that call also takes each
// target's lock on first use, so there the gate can let a rank pass a holder that is stuck.
static inline bool fs_gate_is_on_one_node(const fs_win *win) {
    return !win->endpoints.capabilities.crosses_nodes;
}

// The gate's word is the side that it is open to, and has further bits set while it is to turn.
static inline fs_gate_side fs_gate_side_of(uint64_t word) { return (fs_gate_side)(word & 1); }

static inline void fs_gate_init(fs_win *win) {
    fs_gate *gate = &win->sync.gate;
    gate->word = fs_gate_is_on_one_node(win) ? &win->memory.table->gate : &gate->own_word;
}

// ---- gate_node.c
void fs_gate_enter_on_node(fs_win *win, fs_gate_side side);
// How many ranks are on a side, or wait for it.
int fs_gate_count_on_node(const fs_win *win, fs_gate_side side);

// ---- gate_tree.c
void fs_gate_enter_by_tree(fs_win *win, fs_gate_side side);
void fs_gate_report_vacant(fs_win *win);
void fs_gate_serve(fs_win *win, fs_osc_message message);
void fs_gate_destroy(fs_win *win);

// A rank announces itself, fences, and then looks at the word. Whoever turns the gate changes the
// word, and then looks at the announcements. So of two that race, at least one sees the other.
FS_ALWAYS_INLINE void fs_gate_announce(fs_win *win, fs_gate_side side) {
    win->sync.gate.side = side;
    win->sync.gate.holders++;
    atomic_store_explicit(&win->control->sync.gate_presence, side + 1, memory_order_relaxed);
}

FS_ALWAYS_INLINE bool fs_gate_is_open(const fs_win *win, fs_gate_side side) {
    return FS_LIKELY(atomic_load_explicit(win->sync.gate.word, memory_order_acquire) == side);
}

// The release pairs with the acquire of whoever turns the gate.
FS_ALWAYS_INLINE void fs_gate_leave(fs_win *win) {
    if (--win->sync.gate.holders > 0) return;
    atomic_store_explicit(&win->control->sync.gate_presence, 0, memory_order_release);
    if (FS_UNLIKELY(win->sync.gate.is_wanted)) fs_gate_report_vacant(win);
}

static inline bool fs_gate_try_enter(fs_win *win, fs_gate_side side) {
    fs_gate_announce(win, side);
    fs_fence();
    if (fs_gate_is_open(win, side)) return true;
    fs_gate_leave(win);
    return false;
}

static inline void fs_gate_enter(fs_win *win, fs_gate_side side) {
    if (fs_gate_try_enter(win, side)) return;
    fs_gate_is_on_one_node(win) ? fs_gate_enter_on_node(win, side)
                                : fs_gate_enter_by_tree(win, side);
}

#endif

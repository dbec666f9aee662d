// The gate of a window that spans nodes. Each rank has a copy of the word, and rank 0 turns them
// all by messages along a tree, which agents serve:
//
//   WANTED   goes up from a rank that waits for the other side.
//   CLOSE    goes down. No rank lets newcomers in any more.
//   VACATED  goes up from a subtree that has no holder left.
//   OPEN     goes down: to the other side once all have vacated, or to the same side again for a
//            pause in the hold-back. The waiters of that side become holders as it arrives.
//
// A holder that has been blocked in MPI for a while counts as gone. It may be waiting for the very
// rank that waits for it, as in a program that holds MPI_Win_lock_all across a barrier while others
// lock targets that it leaves alone. The targets' own locks still protect whatever it has touched.
// But the two ranks then take those locks in no agreed order, so passing is a last resort.
#include "osc/sync/gate.h"

#include "core/agent.h"
#include "core/wait.h"
#include "osc/endpoint/message.h"
#include "osc/sync/hold_back.h"
#include "osc/window/window.h"

enum { CLOSED = 2, CHILDREN = 4 };

enum {
    // How long a holder must be blocked. A program that needs this once usually needs it in a loop,
    // so the time halves with each pass, until a quiet spell.
    PATIENCE_NS = 256000000,
    MOST_HALVINGS = 7,
    QUIET_PATIENCES = 32,
    // A rank that has been granted an exclusive lock may go on to take the next one in its order.
    WRITER_PATIENCES = 16,
    // The most that the time between two polls counts for. A wait naps, but a program that is
    // absent between two calls computes.
    LONGEST_NAP_NS = 5000000,
    LONGEST_ABSENCE_NS = 100000,
    // Time in a row of short waits counts for less: such a rank is probably getting on with its
    // work.
    BUSY_DISCOUNT = 16,
};

static uint64_t word_of(const fs_gate *gate) {
    return atomic_load_explicit(&gate->own_word, memory_order_relaxed);
}

static void set_word(fs_gate *gate, uint64_t word) {
    atomic_store_explicit(&gate->own_word, word, memory_order_relaxed);
}

static fs_gate_side open_side(const fs_gate *gate) { return fs_gate_side_of(word_of(gate)); }

static bool is_closed(const fs_gate *gate) { return word_of(gate) & CLOSED; }

// Holders that have been passed are on the other side, and hold up nobody.
static bool is_occupied(const fs_gate *gate) {
    return gate->holders > 0 && gate->side == open_side(gate);
}

static void tell_parent(fs_win *win, fs_message_kind kind, uint64_t argument) {
    fs_peer_signal(fs_peer_at(win, (win->rank - 1) / CHILDREN), kind, argument);
}

// Returns how many there are.
static unsigned tell_children(fs_win *win, fs_message_kind kind, uint64_t argument) {
    long first = (long)win->rank * CHILDREN + 1, end = FS_MIN(first + CHILDREN, win->size);
    for (long child = first; child < end; child++)
        fs_peer_signal(fs_peer_at(win, (int)child), kind, argument);
    return (unsigned)FS_MAX(end - first, 0);
}

static bool poll_gate(fs_context_source *source);

static void set_polled(fs_gate *gate, bool is_polled) {
    if (gate->is_polled == is_polled) return;
    gate->is_polled = is_polled;
    if (!is_polled) {
        fs_context_remove_source(FS_MAIN_CONTEXT, &gate->source);
        return;
    }
    gate->source.poll = poll_gate;
    gate->seen_ns = fs_now_ns();
    fs_context_open(FS_MAIN_CONTEXT);
    fs_context_add_source(FS_MAIN_CONTEXT, &gate->source);
    fs_agent_attend();
}

static void want(fs_win *win, fs_gate_side side) {
    fs_gate *gate = &win->sync.gate;
    if (side == open_side(gate) || gate->is_wanted) return;
    gate->is_wanted = true;
    gate->wanted_ns = fs_now_ns();
    win->rank > 0 ? tell_parent(win, FS_MESSAGE_GATE_WANTED, side) : set_polled(gate, true);
}

static void open_to(fs_win *win, fs_gate_side side) {
    fs_gate *gate = &win->sync.gate;
    if (side != open_side(gate)) {
        if (is_occupied(gate)) {
            gate->passes++;
            gate->passed_ns = fs_now_ns();
        }
        gate->is_wanted = false;
        gate->blocked_ns = 0;
    }
    set_word(gate, side);
    tell_children(win, FS_MESSAGE_GATE_OPEN, side);
    if (gate->waiters == 0) return;
    if (gate->side != side) {
        want(win, gate->side);
        return;
    }
    for (; gate->waiters > 0; gate->waiters--) fs_gate_announce(win, side);
    gate->admissions++;
}

static void count_vacated(fs_win *win) {
    fs_gate *gate = &win->sync.gate;
    if (--gate->reports_due > 0) return;
    win->rank > 0 ? tell_parent(win, FS_MESSAGE_GATE_VACATED, gate->round)
                  : open_to(win, !open_side(gate));
}

static void report(fs_win *win) {
    fs_gate *gate = &win->sync.gate;
    if (!is_closed(gate) || gate->has_reported) return;
    gate->has_reported = true;
    count_vacated(win);
}

void fs_gate_report_vacant(fs_win *win) {
    win->sync.gate.blocked_ns = 0;
    report(win);
}

static void close_gate(fs_win *win, uint64_t round) {
    fs_gate *gate = &win->sync.gate;
    set_word(gate, open_side(gate) | CLOSED);
    gate->is_wanted = true;
    gate->round = round;
    gate->has_reported = false;
    gate->reports_due = 1 + tell_children(win, FS_MESSAGE_GATE_CLOSE, round);
    is_occupied(gate) ? set_polled(gate, true) : report(win);
}

// Called at each poll by one of the program's threads, which therefore waits or spins in MPI.
static void count_blocked_time(fs_gate *gate, uint64_t now_ns) {
    bool has_wait_ended = gate->seen_waits != fs_waits_ended;
    bool is_same_wait = gate->was_in_wait && !has_wait_ended;
    uint64_t gap_ns =
        FS_MIN(now_ns - gate->seen_ns, is_same_wait ? LONGEST_NAP_NS : LONGEST_ABSENCE_NS);
    gate->blocked_ns += has_wait_ended ? gap_ns / BUSY_DISCOUNT : gap_ns;
    gate->seen_ns = now_ns;
    gate->seen_waits = fs_waits_ended;
    gate->was_in_wait = fs_waiting_threads > 0;
}

static bool has_granted_exclusive_lock(const fs_win *win) {
    fs_osc_peer *peer;
    LIST_FOREACH (peer, &win->peers, in_all)
        if (peer->sync.hold == FS_HOLD_EXCLUSIVE &&
            fs_link_has_reached(fs_peer_link(peer, FS_ROUTE_MESSAGES), peer->sync.request_sequence))
            return true;
    return false;
}

static bool may_be_passed(fs_win *win, uint64_t now_ns) {
    fs_gate *gate = &win->sync.gate;
    count_blocked_time(gate, now_ns);
    if (now_ns - gate->passed_ns > (uint64_t)QUIET_PATIENCES * PATIENCE_NS) gate->passes = 0;
    uint64_t patience_ns = (uint64_t)PATIENCE_NS >> FS_MIN(gate->passes, MOST_HALVINGS);
    return gate->blocked_ns >= WRITER_PATIENCES * patience_ns ||
           (gate->blocked_ns >= patience_ns && !has_granted_exclusive_lock(win));
}

// The root keeps the time of the hold-back, and a holder that of its own blocking.
static bool poll_gate(fs_context_source *source) {
    fs_win *win = FS_CONTAINER(source, fs_win, sync.gate.source);
    fs_gate *gate = &win->sync.gate;
    uint64_t now_ns = fs_now_ns();
    unsigned admissions = gate->admissions;
    if (win->rank == 0 && gate->is_wanted &&
        fs_holds_back(now_ns - gate->wanted_ns) != is_closed(gate))
        is_closed(gate) ? open_to(win, open_side(gate)) : close_gate(win, gate->round + 1);
    if (gate->is_wanted && is_occupied(gate) && !fs_agent_is_caller() && may_be_passed(win, now_ns))
        report(win);
    set_polled(gate, gate->is_wanted && (win->rank == 0 || is_occupied(gate)));
    return gate->admissions != admissions;
}

void fs_gate_serve(fs_win *win, fs_osc_message message) {
    fs_gate *gate = &win->sync.gate;
    if (fs_gate_is_on_one_node(win)) return;
    switch (message.kind) {
    case FS_MESSAGE_GATE_WANTED: want(win, fs_gate_side_of(message.argument)); break;
    case FS_MESSAGE_GATE_CLOSE: close_gate(win, message.argument); break;
    case FS_MESSAGE_GATE_OPEN: open_to(win, fs_gate_side_of(message.argument)); break;
    default:
        if (is_closed(gate) && message.argument == gate->round) count_vacated(win);
    }
}

void fs_gate_enter_by_tree(fs_win *win, fs_gate_side side) {
    fs_gate *gate = &win->sync.gate;
    if (fs_gate_try_enter(win, side)) return; // leaving it a moment ago may have made it turn
    unsigned admissions = gate->admissions;
    gate->side = side;
    gate->waiters++;
    want(win, side);
    FS_WAIT_UNTIL(gate->admissions != admissions);
}

void fs_gate_destroy(fs_win *win) { set_polled(&win->sync.gate, false); }

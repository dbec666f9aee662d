#include "core/engine.h"

#include "core/error.h"
#include "core/sleepers.h"
#include "core/tsan.h"

#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

// This many turns at the mutex cost about what breaking a reservation does.
enum { QUIET_TURNS = 256 };
// See spin_for_mutex. A holder may be in a system call that sends or receives.
enum { SPIN_NS = 100000, LONGEST_BACKOFF = 1023 };

_Thread_local struct fs_engine_thread_state fs_engine_thread;
atomic_bool fs_engine_is_reserved;
atomic_uint fs_engine_is_occupied;

// The C library's mutex would cost a put on the network a third more.
enum { FREE, HELD, CONTENDED };
static atomic_uint mutex;
static atomic_uint blocked_threads; // a hint, so relaxed

// Only ever one thread, since it may write to fs_engine_is_occupied long after a reservation broke.
static _Thread_local bool is_favoured;
static bool has_favourite, has_had_others;
static unsigned quiet_turns; // of the favourite, since another thread's

static inline bool try_mutex(void) {
    return atomic_compare_exchange_strong_explicit(&mutex, &(unsigned){FREE}, HELD,
                                                   memory_order_acquire, memory_order_relaxed);
}

// A holder that is running leaves sooner than a sleeper could wake. But it may need this very core,
// so each spin that fails doubles the number of turns for which this thread sleeps at once.
static bool spin_for_mutex(void) {
    static _Thread_local unsigned backoff, turns_without_spin;
    if (turns_without_spin > 0) {
        turns_without_spin--;
        return false;
    }
    for (uint64_t end_ns = fs_now_ns() + SPIN_NS; fs_now_ns() < end_ns; fs_relax_core()) {
        if (atomic_load_explicit(&mutex, memory_order_relaxed) != FREE || !try_mutex()) continue;
        backoff /= 2;
        return true;
    }
    turns_without_spin = backoff = FS_MIN(2 * backoff + 1, LONGEST_BACKOFF);
    return false;
}

static void sleep_for_mutex(void) {
    while (atomic_exchange_explicit(&mutex, CONTENDED, memory_order_acquire) != FREE)
        syscall(SYS_futex, &mutex, FUTEX_WAIT_PRIVATE, CONTENDED, NULL);
}

static FS_NOINLINE void await_mutex(void) {
    atomic_fetch_add_explicit(&blocked_threads, 1, memory_order_relaxed);
    if (!spin_for_mutex()) sleep_for_mutex();
    atomic_fetch_sub_explicit(&blocked_threads, 1, memory_order_relaxed);
}

static FS_NOINLINE void break_reservation(void) {
    atomic_store_explicit(&fs_engine_is_reserved, false, memory_order_relaxed);
    if (syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0) != 0)
        fs_fatal("a thread cannot enter the library: membarrier: %m");
    atomic_fetch_add_explicit(&blocked_threads, 1, memory_order_relaxed);
    while (atomic_load_explicit(&fs_engine_is_occupied, memory_order_acquire))
        syscall(SYS_futex, &fs_engine_is_occupied, FUTEX_WAIT_PRIVATE, true, NULL);
    atomic_fetch_sub_explicit(&blocked_threads, 1, memory_order_relaxed);
}

void fs_engine_lose_reservation(void) {
    fs_engine_thread.has_reservation = false;
    atomic_store_explicit(&fs_engine_is_occupied, false, memory_order_release);
    syscall(SYS_futex, &fs_engine_is_occupied, FUTEX_WAKE_PRIVATE, 1);
}

void fs_engine_enter_by_mutex(void) {
    fs_tsan_tell(FS_TSAN_HIDE);
    if (FS_UNLIKELY(fs_engine_thread.has_reservation)) fs_engine_lose_reservation();
    if (!try_mutex()) await_mutex();
    if (is_favoured) return;
    quiet_turns = 0;
    if (atomic_load_explicit(&fs_engine_is_reserved, memory_order_relaxed)) break_reservation();
    has_had_others = has_favourite;
}

// Calls under a reservation notify nobody, so none begins while another thread sleeps in a wait.
static inline void release_mutex(void) {
    if (is_favoured && ++quiet_turns >= QUIET_TURNS && !fs_has_sleepers) {
        atomic_store_explicit(&fs_engine_is_reserved, true, memory_order_relaxed);
        fs_engine_thread.has_reservation = true;
    }
    if (FS_UNLIKELY(atomic_exchange_explicit(&mutex, FREE, memory_order_release) == CONTENDED))
        syscall(SYS_futex, &mutex, FUTEX_WAKE_PRIVATE, 1);
}

void fs_engine_leave_by_mutex(void) {
    if (FS_UNLIKELY(fs_has_sleepers)) fs_sleepers_wake();
    release_mutex();
    fs_tsan_tell(FS_TSAN_REVEAL);
}

unsigned fs_engine_suspend(void) {
    unsigned depth = fs_engine_thread.depth;
    assert(depth > 0);
    fs_engine_thread.depth = 0;
    if (!fs_engine_thread.has_reservation)
        release_mutex();
    else if (!fs_engine_set_occupied(false))
        fs_engine_lose_reservation();
    return depth;
}

void fs_engine_resume(unsigned depth) {
    fs_engine_enter();
    fs_engine_thread.depth = depth;
}

void fs_engine_favour_caller(void) {
    assert(fs_engine_thread.depth > 0);
    if (fs_tsan_is_on) return; // a call under a reservation would not be hidden from it
    if (has_favourite || syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0) != 0)
        return;
    has_favourite = is_favoured = true;
}

bool fs_engine_may_have_other_threads(void) { return has_had_others || !has_favourite; }

bool fs_engine_wanted(void) {
    return atomic_load_explicit(&blocked_threads, memory_order_relaxed) != 0;
}

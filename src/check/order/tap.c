// Any thread of the process may come here, with any lock held, so these functions take the engine
// lock only for a thread that has run checked code.
#include "check/order/tap.h"

#include "check/findings/finding.h"
#include "check/order/thread.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>

enum { KEY_BITS = 16, KEYS = 1 << KEY_BITS };

// Keys that share a slot are taken for one, which finds more order than there is.
typedef struct {
    atomic_flag is_locked;
    fs_clock clock;
} key_slot;

static fs_tap *connected_tap;
static key_slot *slots;
static atomic_uint slots_used;
static bool is_connected;            // engine lock
static _Thread_local bool is_inside; // one of these functions

// The linker's names for the ends of this library.
extern FS_INTERNAL const char __ehdr_start[], _end[];

fs_tap *fs_tap_find(void) { return dlsym(RTLD_DEFAULT, FS_TAP_SYMBOL); }

// The library's own locks order the program's threads only by chance.
static bool is_librarys(const void *key) {
    return is_inside || fs_engine_thread.depth > 0 ||
           (uintptr_t)key - (uintptr_t)__ehdr_start < (uintptr_t)(_end - __ehdr_start);
}

// Runs `work` on the caller's state, and leaves errno as the program had it.
static void run_inside(void (*work)(fs_thread *thread, const void *argument),
                       const void *argument) {
    int programs_errno = errno;
    is_inside = true;
    work(fs_thread_of_caller(), argument);
    is_inside = false;
    errno = programs_errno;
}

static void catch_up(fs_thread *thread) {
    if (!thread->polled_window && !(thread->log && thread->log->count)) return;
    fs_engine_enter();
    if (is_connected) fs_thread_now();
    fs_engine_leave();
    if (thread->log) thread->log->count = 0;
}

// ---- Keys

static key_slot *lock_slot(const void *key) {
    key_slot *slot = &slots[(uintptr_t)key * 0x9e3779b97f4a7c15U >> (64 - KEY_BITS)];
    while (atomic_flag_test_and_set_explicit(&slot->is_locked, memory_order_acquire)) sched_yield();
    return slot;
}

static void unlock_slot(key_slot *slot) {
    atomic_flag_clear_explicit(&slot->is_locked, memory_order_release);
}

// No receipts are needed: all threads' notes to a rank take one stream.
static void release_key(fs_thread *thread, const void *key) {
    catch_up(thread);
    fs_thread_move_on(thread);
    if (thread->clock.count == 0) return;
    key_slot *slot = lock_slot(key);
    if (slot->clock.count == 0) slots_used++;
    fs_clock_join(&slot->clock, &thread->clock);
    unlock_slot(slot);
}

static void acquire_key(fs_thread *thread, const void *key) {
    catch_up(thread);
    key_slot *slot = lock_slot(key);
    fs_clock_join(&thread->clock, &slot->clock);
    unlock_slot(slot);
}

static void release(const void *key) {
    if (!is_librarys(key)) run_inside(release_key, key);
}

static void acquire(const void *key) {
    if (!is_librarys(key)) run_inside(acquire_key, key);
}

void fs_tap_inspect(void) {
    if (slots_used > KEYS / 4 && !fs_threads_are_one())
        fs_warn_of_forgetting("which of many thousand locks and atomic variables each thread used");
}

// ---- Loads and stores

static void empty_log(fs_thread *thread, const void *hooks_log) {
    catch_up(thread);
    if (!thread->log) thread->log = FS_NEW(fs_touch_log);
    thread->hooks_log = (fs_touch_log **)hooks_log;
    *thread->hooks_log = thread->log;
}

static void make_room(fs_touch_log **log) {
    if (!is_librarys(NULL)) run_inside(empty_log, log);
}

static void record_free(FS_UNUSED fs_thread *thread, const void *argument) {
    const fs_touch *block = argument;
    fs_engine_enter();
    if (is_connected)
        fs_thread_free_memory(fs_site_of_instruction("free", block->return_address),
                              fs_span_of((const void *)block->first, block->length));
    fs_engine_leave();
}

static void freeing(const void *start, size_t bytes, uintptr_t return_address) {
    const fs_thread *thread = fs_thread_if_apart();
    if (thread && (thread->log || thread->has_called_mpi) && !is_librarys(NULL))
        run_inside(record_free, &(fs_touch){return_address, (uintptr_t)start, .length = bytes});
}

// A child has none of the threads that may have held the locks, and must send nothing.
static void disconnect_child(void) { fs_tap_disconnect(connected_tap); }

void fs_tap_connect(fs_tap *tap) {
    static const fs_tap_listener listener = {release, acquire, make_room, freeing};
    connected_tap = tap;
    if (!slots) {
        slots = fs_allocate_zeroed(KEYS, sizeof *slots);
        pthread_atfork(NULL, NULL, disconnect_child);
    }
    fs_threads_tell_apart();
    is_connected = true;
    atomic_store_explicit(&tap->listener, &listener, memory_order_release);
}

void fs_tap_disconnect(fs_tap *tap) {
    is_connected = false;
    atomic_store_explicit(&tap->listener, NULL, memory_order_relaxed);
}

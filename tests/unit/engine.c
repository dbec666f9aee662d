// The engine lock keeps threads apart while its reservation is broken and renewed.
#include "core/engine.h"

#include "unit.h"

#include <linux/membarrier.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { BREAK_INS = 2000 };

static volatile long guarded;
static atomic_bool is_over;

// Slow, so that an overlap would lose a count.
static void count_under_lock(void) {
    fs_engine_enter();
    long seen = guarded;
    for (volatile int i = 0; i < 50; i++) {
    }
    guarded = seen + 1;
    fs_engine_leave();
}

static void *break_in_repeatedly(FS_UNUSED void *argument) {
    for (int i = 0; i < BREAK_INS; i++) {
        while (!atomic_load(&fs_engine_is_reserved)) usleep(10);
        count_under_lock();
    }
    atomic_store(&is_over, true);
    return NULL;
}

static int favour_this_thread(FS_UNUSED void **state) {
    fs_engine_enter();
    fs_engine_favour_caller();
    fs_engine_leave();
    return 0;
}

static void earn_reservation(void) {
    if (syscall(SYS_membarrier, MEMBARRIER_CMD_QUERY, 0) < 0) {
        print_message("skipped: the kernel denies membarrier\n");
        skip();
    }
    for (int i = 0; i < 1000; i++) count_under_lock();
    assert_true(atomic_load(&fs_engine_is_reserved));
}

static void no_count_is_lost_to_a_thread_that_breaks_in(FS_UNUSED void **state) {
    earn_reservation();
    pthread_t intruder;
    long expected = guarded + BREAK_INS;
    assert_int_equal(pthread_create(&intruder, NULL, break_in_repeatedly, NULL), 0);
    for (; !atomic_load(&is_over); expected++) count_under_lock();
    pthread_join(intruder, NULL);
    assert_int_equal(guarded, expected);
}

static void *count_once(FS_UNUSED void *argument) {
    count_under_lock();
    return NULL;
}

static void a_suspended_call_lets_in_a_thread_that_waits_for_it(FS_UNUSED void **state) {
    earn_reservation();
    pthread_t intruder;
    fs_engine_enter();
    long before = guarded;
    assert_int_equal(pthread_create(&intruder, NULL, count_once, NULL), 0);
    while (atomic_load(&fs_engine_is_reserved)) usleep(10);
    usleep(10000);
    assert_int_equal(guarded, before);
    unsigned depth = fs_engine_suspend();
    pthread_join(intruder, NULL);
    fs_engine_resume(depth);
    assert_int_equal(guarded, before + 1);
    fs_engine_leave();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_count_is_lost_to_a_thread_that_breaks_in),
        cmocka_unit_test(a_suspended_call_lets_in_a_thread_that_waits_for_it),
    };
    return cmocka_run_group_tests(tests, favour_this_thread, NULL);
}

// A wait whose condition changes in silence ends, wherever it is made and however long it sleeps.
#include "core/context.h"
#include "core/node.h"
#include "core/sleepers.h"
#include "core/wait.h"

#include "unit.h"

#include <unistd.h>

enum { LONG_ENOUGH_TO_SLEEP_NS = 30000000 };

static int open_a_node_of_one(FS_UNUSED void **state) {
    return fs_node_open((uint64_t)getpid() << 32, 0, 1, 0) || fs_progress_init(false) ||
           fs_sleepers_init();
}

static void wait_in(fs_context *context) {
    uint64_t end_ns = fs_now_ns() + LONG_ENOUGH_TO_SLEEP_NS, ended_before = fs_waits_ended;
    fs_context_enter(context);
    FS_POLL_UNTIL(fs_waiting_threads > 0 && fs_now_ns() >= end_ns);
    fs_context_leave();
    assert_int_equal(fs_waits_ended, ended_before + 1);
    assert_int_equal(fs_waiting_threads, 0);
}

static void in_the_main_context(FS_UNUSED void **state) { wait_in(FS_MAIN_CONTEXT); }

static void in_a_side_context(FS_UNUSED void **state) { wait_in(&fs_contexts[1]); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_the_main_context),
        cmocka_unit_test(in_a_side_context),
    };
    return cmocka_run_group_tests(tests, open_a_node_of_one, NULL);
}

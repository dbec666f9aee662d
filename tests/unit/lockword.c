// Who gives way to whom at a lock word. A caller's age is an argument, so nothing here waits.
#include "osc/lockword.h"

#include "unit.h"

// A caller that began to wait when the clock did is overdue.
static bool try_overdue(const fs_lockword *word, bool writer) {
    return fs_lockword_try(word, writer, &(uint64_t){1});
}

static bool try_new(const fs_lockword *word, bool writer) {
    return fs_lockword_try(word, writer, &(uint64_t){0});
}

static void whoever_leaves_cannot_return_ahead_of_one_who_is_overdue(FS_UNUSED void **state) {
    const struct {
        bool holder_writes, waiter_writes;
    } pairs[] = {{true, true}, {true, false}, {false, true}};
    for (size_t i = 0; i < LENGTH(pairs); i++) {
        _Atomic uint64_t value = 0;
        fs_lockword word = {&value};
        assert_true(try_new(&word, pairs[i].holder_writes));
        assert_false(try_overdue(&word, pairs[i].waiter_writes));
        fs_lockword_leave(&word, pairs[i].holder_writes);
        assert_false(try_new(&word, pairs[i].holder_writes));
        assert_true(try_overdue(&word, pairs[i].waiter_writes));
        fs_lockword_leave(&word, pairs[i].waiter_writes);
        assert_int_equal(value, 0);
    }
}

static void a_reader_gives_way_to_a_writer_only_for_a_while(FS_UNUSED void **state) {
    _Atomic uint64_t value = 0;
    fs_lockword word = {&value};
    assert_true(try_new(&word, false));
    assert_false(try_overdue(&word, true));
    assert_false(try_new(&word, false));
    assert_true(try_overdue(&word, false));
    assert_int_equal(value & (FS_READERS | FS_WRITERS), 2 * FS_READER);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whoever_leaves_cannot_return_ahead_of_one_who_is_overdue),
        cmocka_unit_test(a_reader_gives_way_to_a_writer_only_for_a_while)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Who gives way to whom at a target's lock. The time is an argument, so nothing here waits.
#include "osc/sync/rwlock.h"

#include "osc/sync/hold_back.h"
#include "unit.h"

enum { MS = 1000000 };

static fs_rwlock_attempt attempt_on(fs_rwlock *lock, bool is_writer) {
    return (fs_rwlock_attempt){fs_rwlock_fetch_add_by_cpu, lock, is_writer};
}

// Tries until it has stopped hoping for a brief holder.
static void queue_up(fs_rwlock_attempt *attempt) {
    assert_false(fs_rwlock_try(attempt, 0));
    assert_false(fs_rwlock_try(attempt, MS));
}

static void whoever_leaves_cannot_return_ahead_of_a_waiter(FS_UNUSED void **state) {
    const struct {
        bool holder_writes, waiter_writes;
    } pairs[] = {{true, true}, {true, false}, {false, true}};
    for (size_t i = 0; i < LENGTH(pairs); i++) {
        fs_rwlock lock = {0};
        fs_rwlock_attempt waiter = attempt_on(&lock, pairs[i].waiter_writes);
        assert_true(fs_rwlock_enter_if_free(&lock, pairs[i].holder_writes));
        queue_up(&waiter);
        fs_rwlock_leave(&lock, pairs[i].holder_writes);
        assert_false(fs_rwlock_enter_if_free(&lock, pairs[i].holder_writes));
        assert_true(fs_rwlock_try(&waiter, MS));
        fs_rwlock_leave(&lock, pairs[i].waiter_writes);
        assert_true(fs_rwlock_enter_if_free(&lock, true));
    }
}

static void writers_enter_in_the_order_of_their_tickets(FS_UNUSED void **state) {
    // The count of served tickets is about to wrap, and so is that of claims.
    fs_rwlock lock = {{-2 * FS_CLAIM, (uint64_t)(UINT32_MAX - 1) << 32}};
    fs_rwlock_attempt writers[5];
    assert_true(fs_rwlock_enter_if_free(&lock, true));
    for (size_t i = 0; i < LENGTH(writers); i++) {
        writers[i] = attempt_on(&lock, true);
        queue_up(&writers[i]);
    }
    for (size_t turn = 0; turn < LENGTH(writers); turn++) {
        fs_rwlock_leave(&lock, true);
        for (size_t later = LENGTH(writers) - 1; later > turn; later--)
            assert_false(fs_rwlock_try(&writers[later], MS));
        assert_true(fs_rwlock_try(&writers[turn], MS));
    }
}

static void a_reader_gives_way_to_a_writer_only_for_a_while(FS_UNUSED void **state) {
    fs_rwlock lock = {0};
    fs_rwlock_attempt writer = attempt_on(&lock, true), reader = attempt_on(&lock, false);
    assert_true(fs_rwlock_enter_if_free(&lock, false));
    queue_up(&writer);
    assert_false(fs_rwlock_try(&reader, MS));
    assert_false(fs_rwlock_try(&writer, FS_FIRST_HOLD_BACK_NS));
    assert_false(fs_rwlock_try(&writer, 2 * FS_FIRST_HOLD_BACK_NS)); // it claims the lock again
    assert_false(fs_rwlock_enter_if_free(&lock, false));
    assert_true(fs_rwlock_try(&reader, 2 * FS_FIRST_HOLD_BACK_NS));
}

static void holding_back_outlasts_any_holder_and_keeps_pausing(FS_UNUSED void **state) {
    enum { TICK = 50000, TICKS = 1000000 };
    uint64_t run = 0, longest = 0, paused = 0;
    for (uint64_t tick = 1; tick <= TICKS; tick++) {
        run = fs_holds_back(tick * TICK) ? run + 1 : 0;
        longest = FS_MAX(longest, run);
        paused += run == 0;
        if (tick * TICK < 10 * MS) continue;
        assert_true(longest >= tick / 5);
        assert_true(paused >= tick / 10);
    }
}

// Callers take turns at random, and each holds the lock for a random time.
static void nobody_meets_a_writer_and_nobody_starves(FS_UNUSED void **state) {
    enum { CALLERS = 8, TURNS = 400000, TURN_NS = 20000, LONGEST_WAIT = 20000 };
    struct {
        fs_rwlock_attempt attempt;
        size_t since, holds_until;
    } callers[CALLERS] = {0};
    fs_rwlock lock = {0};
    uint64_t seed = 5;
    int readers = 0, writers = 0, entries = 0;
    for (size_t turn = 1; turn < TURNS; turn++) {
        size_t index = test_random(&seed) % CALLERS;
        __typeof__(&callers[0]) caller = &callers[index];
        bool is_writer = index < 3;
        if (caller->holds_until) {
            if (turn < caller->holds_until) continue;
            fs_rwlock_leave(&lock, is_writer);
            is_writer ? writers-- : readers--;
            caller->holds_until = caller->since = 0;
        }
        if (!caller->since) {
            caller->attempt = attempt_on(&lock, is_writer);
            caller->since = turn;
        }
        assert_true(turn - caller->since < LONGEST_WAIT);
        if (!fs_rwlock_try(&caller->attempt, turn * TURN_NS)) continue;
        assert_int_equal(writers + (is_writer ? readers : 0), 0);
        is_writer ? writers++ : readers++;
        caller->holds_until = turn + 1 + test_random(&seed) % 500;
        entries++;
    }
    assert_true(entries > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whoever_leaves_cannot_return_ahead_of_a_waiter),
        cmocka_unit_test(writers_enter_in_the_order_of_their_tickets),
        cmocka_unit_test(a_reader_gives_way_to_a_writer_only_for_a_while),
        cmocka_unit_test(holding_back_outlasts_any_holder_and_keeps_pausing),
        cmocka_unit_test(nobody_meets_a_writer_and_nobody_starves)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// The checker's clocks, history and search for deadlock, each against a plain model.
#include "check/deadlock/graph.h"
#include "check/memory/history.h"

#include "unit.h"

#include <stdlib.h>

static uint64_t seed = 1;

static unsigned draw(unsigned bound) { return (unsigned)(test_random(&seed) % bound); }

static fs_stamp stamp_of(unsigned timeline, uint64_t time) {
    return (uint64_t)timeline << FS_STAMP_TIME_BITS | time;
}

// ---- Clocks

static void joins_take_the_later_of_each_timeline(FS_UNUSED void **state) {
    enum { CLOCKS = 4, TIMELINES = 40, TIMES = 50 };
    for (int round = 0; round < 200; round++) {
        fs_clock clocks[CLOCKS] = {0};
        unsigned model[CLOCKS][TIMELINES] = {0};
        for (int step = 0; step < 60; step++) {
            unsigned into = draw(CLOCKS), from = draw(CLOCKS), line = draw(TIMELINES);
            unsigned time = 1 + draw(TIMES);
            fs_clock_learn(&clocks[from], stamp_of(line, time));
            model[from][line] = FS_MAX(model[from][line], time);
            if (draw(3)) continue;
            fs_clock_join(&clocks[into], &clocks[from]);
            for (line = 0; line < TIMELINES; line++) {
                unsigned known = model[into][line] = FS_MAX(model[into][line], model[from][line]);
                assert_true(!known || fs_clock_knows(&clocks[into], stamp_of(line, known)));
                assert_false(fs_clock_knows(&clocks[into], stamp_of(line, known + 1)));
            }
        }
        for (int i = 0; i < CLOCKS; i++) fs_clock_clear(&clocks[i]);
    }
}

static void a_timeline_goes_on_only_from_what_is_known(FS_UNUSED void **state) {
    fs_clock known = {0};
    fs_stamp first = fs_stamp_take(7, &known, 2), second = fs_stamp_take(7, &known, 2);
    assert_int_not_equal(fs_stamp_timeline(first), fs_stamp_timeline(second));
    assert_int_equal(fs_stamp_take(7, &known, 2), 0);
    fs_clock_learn(&known, second);
    assert_int_equal(fs_stamp_take(7, &known, 2), second + 1);
    assert_int_equal(fs_stamp_follow(second), 0);
    assert_int_equal(fs_stamp_follow(first), first + 1);
    fs_clock_clear(&known);
}

// ---- The history

enum { MEMORY_BYTES = 3 * FS_BLOCK_BYTES, ACCESSES = 12, BASE = 1 << 20 };

typedef struct {
    fs_access access;
    bool bytes[MEMORY_BYTES];
} modelled;

static void draw_bytes(modelled *model, fs_history_entry *entry) {
    unsigned length = 1 + draw(draw(2) ? 4 : 3000), stride = length + draw(3) * draw(100);
    unsigned low = draw(MEMORY_BYTES);
    for (unsigned count = 1 + draw(40); count > 0 && low + length <= MEMORY_BYTES; count--) {
        memset(model->bytes + low, true, length);
        fs_history_add(entry, (fs_span){BASE + low, BASE + low + length});
        low += stride;
    }
    fs_history_finish(entry);
}

static fs_span shared_bytes(const modelled *one, const modelled *other) {
    fs_span shared = {0};
    for (uintptr_t byte = 0; byte < MEMORY_BYTES; byte++)
        if (one->bytes[byte] && other->bytes[byte])
            shared = (fs_span){shared.low ? shared.low : BASE + byte, BASE + byte + 1};
    return shared;
}

// Each access knows the first few of the earlier ones, and races with the rest where they conflict.
static void finds_just_the_unordered_conflicts(FS_UNUSED void **state) {
    static const fs_site sites[ACCESSES];
    static modelled models[ACCESSES];
    for (int round = 0; round < 150; round++) {
        fs_history_open(FS_MIB);
        memset(models, 0, sizeof models);
        fs_clock known = {0};
        for (unsigned next = 0, past = 0; next < ACCESSES; next++) {
            for (; past < next && round % 2 && draw(2); past++)
                fs_clock_learn(&known, models[past].access.end);
            modelled *later = &models[next];
            later->access = (fs_access){stamp_of(next, 1), &sites[next],
                                        .form.kind = (uint8_t)draw(FS_ACCESS_ATOMIC)};
            fs_history_entry entry = {later->access, &known};
            draw_bytes(later, &entry);
            size_t racing = 0;
            for (const modelled *earlier = &models[past]; earlier < later; earlier++)
                racing += shared_bytes(earlier, later).high &&
                          fs_access_conflict(&earlier->access, &later->access) == FS_DATA_RACE;
            assert_int_equal(entry.clash_count, FS_MIN(racing, FS_LENGTH(entry.clashes)));
            for (const fs_clash *clash = entry.clashes; clash < entry.clashes + entry.clash_count;
                 clash++) {
                fs_span shared = shared_bytes(&models[clash->earlier.site - sites], later);
                assert_memory_equal(&clash->bytes, &shared, sizeof shared);
            }
        }
        assert_false(fs_history_has_forgotten());
        fs_clock_clear(&known);
        fs_history_close();
    }
}

static size_t write_bytes(fs_stamp end, fs_span bytes) {
    static const fs_site site;
    fs_history_entry entry = {{end, &site, .form.kind = FS_ACCESS_WRITE}, &(fs_clock){0}};
    fs_history_add(&entry, bytes);
    fs_history_finish(&entry);
    return entry.clash_count;
}

static void forgets_only_when_it_must_and_says_so(FS_UNUSED void **state) {
    const fs_span first = {0, 16 * FS_MIB}, second = {first.high, 2 * first.high};
    fs_stamp settled = stamp_of(0, 1);
    fs_history_open(FS_MIB + FS_MIB / 2);
    write_bytes(settled, first);
    fs_history_settle(&(fs_clock){&settled, 1});
    write_bytes(stamp_of(1, 1), second);
    assert_false(fs_history_has_forgotten());
    assert_int_equal(write_bytes(0, (fs_span){second.low, second.low + 1}), 1);

    fs_history_erase((fs_span){second.low + 10, second.low + 20});
    assert_int_equal(write_bytes(0, (fs_span){second.low + 10, second.low + 20}), 0);
    assert_int_equal(write_bytes(0, (fs_span){second.low + 20, second.low + 21}), 1);

    write_bytes(stamp_of(2, 1), (fs_span){second.high, 2 * second.high});
    assert_true(fs_history_has_forgotten());
    assert_int_equal(write_bytes(0, (fs_span){2 * second.high - 1, 2 * second.high}), 1);
    fs_history_close();
}

// ---- Deadlock

enum { RANKS = 5, NEEDS = 3 };

static bool can_go_on(const fs_wait_state *wait, const bool *is_free) {
    bool is_met[NEEDS] = {0}, is_unmet[NEEDS] = {0};
    for (const fs_need *need = wait->needs; need < wait->needs + wait->need_count; need++) {
        bool has_helper = need->rank_count == 0;
        for (size_t i = 0; i < need->rank_count; i++)
            has_helper |= is_free[wait->ranks[need->first_rank + i]];
        (has_helper ? is_met : is_unmet)[need->alternative] = true;
    }
    for (int alternative = 0; alternative < NEEDS; alternative++)
        if (is_met[alternative] && !is_unmet[alternative]) return true;
    return false;
}

static void stuck_ranks_are_those_that_no_order_of_events_frees(FS_UNUSED void **state) {
    for (int round = 0; round < 2000; round++) {
        fs_need needs[RANKS][NEEDS];
        int helpers[RANKS][2 * NEEDS], blockers[RANKS];
        fs_wait_state states[RANKS];
        const fs_wait_state *waits[RANKS];
        bool is_free[RANKS];
        for (int each = 0; each < RANKS; each++) {
            states[each] =
                (fs_wait_state){needs[each], helpers[each], .need_count = 1 + draw(NEEDS)};
            for (int i = 0, alternative = 0; i < NEEDS; alternative += (int)draw(2), i++)
                needs[each][i] = (fs_need){alternative, 2 * (size_t)i, draw(8) ? 1 + draw(2) : 0};
            for (int i = 0; i < 2 * NEEDS; i++) helpers[each][i] = (int)draw(RANKS);
            is_free[each] = !draw(6);
            waits[each] = is_free[each] ? NULL : &states[each];
        }
        for (int pass = 0; pass < RANKS * RANKS; pass++)
            is_free[pass % RANKS] |= can_go_on(&states[pass % RANKS], is_free);
        fs_find_stuck(waits, RANKS, blockers);
        for (int each = 0; each < RANKS; each++) {
            assert_int_equal(blockers[each] < 0, is_free[each]);
            assert_true(blockers[each] < 0 || !is_free[blockers[each]]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joins_take_the_later_of_each_timeline),
        cmocka_unit_test(a_timeline_goes_on_only_from_what_is_known),
        cmocka_unit_test(finds_just_the_unordered_conflicts),
        cmocka_unit_test(forgets_only_when_it_must_and_says_so),
        cmocka_unit_test(stuck_ranks_are_those_that_no_order_of_events_frees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

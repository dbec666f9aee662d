// The hash table, the shared heap, the selector, timed choices and long copies.
#include "core/choice.h"
#include "core/heap.h"
#include "core/map.h"
#include "core/node.h"
#include "core/select.h"
#include "unit.h"

static void map_agrees_with_an_array(FS_UNUSED void **state) {
    enum { KEYS = 300 };
    uint64_t seed = 1;
    void *expected[KEYS] = {0};
    fs_map map = {0};
    for (uintptr_t step = 1; step < 50000; step++) {
        uint64_t key = test_random(&seed) % KEYS;
        expected[key] = test_random(&seed) % 2 ? (void *)step : NULL;
        expected[key] ? fs_map_set(&map, key << 40, expected[key]) : fs_map_remove(&map, key << 40);
        key = test_random(&seed) % KEYS;
        assert_ptr_equal(fs_map_find(&map, key << 40), expected[key]);
    }
    fs_map_clear(&map, NULL);
}

static void *allocate(size_t bytes, size_t alignment) {
    fs_heap_block block;
    assert_int_equal(fs_heap_allocate(bytes, alignment, &block), MPI_SUCCESS);
    return block.base;
}

// Each live block is filled with its own number, so two that overlap spoil each other.
static void heap_blocks_are_aligned_and_apart(FS_UNUSED void **state) {
    enum { BLOCKS = 64 };
    struct {
        char *base;
        size_t bytes;
    } blocks[BLOCKS] = {0};
    uint64_t seed = 2, name;
    fs_random_bytes(&name, sizeof name);
    assert_int_equal(fs_node_open(name, 0, 1, 0), MPI_SUCCESS);
    for (int step = 0; step < 2000; step++) {
        size_t i = test_random(&seed) % BLOCKS, alignment = (size_t)1 << test_random(&seed) % 23;
        fs_heap_ref ref;
        void *memory;
        if (blocks[i].base) {
            for (size_t at = 0; at < blocks[i].bytes; at += 61)
                assert_int_equal(blocks[i].base[at], i);
            fs_heap_release(blocks[i].base);
            assert_false(fs_heap_share(blocks[i].base, 1, &ref));
        }
        blocks[i].bytes = 1 + test_random(&seed) % ((size_t)1 << test_random(&seed) % 20);
        memory = allocate(blocks[i].bytes, alignment);
        assert_int_equal((uintptr_t)memory % alignment, 0);
        blocks[i].base = memset(memory, (int)i, blocks[i].bytes);

        char *last = blocks[i].base + blocks[i].bytes - 1;
        assert_false(fs_heap_share(last, 4 * FS_MIB, &ref));
        assert_true(fs_heap_share(last, 1, &ref));
        assert_int_equal(fs_heap_map(&ref, &memory), MPI_SUCCESS);
        assert_ptr_equal(memory, last);
        fs_heap_release(last);
    }
    fs_heap_finalize();
    fs_node_close();
}

// Fresh pages are zero, so a block that still has its mark was kept.
static bool block_was_kept(size_t bytes) {
    void *memory = allocate(bytes, 1);
    bool *mark = memory, was_marked = *mark;
    *mark = true;
    fs_heap_release(memory);
    return was_marked;
}

// NWChem takes 40 MiB of scratch memory, and frees it, several times a second.
static void heap_keeps_a_large_block_that_recurs(FS_UNUSED void **state) {
    uint64_t name;
    fs_random_bytes(&name, sizeof name);
    assert_int_equal(fs_node_open(name, 0, 1, 0), MPI_SUCCESS);
    for (int turn = 0; turn < 4; turn++) {
        assert_int_equal(block_was_kept(40 * FS_MIB), turn >= 2);
        assert_int_equal(block_was_kept(FS_MIB), turn >= 1);
        assert_false(block_was_kept(129 * FS_MIB));
    }
    assert_int_equal(fs_heap_check_room(SIZE_MAX), MPI_ERR_NO_MEM);
    assert_false(block_was_kept(40 * FS_MIB));
    fs_heap_finalize();
    fs_node_close();
}

static int bid_high(FS_UNUSED const void *subject) { return 30; }
static int bid_low(FS_UNUSED const void *subject) { return 10; }
static int decline(FS_UNUSED const void *subject) { return fs_decline("no widget"); }

static const fs_component high = {"high", "", bid_high}, low = {"low", "", bid_low},
                          unable = {"unable", "", decline};
static const fs_framework framework = {"test", FS_SETTING_OSC, {&low, &unable, &high}};

// The subject is the component that fails to start.
static int start(const fs_component *component, void *subject) {
    return component == subject ? fs_error(MPI_ERR_OTHER, "it broke") : MPI_SUCCESS;
}

static const fs_component *choose(const char *forced, const char *preferred,
                                  const fs_component *broken) {
    const fs_component *winner = NULL;
    fs_setting_assign(FS_SETTING_OSC, forced);
    fs_select(&framework, &(fs_selection){(void *)broken, preferred, .start = start}, &winner);
    return winner;
}

static void the_highest_bidder_that_starts_wins(FS_UNUSED void **state) {
    assert_ptr_equal(choose("", NULL, NULL), &high);
    assert_ptr_equal(choose("", NULL, &high), &low);
    assert_ptr_equal(choose("", "low", NULL), &low);
    assert_ptr_equal(choose("", "unable", NULL), &high);
    assert_ptr_equal(choose(" LOW\r\n", "high", NULL), &low);
    assert_null(choose("high", NULL, &high));
    assert_string_equal(fs_error_cause(), "FARSIDE_OSC forces high, which cannot run: it broke");
    assert_null(choose("unable", NULL, NULL));
    assert_non_null(strstr(fs_error_cause(), "no widget"));
    assert_null(choose("other", NULL, NULL));
    assert_non_null(strstr(fs_error_cause(), "the choices are low, unable, high"));
}

enum { TWO_WAYS = 3 };

// Returns how many of these transfers went the slower way.
static int slow_transfers(fs_choice *choice, unsigned slower_way, int transfers) {
    int slow = 0;
    for (int i = 0; i < transfers; i++) {
        fs_turn turn = fs_choice_next(choice, TWO_WAYS, 0, 0);
        slow += turn.way == slower_way;
        if (turn.is_trial)
            fs_choice_report(choice, turn.way, turn.way == slower_way ? 400 : 100, 8);
    }
    return slow;
}

static void a_choice_follows_the_faster_way(FS_UNUSED void **state) {
    fs_choice choice = {0};
    for (unsigned change = 0; change < 4; change++) {
        assert_in_range(slow_transfers(&choice, change % 2, 1000), 1, 300);
        assert_in_range(slow_transfers(&choice, change % 2, 10000), 1, 200);
    }
}

static fs_choice about_to_try(void) { return (fs_choice){.ways = TWO_WAYS}; }

// Each of the first transfers in turn is the odd one: lucky on the slower way, or interrupted on
// the other.
static void one_odd_trial_does_not_sway_a_choice(FS_UNUSED void **state) {
    for (int odd = 0; odd < 20; odd++) {
        fs_choice choice = about_to_try();
        for (int i = 0; i < 20; i++) {
            fs_turn turn = fs_choice_next(&choice, TWO_WAYS, 0, 0);
            uint64_t usual_ns = turn.way ? 200 : 400, odd_ns = turn.way ? 9000 : 100;
            if (turn.is_trial) fs_choice_report(&choice, turn.way, i == odd ? odd_ns : usual_ns, 8);
        }
        assert_int_equal(fs_choice_next(&choice, TWO_WAYS, 0, 0).way, 1);
    }
}

// Way 0 is the faster only on a place that it was the last to use.
static void a_way_is_tried_on_warm_caches(FS_UNUSED void **state) {
    enum { MOST_PLACES = 16 };
    for (unsigned places = 1; places <= MOST_PLACES; places++) {
        fs_choice choice = about_to_try();
        bool is_warm[MOST_PLACES] = {0};
        for (unsigned i = 0; i < 60; i++) {
            fs_turn turn = fs_choice_next(&choice, TWO_WAYS, 0, i % places);
            uint64_t ns = turn.way ? 200 : is_warm[i % places] ? 100 : 300;
            if (turn.is_trial) fs_choice_report(&choice, turn.way, ns, 8);
            is_warm[i % places] = turn.way == 0;
        }
        assert_int_equal(fs_choice_next(&choice, TWO_WAYS, 0, 0).way, 0);
    }
}

// Counts how often each way is taken.
static void use_choice(fs_choice *choice, unsigned ways, const uint64_t ns[], int uses,
                       int taken[]) {
    for (int i = 0; i < uses; i++) {
        fs_turn turn = fs_choice_next(choice, ways, 0, 0);
        taken[turn.way]++;
        if (turn.is_trial) fs_choice_report(choice, turn.way, ns[turn.way], 8);
    }
}

static void a_choice_takes_the_fastest_of_the_open_ways(FS_UNUSED void **state) {
    const uint64_t ns[] = {300, 100, 200};
    for (unsigned ways = 3; ways < 1 << FS_CHOICE_WAYS; ways += 2) {
        int taken[FS_CHOICE_WAYS] = {0};
        use_choice(&(fs_choice){0}, ways, ns, 10000, taken);
        assert_in_range(taken[ways & 2 ? 1 : 2], 9500, 9999);
        for (unsigned way = 0; way < FS_CHOICE_WAYS; way++)
            assert_int_equal(taken[way] > 0, ways >> way & 1);
    }
}

static void the_first_transfers_take_the_usual_way(FS_UNUSED void **state) {
    for (unsigned usual = 0; usual < 2; usual++) {
        fs_choice choice = {0};
        for (int i = 0; i < 32; i++) {
            fs_turn turn = fs_choice_next(&choice, TWO_WAYS, usual, 0);
            assert_int_equal(turn.way, usual);
            assert_false(turn.is_trial);
        }
    }
}

static void long_copies_are_exact_at_every_distance(FS_UNUSED void **state) {
    enum { BYTES = 4 * 4096 };
    static char memory[BYTES], expected[BYTES];
    uint64_t seed = 3;
    for (int round = 0; round < 2000; round++) {
        for (size_t i = 0; i < BYTES; i += 8)
            memcpy(memory + i, &(uint64_t){test_random(&seed)}, 8);
        size_t one = test_random(&seed) % 128,
               bytes = FS_LONG_COPY_BYTES + test_random(&seed) % 4096;
        size_t other = test_random(&seed) % 3 * 4096 + test_random(&seed) % 128;
        size_t to = round % 2 ? one : other, from = round % 2 ? other : one;
        memcpy(expected, memory, BYTES);
        memmove(expected + to, expected + from, bytes);
        fs_copy(memory + to, memory + from, bytes);
        assert_int_equal(memcmp(memory, expected, BYTES), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(map_agrees_with_an_array),
        cmocka_unit_test(heap_blocks_are_aligned_and_apart),
        cmocka_unit_test(heap_keeps_a_large_block_that_recurs),
        cmocka_unit_test(the_highest_bidder_that_starts_wins),
        cmocka_unit_test(a_choice_follows_the_faster_way),
        cmocka_unit_test(one_odd_trial_does_not_sway_a_choice),
        cmocka_unit_test(a_way_is_tried_on_warm_caches),
        cmocka_unit_test(a_choice_takes_the_fastest_of_the_open_ways),
        cmocka_unit_test(the_first_transfers_take_the_usual_way),
        cmocka_unit_test(long_copies_are_exact_at_every_distance)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

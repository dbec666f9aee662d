// A target admits a fragment from the network exactly when every byte of it is in its window.
#include "osc/pt2pt/validate.h"

#include "osc/pt2pt/wire.h"
#include "osc/window/dynamic.h"
#include "unit.h"

enum { BASE = 0x10000, BYTES = 256 };

static bool covers(FS_UNUSED fs_osc_link *link, uintptr_t address, size_t bytes) {
    fs_win win = {.flavor = MPI_WIN_FLAVOR_CREATE, .base = (void *)BASE, .bytes = BYTES};
    return fs_win_covers(&win, address, bytes);
}

static const fs_osc_host host = {.covers = covers};
static fs_target_half half = {&(fs_osc_link){.ranks = 2}};

static bool admits(fs_fragment fragment, const void *payload, size_t payload_bytes) {
    fs_stretch blocks;
    return fs_pt2pt_admits_fragment(&host, &half, &fragment, payload, payload_bytes, &blocks);
}

static bool admits_list(const fs_block_list *list) {
    uint64_t encoded[FS_ENCODED_LIST_MAX / 8];
    fs_encode_list(list, (fs_encoded_list *)encoded);
    return fs_pt2pt_admit_list(&half, encoded, fs_encoded_list_bytes(list->count, list->length));
}

static bool admits_get(const fs_layout *layout, size_t position, size_t bytes) {
    uint64_t encoded[FS_ENCODED_LAYOUT_MAX / 8];
    size_t layout_bytes = fs_encoded_layout_bytes(layout);
    fs_encode_layout(&(fs_stretch){*layout, position, bytes}, (fs_encoded_layout *)encoded);
    return admits((fs_fragment){FS_OSC_GET, FS_OP_REPLACE, 0, layout_bytes, bytes, layout->origin},
                  encoded, layout_bytes);
}

static uint64_t seed = 3;

static ptrdiff_t between(ptrdiff_t low, ptrdiff_t high) {
    return low + (ptrdiff_t)(test_random(&seed) % (uint64_t)(high - low + 1));
}

// The list gives bounds that are false, which the target must not believe.
static void random_layouts_are_judged_by_their_bytes(FS_UNUSED void **state) {
    size_t admitted = 0;
    for (uint64_t trial = 0; trial < 20000; trial++) {
        ptrdiff_t offsets[3] = {0}, starts[4] = {between(0, 9)};
        size_t count = between(1, 3), length = count > 1 && between(0, 1) ? 0 : between(1, 12);
        for (size_t i = 0; i < count; i++) {
            offsets[i] = count > 1 ? between(-30, 30) : 0;
            starts[i + 1] = starts[i] + (length ? (ptrdiff_t)length : between(1, 12));
        }
        fs_layout layout = {BASE + between(-10, BYTES + 10),
                            {count, length, count > 1 ? offsets : NULL, length ? NULL : starts,
                             .high = 1, .id = trial},
                            2,
                            {{between(1, 4), between(-32, 32)}, {between(1, 2), between(-64, 64)}}};
        size_t passes = layout.loops[0].count * layout.loops[1].count;
        size_t size = passes * (starts[count] - starts[0]),
               position = between(0, (ptrdiff_t)size - 1);
        size_t bytes = between(1, (ptrdiff_t)(size - position)), passed = 0;
        bool inside = true;
        for (size_t pass = 0; pass < passes; pass++)
            for (size_t i = 0; i < count; i++)
                for (ptrdiff_t byte = 0; byte < starts[i + 1] - starts[i]; byte++, passed++) {
                    uintptr_t at = layout.origin + offsets[i] + byte +
                                   pass % layout.loops[0].count * layout.loops[0].stride +
                                   pass / layout.loops[0].count * layout.loops[1].stride;
                    if (passed - position < bytes) inside &= at - BASE < BYTES;
                }
        if (count > 1) {
            assert_false(admits_get(&layout, position, bytes)); // its list has not come
            assert_true(admits_list(&layout.list));
        }
        assert_int_equal(admits_get(&layout, position, bytes), inside);
        assert_false(admits_get(&layout, position, size - position + 1));
        admitted += inside;
    }
    assert_in_range(admitted, 2000, 18000);
    fs_list_cache_clear(&half.lists);
}

static void numbers_that_wrap_are_refused(FS_UNUSED void **state) {
    assert_false(admits_get(&(fs_layout){BASE, FS_ONE_BLOCK(8), 1, {{3, PTRDIFF_MIN}}}, 0, 24));
    assert_false(
        admits_get(&(fs_layout){BASE, FS_ONE_BLOCK(8), 1, {{((size_t)1 << 61) + 1, 0}}}, 0, 8));
    assert_false(admits_get(&(fs_layout){-4, FS_ONE_BLOCK(8)}, 0, 8));
    assert_false(admits_get(&(fs_layout){BASE, FS_ONE_BLOCK(8), 1, {{0, 8}}}, 0, 8));
    assert_false(admits_list(&(fs_block_list){2, 8, (ptrdiff_t[]){0, PTRDIFF_MAX - 4}}));
    assert_false(admits_list(&(fs_block_list){2, 0, (ptrdiff_t[]){0, 16}, (ptrdiff_t[]){0, 8, 8}}));
    assert_false(admits_list(&(fs_block_list){2, 0, (ptrdiff_t[]){0, 16}, (ptrdiff_t[]){0, 8, 4}}));
}

// Lists of every size come and come again, in a window so large that each origin has little room.
static void an_origin_knows_which_lists_its_target_has(FS_UNUSED void **state) {
    enum { RANKS = 100000, IDS = 40, ROOM = 64 * 1024 };
    static uint64_t list[FS_ENCODED_LIST_MAX / 8];
    fs_list_cache sent = {0};
    size_t hits = 0, misses = 0;
    for (int use = 0; use < 5000; use++) {
        uint64_t id = between(1, IDS);
        size_t bytes = fs_encoded_list_bytes(id * FS_SLICE_BLOCKS / IDS, id % 2);
        const fs_encoded_list *kept = fs_list_cache_find(&half.lists, id);
        assert_int_equal(kept != NULL, fs_list_cache_find(&sent, id) != NULL);
        if (kept) assert_int_equal(kept->id, id);
        kept ? hits++ : misses++;
        if (kept) continue;
        list[0] = id;
        fs_list_cache_add(&sent, RANKS, id, bytes, NULL);
        fs_list_cache_add(&half.lists, RANKS, id, bytes, (fs_encoded_list *)list);
        assert_in_range(half.lists.bytes, bytes, ROOM);
    }
    assert_true(hits > 1000 && misses > 1000);
    fs_list_cache_clear(&sent);
    fs_list_cache_clear(&half.lists);
}

static void a_fragment_must_match_its_type_and_payload(FS_UNUSED void **state) {
    char payload[16] = {0};
    uint8_t type = FS_TYPE(MPI_DOUBLE)->index;
    assert_true(admits((fs_fragment){FS_OSC_FETCH, FS_OP_SUM, type, 0, 16, BASE}, payload, 16));
    assert_false(admits((fs_fragment){FS_OSC_FETCH, FS_OP_SUM, type, 0, 16, BASE}, payload, 8));
    assert_false(admits((fs_fragment){FS_OSC_FETCH, FS_OP_SUM, type, 0, 12, BASE}, payload, 12));
    assert_false(admits((fs_fragment){FS_OSC_FETCH, FS_OP_BOR, type, 0, 16, BASE}, payload, 16));
    assert_false(admits((fs_fragment){FS_OSC_FETCH, FS_OP_SUM, 0, 0, 16, BASE}, payload, 16));
    assert_false(admits((fs_fragment){FS_OSC_VERBS, FS_OP_SUM, type, 0, 16, BASE}, payload, 16));
    assert_false(admits((fs_fragment){FS_OSC_FETCH, FS_OP_SUM, type, 8, 8, BASE}, payload, 16));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_layouts_are_judged_by_their_bytes),
        cmocka_unit_test(an_origin_knows_which_lists_its_target_has),
        cmocka_unit_test(numbers_that_wrap_are_refused),
        cmocka_unit_test(a_fragment_must_match_its_type_and_payload)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// A target admits a step from the network exactly when every byte of it is in its window.
#include "osc/window.h"
#include "unit.h"

enum { BASE = 0x10000, BYTES = 256 };

static fs_win win = {.flavor = MPI_WIN_FLAVOR_CREATE, .base = (void *)BASE, .bytes = BYTES};

static bool admits_get(const fs_run *runs, size_t count, size_t bytes) {
    fs_osc_step step = {FS_OSC_GET, FS_OP_REPLACE, 0, count, bytes, BASE};
    return fs_win_admits_step(&win, &step, runs, count * sizeof *runs);
}

static void random_runs_are_judged_by_their_bytes(FS_UNUSED void **state) {
    uint64_t seed = 3;
    size_t admitted = 0;
    for (int trial = 0; trial < 20000; trial++) {
        fs_run runs[2];
        size_t bytes = 0;
        bool inside = true;
        for (fs_run *run = runs; run < runs + 2; run++) {
            *run = (fs_run){(ptrdiff_t)(test_random(&seed) % (BYTES + 20)) - 10,
                            1 + test_random(&seed) % 16, 1 + test_random(&seed) % 4,
                            (ptrdiff_t)(test_random(&seed) % 65) - 32};
            bytes += run->length * run->count;
            for (ptrdiff_t block = 0, at = run->offset; block < (ptrdiff_t)run->count;
                 block++, at += run->stride)
                inside &= at >= 0 && at + (ptrdiff_t)run->length <= BYTES;
        }
        assert_int_equal(admits_get(runs, 2, bytes), inside);
        assert_false(admits_get(runs, 2, bytes + 1) || admits_get(runs, 2, bytes - 1));
        admitted += inside;
    }
    assert_in_range(admitted, 2000, 18000);
}

static void numbers_that_wrap_are_refused(FS_UNUSED void **state) {
    assert_false(admits_get(&(fs_run){0, 8, 3, PTRDIFF_MIN}, 1, 24));
    assert_false(admits_get(&(fs_run){0, 8, ((size_t)1 << 61) + 1, 0}, 1, 8));
    assert_false(admits_get(&(fs_run){-BASE - 4, 8, 1, 0}, 1, 8));
}

static void a_step_must_match_its_type_and_payload(FS_UNUSED void **state) {
    char payload[16] = {0};
    uint8_t type = FS_TYPE(MPI_DOUBLE)->index;
    assert_true(fs_win_admits_step(&win, &(fs_osc_step){FS_OSC_FETCH, FS_OP_SUM, type, 0, 16, BASE},
                                   payload, 16));
    assert_false(fs_win_admits_step(
        &win, &(fs_osc_step){FS_OSC_FETCH, FS_OP_SUM, type, 0, 16, BASE}, payload, 8));
    assert_false(fs_win_admits_step(
        &win, &(fs_osc_step){FS_OSC_FETCH, FS_OP_SUM, type, 0, 12, BASE}, payload, 12));
    assert_false(fs_win_admits_step(
        &win, &(fs_osc_step){FS_OSC_FETCH, FS_OP_BOR, type, 0, 16, BASE}, payload, 16));
    assert_false(fs_win_admits_step(&win, &(fs_osc_step){FS_OSC_FETCH, FS_OP_SUM, 0, 0, 16, BASE},
                                    payload, 16));
    assert_false(fs_win_admits_step(
        &win, &(fs_osc_step){FS_OSC_VERBS, FS_OP_SUM, type, 0, 16, BASE}, payload, 16));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_runs_are_judged_by_their_bytes),
                                       cmocka_unit_test(numbers_that_wrap_are_refused),
                                       cmocka_unit_test(a_step_must_match_its_type_and_payload)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// The tables of handles, over a whole round of serial numbers.
#include "mpi/handle.h"

#include "../mpi/usage.h"
#include "unit.h"

// docs/support.md promises the second.
enum { ROUND = 1 << FS_HANDLE_SERIAL_BITS, FREES_BEFORE_RETURN = 30 * 1000 * 1000 };

static char objects[1000];

static void live_handles_survive_growth(void **state) {
    void *handles[LENGTH(objects)] = {0};
    uint64_t seed = (uint64_t)test_setting("TEST_SEED", 1);
    (void)state;
    for (size_t step = 0; step < 100 * LENGTH(objects); step++) {
        size_t which = test_random(&seed) % FS_MIN(1 + step / 50, LENGTH(objects));
        void *old = handles[which];
        if (old) {
            assert_ptr_equal(fs_handle_find(FS_KIND_OP, old), &objects[which]);
            fs_handle_destroy(old);
        }
        handles[which] = fs_handle_create(FS_KIND_OP, &objects[which]);
        assert_null(fs_handle_find(FS_KIND_OP, old));
    }
}

// Neither in a table that was never used, nor in a slot that is taken or has been vacated.
static void nothing_else_is_found(void **state) {
    (void)state;
    void *freed = fs_handle_create(FS_KIND_INFO, objects);
    uintptr_t live = (uintptr_t)fs_handle_create(FS_KIND_INFO, objects);
    fs_handle_destroy(freed);
    for (fs_kind kind = 0; kind < FS_KINDS; kind++) {
        for (intptr_t small = -4096; small < 4096; small++)
            assert_null(fs_handle_find(kind, (void *)small));
        for (int bit = 0; bit < 64; bit++)
            assert_null(fs_handle_find(kind, (void *)(live ^ (uintptr_t)1 << bit)));
        assert_null(fs_handle_find(kind, (void *)~(uintptr_t)freed));
        assert_int_equal(fs_handle_find(kind, (void *)live) != NULL, kind == FS_KIND_INFO);
    }
}

// Makes and frees handles, none of them `forbidden`, and returns the last.
static uintptr_t churn(size_t count, const void *forbidden) {
    void *handle = NULL;
    while (count-- > 0) {
        handle = fs_handle_create(FS_KIND_REQUEST, objects);
        if (handle == forbidden) fail_msg("a value came back with %zu frees to go", count);
        fs_handle_destroy(handle);
    }
    return (uintptr_t)handle;
}

// The worst case: a handle lives for a round, and is freed just before its number comes up again.
static void a_value_stays_away_whenever_it_is_freed(void **state) {
    (void)state;
    const char *sanitizers = getenv("SANITIZE");
    if (sanitizers && *sanitizers) {
        print_message("a round of serial numbers takes too long under a sanitizer\n");
        skip();
    }
    void *old = fs_handle_create(FS_KIND_REQUEST, objects);
    void *lasting = fs_handle_create(FS_KIND_REQUEST, &objects[1]);
    long before_kib = heap_kib();
    while (((uintptr_t)old - churn(100, old)) % ROUND > 1000) {
    }
    fs_handle_destroy(old);
    churn(FREES_BEFORE_RETURN, old);
    assert_null(fs_handle_find(FS_KIND_REQUEST, old));
    assert_ptr_equal(fs_handle_find(FS_KIND_REQUEST, lasting), &objects[1]);
    assert_in_range(heap_kib(), 0, before_kib + 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(live_handles_survive_growth),
                                       cmocka_unit_test(nothing_else_is_found),
                                       cmocka_unit_test(a_value_stays_away_whenever_it_is_freed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

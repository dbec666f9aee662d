// Copies between series of blocks, of every short length and stride, against a plain loop.
#include "datatype/series.h"
#include "core/base.h"

#include "unit.h"

#include <sys/mman.h>

enum { AREA = 64 * 1024, LONGEST = 36, MOST_BLOCKS = 160 };

static uint64_t seed;

// Returns the end of an area. To touch the byte there is a fault.
static char *guarded_end(void) {
    char *area = mmap(NULL, 2 * (size_t)AREA, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(area, AREA, PROT_READ | PROT_WRITE), 0);
    return area + AREA;
}

// Fills the series' span, which ends at `end`, and a margin before it. Returns their size.
static size_t lay_out(fs_series *side, char *end, size_t length, size_t count) {
    size_t between = (count - 1) * (size_t)labs(side->stride), size = LONGEST + between + length;
    side->address = (uintptr_t)end - length - (side->stride > 0 ? between : 0);
    for (char *byte = end - size; byte < end; byte++) *byte = (char)test_random(&seed);
    return size;
}

static void check_copy(char *target_end, char *source_end, ptrdiff_t to_stride,
                       ptrdiff_t from_stride, size_t length) {
    static char expected[AREA];
    size_t count = 1 + test_random(&seed) % MOST_BLOCKS;
    fs_series to = {0, to_stride}, from = {0, from_stride};
    lay_out(&from, source_end, length, count);
    size_t size = lay_out(&to, target_end, length, count);
    char *start = target_end - size;
    memcpy(expected, start, size);
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++)
        memcpy(expected + ((char *)to.address - start) + i * to_stride,
               (char *)from.address + i * from_stride, length);
    fs_series_copy(&to, &from, length, count);
    assert_memory_equal(start, expected, size);
}

static void blocks_arrive_and_gaps_stay(FS_UNUSED void **state) {
    char *target_end = guarded_end(), *source_end = guarded_end();
    for (ptrdiff_t length = 1; length <= LONGEST; length++)
        for (ptrdiff_t to = -LONGEST; to <= LONGEST; to++)
            for (ptrdiff_t from = -LONGEST; labs(to) >= length && from <= LONGEST; from++)
                for (int round = 0; round < ((length | to | from) % 4 ? 1 : 20); round++)
                    check_copy(target_end, source_end, to, from, (size_t)length);
}

static void so_do_blocks_of_several_cache_lines(FS_UNUSED void **state) {
    char *target_end = guarded_end(), *source_end = guarded_end();
    for (ptrdiff_t length = LONGEST; length <= 300; length++)
        for (ptrdiff_t gap = 0; gap < 4; gap++)
            check_copy(target_end, source_end, length + gap, length + gap / 2, (size_t)length);
}

// Gives each block a slot of its own, in a random order. Returns the first slot's address.
static uintptr_t shuffle(ptrdiff_t *offsets, size_t count, size_t slot, char *end) {
    for (size_t i = 0; i < count; i++) {
        size_t other = test_random(&seed) % (i + 1);
        offsets[i] = offsets[other];
        offsets[other] = (ptrdiff_t)(i * slot);
    }
    for (char *byte = end - count * slot; byte < end; byte++) *byte = (char)test_random(&seed);
    return (uintptr_t)end - count * slot;
}

static void listed_blocks_arrive_and_gaps_stay(FS_UNUSED void **state) {
    enum { SLOT = 300, TO_IS_LISTED = 1, FROM_IS_LISTED = 2, UNEQUAL = 7 };
    static char expected[AREA];
    char *target_end = guarded_end(), *source_end = guarded_end();
    for (size_t length = 1; length <= SLOT; length++) {
        for (const int *form = (const int[]){1, 2, 3, UNEQUAL, 0}; *form; form++) {
            ptrdiff_t targets[MOST_BLOCKS] = {0}, sources[MOST_BLOCKS] = {0};
            ptrdiff_t starts[MOST_BLOCKS + 1] = {5};
            size_t count = 1 + test_random(&seed) % MOST_BLOCKS, size = count * SLOT;
            fs_series to = {shuffle(targets, count, SLOT, target_end), SLOT,
                            *form & TO_IS_LISTED ? targets : NULL};
            fs_series from = {shuffle(sources, count, SLOT, source_end), SLOT,
                              *form & FROM_IS_LISTED ? sources : NULL};
            memcpy(expected, target_end - size, size);
            for (size_t i = 0; i < count; i++) {
                size_t bytes = *form == UNEQUAL ? 1 + test_random(&seed) % length : length;
                starts[i + 1] = starts[i] + (ptrdiff_t)bytes;
                memcpy(expected + (fs_series_at(&to, i) - to.address),
                       (char *)fs_series_at(&from, i), bytes);
            }
            if (*form == UNEQUAL)
                fs_series_copy_unequal(&to, &from, starts, count);
            else
                fs_series_copy(&to, &from, length, count);
            assert_memory_equal(target_end - size, expected, size);
        }
    }
}

int main(void) {
    seed = (uint64_t)test_setting("TEST_SEED", 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(blocks_arrive_and_gaps_stay),
                                       cmocka_unit_test(so_do_blocks_of_several_cache_lines),
                                       cmocka_unit_test(listed_blocks_arrive_and_gaps_stay)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

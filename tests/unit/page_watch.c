// A watch fires when its pages go, and never holds for an address that has been used again.
#include "unit.h"

#include "core/page_watch.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>

static size_t bytes;

static char *map(void *address, int flags) {
    return mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags, -1, 0);
}

static void only_its_own_pages_matter(FS_UNUSED void **state) {
    char *pages = map(NULL, MAP_PRIVATE);
    fs_page_watch *low = fs_page_watch_begin(fs_span_of(pages, bytes / 2)),
                  *high = fs_page_watch_begin(fs_span_of(pages + bytes / 2, bytes / 2));
    assert_true(fs_page_watch_holds(low) && fs_page_watch_holds(high));
    madvise(pages, fs_page_size(), MADV_DONTNEED);
    assert_false(fs_page_watch_holds(low));
    while (!fs_page_watch_holds(high)) assert_false(fs_page_watch_has_fired(high));
    fs_page_watches_stop();
    assert_false(fs_page_watch_holds(high));
    fs_page_watch_end(low);
    fs_page_watch_end(high);
    munmap(pages, bytes);
}

static void shared_memory_is_refused(FS_UNUSED void **state) {
    char *pages = map(NULL, MAP_SHARED);
    assert_null(fs_page_watch_begin(fs_span_of(pages, bytes)));
    munmap(pages, bytes);
}

static void *unmap(void *pages) {
    munmap(pages, bytes);
    return NULL;
}

// The address is free as soon as it can be mapped again, which may be before munmap returns.
static void another_threads_munmap_is_seen_at_once(FS_UNUSED void **state) {
    for (int round = 0; round < 300; round++) {
        char *pages = map(NULL, MAP_PRIVATE);
        fs_page_watch *watch = fs_page_watch_begin(fs_span_of(pages, bytes));
        pthread_t thread;
        unsigned char residence[64];
        assert_int_equal(pthread_create(&thread, NULL, unmap, pages), 0);
        for (int tries = 0; tries < 100000 && mincore(pages, bytes, residence) == 0; tries++)
            if (tries % 64 == 63) sched_yield();
        if (mincore(pages, bytes, residence) != 0) assert_false(fs_page_watch_holds(watch));
        pthread_join(thread, NULL);
        fs_page_watch_end(watch);
    }
    fs_page_watches_stop();
}

int main(void) {
    bytes = 8 * fs_page_size();
    fs_page_watch *trial = fs_page_watch_begin(fs_span_of(map(NULL, MAP_PRIVATE), bytes));
    if (!trial) {
        puts("this system denies userfaultfd");
        return 77;
    }
    fs_page_watch_end(trial);
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_its_own_pages_matter),
                                       cmocka_unit_test(shared_memory_is_refused),
                                       cmocka_unit_test(another_threads_munmap_is_seen_at_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

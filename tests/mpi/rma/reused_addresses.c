// A cached registration never outlives its pages. The double copies by virtual address, so only a
// device that pins pages, such as soft-RoCE, would move the wrong one; see tests/roce/run.
// routes: double roce-verbs roce-ucx ofi-cxi ofi-efa roce-ofi
// env: DOUBLE_MEMLOCK=8388608
#include "cases.h"
#include "devices.h"
#include "windows.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { ORIGIN, TARGET };
enum { BYTES = 64 * 1024, THREADS = 3, LOCKED_BYTES = 8 << 20 };

static window w;
static _Thread_local size_t slot; // this thread's part of the target's window
static _Thread_local unsigned char mark;

static bool is_all(const unsigned char *bytes, unsigned char value) {
    return bytes[0] == value && memcmp(bytes, bytes + 1, BYTES - 1) == 0;
}

// With a stale key, the put would send old bytes, and the get would fill pages that nobody has.
// Three rounds take a buffer into the cache, and find it there.
static void use(unsigned char *buffer) {
    for (int round = 0; round < 3; round++) {
        memset(buffer, mark = mark % 255 + 1, BYTES);
        MPI_Put(buffer, BYTES, MPI_BYTE, TARGET, at(&w, TARGET, slot * BYTES), BYTES, MPI_BYTE,
                w.win);
        MPI_Win_flush(TARGET, w.win);
        memset(buffer, 0, BYTES);
        MPI_Get(buffer, BYTES, MPI_BYTE, TARGET, at(&w, TARGET, slot * BYTES), BYTES, MPI_BYTE,
                w.win);
        MPI_Win_flush(TARGET, w.win);
        CHECK(is_all(buffer, mark));
    }
}

static void *map(void *address, size_t bytes, int flags) {
    void *pages = mmap(address, bytes, PROT_READ | PROT_WRITE,
                       MAP_ANONYMOUS | flags | (address ? MAP_FIXED : 0), -1, 0);
    CHECK(pages != MAP_FAILED);
    return pages;
}

static void unmapping(void) {
    unsigned char *buffer = map(NULL, BYTES, MAP_PRIVATE);
    use(buffer);
    munmap(buffer, BYTES);
    use(buffer = map(NULL, BYTES, MAP_PRIVATE));
    use(map(buffer, BYTES, MAP_PRIVATE));
    map(buffer + BYTES / 2, BYTES / 4, MAP_PRIVATE);
    use(buffer);
    munmap(buffer, BYTES);
}

// The buffer is part of a mapping, which must stay in one piece for mremap.
static void remapping(void) {
    unsigned char *first = map(NULL, 3 * BYTES, MAP_PRIVATE),
                  *second = map(NULL, 3 * BYTES, MAP_PRIVATE);
    use(first + BYTES);
    use(second + BYTES);
    CHECK(mremap(first, 3 * BYTES, 3 * BYTES, MREMAP_MAYMOVE | MREMAP_FIXED, second) == second);
    use(second + BYTES);
    CHECK(mremap(second, 3 * BYTES, BYTES, 0) == second);
    map(second + BYTES, BYTES, MAP_PRIVATE);
    use(second + BYTES);
    munmap(second, 2 * BYTES);
}

static void discarding(void) {
    unsigned char *buffer = map(NULL, BYTES, MAP_PRIVATE);
    use(buffer);
    CHECK(madvise(buffer + BYTES / 2, BYTES / 4, MADV_DONTNEED) == 0);
    use(buffer);
    munmap(buffer, BYTES);
}

// No event tells of this, so such memory is not cached.
static void truncating_a_file(void) {
    int file = memfd_create("buffer", 0);
    CHECK(file >= 0 && ftruncate(file, BYTES) == 0);
    unsigned char *buffer = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    use(buffer);
    CHECK(ftruncate(file, 0) == 0 && ftruncate(file, BYTES) == 0);
    use(buffer);
    munmap(buffer, BYTES);
    close(file);
}

// If malloc has moved the break meanwhile, the memory is left where it is.
static void moving_the_break(void) {
    for (int round = 0; round < 3; round++) {
        unsigned char *buffer = sbrk(BYTES);
        CHECK((intptr_t)buffer != -1);
        use(buffer);
        if (sbrk(0) == buffer + BYTES) sbrk(-BYTES);
    }
}

static void freeing(void) {
    for (int round = 0; round < 3; round++) {
        unsigned char *large = must_allocate(64 << 20); // malloc always gives this much back
        use(large);
        free(large);
    }
}

// The parent stores to the pages while the child shares them, and the child still has its copy.
static void forking(void) {
    unsigned char *buffer = map(NULL, BYTES, MAP_PRIVATE), signal;
    int ends[2], status;
    use(buffer);
    CHECK(pipe(ends) == 0);
    pid_t child = fork();
    if (child == 0)
        _exit(read(ends[0], &signal, 1) != 1 || !is_all(buffer, mark) || munmap(buffer, BYTES));
    use(buffer);
    CHECK(write(ends[1], "", 1) == 1 && waitpid(child, &status, 0) == child && status == 0);
    close(ends[0]);
    close(ends[1]);
    munmap(buffer, BYTES);
}

// One thread's munmap frees the address for another's mmap.
static void *map_and_unmap(void *index) {
    slot = (size_t)index;
    mark = (unsigned char)(80 * slot);
    for (int round = 0; round < 6; round++) {
        unsigned char *buffer = map(NULL, BYTES, MAP_PRIVATE);
        use(buffer);
        munmap(buffer, BYTES);
    }
    return NULL;
}

static void threads_exchanging_addresses(void) {
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, map_and_unmap, (void *)i) == 0);
    for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

static void run_at_origin(void) {
    counter hits = counter_start("farside_registration_cache_hits");
    RUN_CASE(unmapping);
    RUN_CASE(remapping);
    RUN_CASE(discarding);
    RUN_CASE(truncating_a_file);
    RUN_CASE(moving_the_break);
    RUN_CASE(freeing);
    RUN_CASE(forking);
    RUN_CASE(threads_exchanging_addresses);
    long count = counter_finish(&hits);
    CHECK(chosen_case || count >= 20); // or the test would prove nothing
}

// Both buffers of a large message are registered.
static void messages_from_new_pages(void) {
    unsigned char *buffer = map(NULL, BYTES, MAP_PRIVATE);
    for (unsigned char round = 1; round <= 8; round++) {
        if (round == 5) map(buffer, BYTES, MAP_PRIVATE);
        memset(buffer, rank == ORIGIN ? round : 0, BYTES);
        MPI_Bcast(buffer, BYTES, MPI_BYTE, ORIGIN, MPI_COMM_WORLD);
        CHECK(is_all(buffer, round));
    }
    munmap(buffer, BYTES);
}

// The cache fills the half of the limit that it may have, and a window then needs some of that.
static void giving_way_to_a_window(void) {
    enum { LARGE = 1 << 20, BUFFERS = 3 };
    char *buffers = map(NULL, BUFFERS * LARGE, MAP_PRIVATE);
    for (int i = 0; i < BUFFERS; i++)
        MPI_Bcast(buffers + i * LARGE, LARGE, MPI_BYTE, ORIGIN, MPI_COMM_WORLD);
    window more = window_open(ON_MALLOC, 3 * LARGE);
    CHECK(window_uses_rdma_or_ofi(more.win));
    window_close(&more);
    munmap(buffers, BUFFERS * LARGE);
}

// Sends that wait for their receives must leave room for a window too.
static void unmatched_sends_leave_room(void) {
    enum { SENDS = 24, EACH = 256 * 1024 };
    char *buffers = map(NULL, SENDS * EACH, MAP_PRIVATE);
    MPI_Request requests[SENDS];
    for (int i = 0; i < SENDS; i++)
        MPI_Isend(buffers + i * EACH, EACH, MPI_BYTE, right, 0, MPI_COMM_WORLD, &requests[i]);
    window more = window_open(ON_MALLOC, 2 * EACH);
    for (int i = 0; i < SENDS; i++)
        MPI_Recv(more.base, EACH, MPI_BYTE, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Waitall(SENDS, requests, MPI_STATUSES_IGNORE);
    window_close(&more);
    munmap(buffers, SENDS * EACH);
}

// Root is exempt from the limit, so this gives up that privilege.
static void limit_locked_memory(void) {
    struct {
        uint32_t version, pid;
    } header = {0x20080522};
    uint32_t capabilities[6] = {0};
    struct rlimit limit;
    getrlimit(RLIMIT_MEMLOCK, &limit);
    if (limit.rlim_cur > LOCKED_BYTES) limit.rlim_cur = LOCKED_BYTES;
    CHECK(setrlimit(RLIMIT_MEMLOCK, &limit) == 0 &&
          syscall(SYS_capget, &header, capabilities) == 0);
    capabilities[0] &= ~(1U << 14); // CAP_IPC_LOCK, among the effective ones
    CHECK(syscall(SYS_capset, &header, capabilities) == 0);
}

int main(int argc, char **argv) {
    const char *component = getenv("FARSIDE_OSC");
    bool is_verbs = component && strcmp(component, "rdma") == 0;
    if (is_verbs) limit_locked_memory();
    cases_start(argc, argv, MPI_THREAD_MULTIPLE);
    if (!system_allows_a_cache())
        return test_skip("this system denies userfaultfd, so nothing is cached");
    w = window_open(ON_MALLOC, THREADS * BYTES);
    epoch_begin(w.win, BY_LOCK_ALL);
    if (rank == ORIGIN) run_at_origin();
    has_run_a_case |= rank != ORIGIN;
    epoch_end(w.win, BY_LOCK_ALL);
    RUN_CASE(messages_from_new_pages);
    if (is_verbs) RUN_CASE(giving_way_to_a_window);
    if (is_verbs) RUN_CASE(unmatched_sends_leave_room);
    window_close(&w);
    return cases_finish();
}

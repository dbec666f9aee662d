// One thread attaches, detaches or maps memory while the operations of others are under way.
// routes: all
#include "cases.h"
#include "crew.h"
#include "mapping.h"

#include <stdatomic.h>

enum { THREADS = 3, ROUNDS = 8, PART_BYTES = 20000 };

static window shared; // has a part for each thread
static atomic_bool is_over;
static atomic_int laps[THREADS];
static char *landing[THREADS]; // where each thread's gets arrive

// The kernel holds back stores to pages that are being moved, which ThreadSanitizer cannot see.
#ifdef __SANITIZE_THREAD__
void AnnotateBenignRaceSized(const char *file, int line, const void *start, size_t bytes,
                             const char *why);
#define ORDERED_BY_KERNEL(start, bytes)                                                            \
    AnnotateBenignRaceSized(__FILE__, __LINE__, start, bytes, "moving pages")
#else
#define ORDERED_BY_KERNEL(start, bytes) (void)0
#endif

static bool has_landed(int thread, const char *data, int bytes) {
    for (int i = 0; i < bytes; i++)
        if (landing[thread][i] != data[i]) return false;
    return true;
}

// Sizes alternate between a word and the whole part, and the data differs from lap to lap.
static void put_and_get_back(int thread) {
    char data[PART_BYTES];
    MPI_Aint part = at(&shared, right, (size_t)thread * PART_BYTES);
    for (int lap = 0; !atomic_load(&is_over); lap++) {
        int bytes = lap % 2 ? PART_BYTES : 8;
        fill(data, bytes, lap);
        MPI_Put(data, bytes, MPI_BYTE, right, part, bytes, MPI_BYTE, shared.win);
        MPI_Win_flush(right, shared.win);
        MPI_Get(landing[thread], bytes, MPI_BYTE, right, part, bytes, MPI_BYTE, shared.win);
        MPI_Win_flush(right, shared.win);
        CHECK(has_landed(thread, data, bytes));
        atomic_fetch_add(&laps[thread], 1);
        usleep(50); // leaves the cores to the main threads, which the test waits for
    }
}

// The gets arrive side by side from `memory` on.
static void start_traffic(flavor kind, char *memory) {
    shared = window_open(kind, THREADS * PART_BYTES);
    MPI_Win_lock_all(0, shared.win);
    atomic_store(&is_over, false);
    for (int thread = 0; thread < THREADS; thread++) {
        landing[thread] = memory + thread * PART_BYTES;
        crew_start(thread, put_and_get_back);
    }
}

static void await_a_lap_of_each_thread(void) {
    for (int thread = 0; thread < THREADS; thread++)
        for (int before = atomic_load(&laps[thread]); atomic_load(&laps[thread]) == before;)
            usleep(50);
}

static void stop_traffic(void) {
    atomic_store(&is_over, true);
    for (int thread = 0; thread < THREADS; thread++) crew_wait(thread);
    MPI_Win_unlock_all(shared.win);
    window_close(&shared);
}

static MPI_Aint their_region;
static int region_round;

static void write_their_region(UNUSED int thread) {
    char data[PART_BYTES];
    fill(data, PART_BYTES, region_round);
    MPI_Put(data, PART_BYTES, MPI_BYTE, right, their_region, PART_BYTES, MPI_BYTE, shared.win);
    MPI_Win_flush(right, shared.win);
}

// Each region has new pages at the same address, so what a thread knows of the last one is stale.
static void regions_come_and_go(void) {
    char *buffers = must_allocate(THREADS * PART_BYTES);
    char *region = fresh_pages(NULL, PART_BYTES, MAP_PRIVATE);
    MPI_Aint address;
    MPI_Get_address(region, &address);
    MPI_Sendrecv(&address, 1, MPI_AINT, left, 0, &their_region, 1, MPI_AINT, right, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    start_traffic(DYNAMIC, buffers);
    for (region_round = 0; region_round < ROUNDS; region_round++) {
        MPI_Win_attach(shared.win, fresh_pages(region, PART_BYTES, MAP_PRIVATE), PART_BYTES);
        MPI_Barrier(MPI_COMM_WORLD);
        crew_run(region_round % 3 ? THREADS : MAIN_THREAD, write_their_region);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Win_sync(shared.win);
        CHECK(is_filled(region, PART_BYTES, region_round));
        MPI_Win_detach(shared.win, region);
        await_a_lap_of_each_thread();
    }
    stop_traffic();
    munmap(region, PART_BYTES);
    free(buffers);
}

// The window begins in the middle of the second thread's buffer. So gets arrive before it, across
// its edge, and in the pages that move. Its last page takes a put, to show that it works.
static void mapped_windows_come_and_go(flavor kind) {
    const size_t start = PART_BYTES * 3 / 2, bytes = THREADS * PART_BYTES + 4 * PAGE;
    const size_t word = bytes - 2 * PAGE;
    char *memory = fresh_pages(NULL, bytes, MAP_PRIVATE);
    ORDERED_BY_KERNEL(memory, bytes);
    start_traffic(kind, memory);
    for (int round = 1; round <= ROUNDS; round++) {
        const char mark = (char)round;
        await_a_lap_of_each_thread();
        MPI_Win win = window_asking("true", memory + start, bytes - start, 1);
        MPI_Win_fence(0, win);
        MPI_Put(&mark, 1, MPI_CHAR, right, (MPI_Aint)(word - start), 1, MPI_CHAR, win);
        MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
        await_a_lap_of_each_thread();
        MPI_Win_free(&win);
        CHECK_EQUAL(memory[word], mark);
    }
    stop_traffic();
    munmap(memory, bytes);
}

int main(int argc, char **argv) {
    cases_start(argc, argv, MPI_THREAD_MULTIPLE);
    crew_create(THREADS + 1);
    RUN_CASE(regions_come_and_go);
    RUN_CASE(mapped_windows_come_and_go, ON_MALLOC);
    RUN_CASE(mapped_windows_come_and_go, DYNAMIC);
    crew_end(0, THREADS + 1);
    return cases_finish();
}

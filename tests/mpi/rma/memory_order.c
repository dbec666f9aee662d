// Litmus tests of the memory order that synchronisation gives on mapped memory. An argument names
// the one to run, and TEST_ROUNDS makes each longer.
//
// In a round both ranks start together, write a word of their own, and make the call under test.
// Then they look for two faults:
//
// - Store buffering. Each reads the other's word at once. At least one of them must see the write.
// - Message passing. Each then sets a flag. Whoever sees the flag must see the write.
//
// x86-64 only ever lets a load overtake a store, so only the first can happen there.
// docs/testing.md says which missing fences this test finds on it.
// routes: default
#include "cases.h"
#include "windows.h"

#include <mpi-ext.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { BATCH = 500, ROUNDS = 40000, HOME = 0, COUNTER = 0 };

// Each word has cache lines to itself, and holds the number of the last round that set it. All are
// in the memory of rank HOME, since MPIX_Win_order orders the accesses to one target only.
typedef struct {
    _Alignas(128) _Atomic int64_t round;
} word;

// The data of the two ranks is far apart, or their accumulates would take turns at one lock.
typedef struct {
    word arrived[2], written[2];
    struct {
        word data;
        char gap[40 * 1024];
    } of[2];
} arena;

static MPI_Win win;
static arena *words;
static int64_t this_round;

// These are relaxed so that only the library orders anything.
static int64_t load(word *w) { return atomic_load_explicit(&w->round, memory_order_relaxed); }
static void store(word *w) { atomic_store_explicit(&w->round, this_round, memory_order_relaxed); }

static void spin_until(word *w, int64_t round, memory_order order) {
    enum { SPINS_BEFORE_YIELDING = 2000 };
    for (int spins = 0; atomic_load_explicit(&w->round, order) < round; spins++)
        if (spins > SPINS_BEFORE_YIELDING) sched_yield();
}

static MPI_Aint place_of_data(int writer) {
    return (char *)&words->of[writer].data - (char *)words;
}

static void put(void) {
    MPI_Put(&this_round, 1, MPI_INT64_T, HOME, place_of_data(rank), 1, MPI_INT64_T, win);
}

static int64_t their_data(void) { return load(&words->of[right].data); }

// ---- Each of these writes this rank's word, and returns what it then sees of the other's.

static int64_t put_and_flush(void) {
    put();
    MPI_Win_flush(HOME, win);
    return their_data();
}

static int64_t accumulate_and_flush(void) {
    MPI_Accumulate(&this_round, 1, MPI_INT64_T, HOME, place_of_data(rank), 1, MPI_INT64_T,
                   MPI_REPLACE, win);
    MPI_Win_flush(HOME, win);
    return their_data();
}

static int64_t put_and_flush_all(void) {
    put();
    MPI_Win_flush_all(win);
    return their_data();
}

static int64_t put_and_unlock(void) {
    put();
    MPI_Win_unlock(HOME, win);
    return their_data();
}

static int64_t put_and_unlock_all(void) {
    put();
    MPI_Win_unlock_all(win);
    return their_data();
}

static int64_t store_and_unlock(void) {
    store(&words->of[rank].data);
    MPI_Win_unlock(HOME, win);
    return their_data();
}

static int64_t store_and_unlock_all(void) {
    store(&words->of[rank].data);
    MPI_Win_unlock_all(win);
    return their_data();
}

static int64_t put_and_fence(void) {
    put();
    MPI_Win_fence(0, win);
    return their_data();
}

// Rank 1 sends its data with its notice. Rank HOME answers with an empty one, after a store.
static int64_t put_and_notify(void) {
    if (rank == HOME) {
        store(&words->of[rank].data);
        MPI_Win_sync(win);
        MPIX_Put_notify(NULL, 0, MPI_BYTE, right, 0, 0, MPI_BYTE, COUNTER, win);
    } else {
        MPIX_Put_notify(&this_round, 1, MPI_INT64_T, HOME, place_of_data(rank), 1, MPI_INT64_T,
                        COUNTER, win);
    }
    MPIX_Win_notify_wait(COUNTER, 1, win);
    return their_data();
}

static int64_t put_order_and_get(void) {
    int64_t seen;
    put();
    MPIX_Win_order(HOME, win);
    MPI_Get(&seen, 1, MPI_INT64_T, HOME, place_of_data(right), 1, MPI_INT64_T, win);
    MPI_Win_flush(HOME, win);
    return seen;
}

static int64_t store_and_sync(void) {
    store(&words->of[rank].data);
    MPI_Win_sync(win);
    return their_data();
}

// Rank 0 has a second thread for its puts, which ends when it is asked for round LAST_REQUEST.
static const int64_t LAST_REQUEST = INT64_MAX;
static word put_requested, put_issued;

static void *put_on_request(void *unused) {
    for (int64_t round = 0;;) {
        spin_until(&put_requested, round + 1, memory_order_acquire);
        round = load(&put_requested);
        if (round == LAST_REQUEST) return unused;
        put();
        atomic_store_explicit(&put_issued.round, round, memory_order_release);
    }
}

static int64_t flush_another_threads_put(void) {
    if (rank != 0) return put_and_flush();
    atomic_store_explicit(&put_requested.round, this_round, memory_order_release);
    spin_until(&put_issued, this_round, memory_order_acquire);
    MPI_Win_flush(HOME, win);
    return their_data();
}

// ---- The harness.

typedef enum { LOCK_ALL_THROUGHOUT, LOCK_EACH_ROUND, LOCK_ALL_EACH_ROUND, FENCES } epochs;

typedef struct {
    const char *name;
    int64_t (*write_and_read)(void);
    epochs epochs;
    int assertions;
    bool waits_for_the_other; // then each rank must see the other's write, not just one of them
} litmus;

static const litmus litmuses[] = {
    {"flush", put_and_flush},
    {"flush_accumulate", accumulate_and_flush},
    {"flush_all", put_and_flush_all},
    {"unlock", put_and_unlock, LOCK_EACH_ROUND},
    {"unlock_nocheck", put_and_unlock, LOCK_EACH_ROUND, MPI_MODE_NOCHECK},
    {"unlock_store", store_and_unlock, LOCK_EACH_ROUND, MPI_MODE_NOCHECK},
    {"unlock_all", put_and_unlock_all, LOCK_ALL_EACH_ROUND},
    {"unlock_all_nocheck", put_and_unlock_all, LOCK_ALL_EACH_ROUND, MPI_MODE_NOCHECK},
    {"unlock_all_store", store_and_unlock_all, LOCK_ALL_EACH_ROUND, MPI_MODE_NOCHECK},
    {"fence", put_and_fence, FENCES, .waits_for_the_other = true},
    {"notice", put_and_notify, .waits_for_the_other = true},
    {"order", put_order_and_get},
    {"sync", store_and_sync},
    {"flush_other_thread", flush_another_threads_put},
};

// One rank always leaves the meeting first, so a random delay lets them coincide now and then.
// Cores that share a cache see each other's stores sooner than a call returns. But on x86-64 a
// store waits for those before it, so a last one to a line that has to come from memory holds it
// back.
static void start_together(void) {
    static uint64_t state;
    static word ballast;
#ifdef __x86_64__
    __builtin_ia32_clflush(&ballast);
    __builtin_ia32_mfence();
#endif
    state += rank; // the ranks draw different delays
    uint64_t delay = test_random(&state) % 256;
    store(&words->arrived[rank]);
    spin_until(&words->arrived[right], this_round, memory_order_acquire);
    for (volatile uint64_t i = 0; i < delay; i++) continue;
    store(&ballast);
}

// Returns whether this rank saw the other's write at once.
static bool run_round(const litmus *test) {
    this_round++;
    if (test->epochs == LOCK_EACH_ROUND) MPI_Win_lock(MPI_LOCK_SHARED, HOME, test->assertions, win);
    if (test->epochs == LOCK_ALL_EACH_ROUND) MPI_Win_lock_all(test->assertions, win);
    start_together();
    bool has_seen = test->write_and_read() == this_round;
    if (test->waits_for_the_other) CHECK(has_seen);
    store(&words->written[rank]);
    spin_until(&words->written[right], this_round, memory_order_relaxed);
    MPI_Win_sync(win);
    CHECK_EQUAL(their_data(), this_round);
    MPI_Win_sync(win); // the other rank's next write must not overtake that load
    return has_seen;
}

static void run_batch(const litmus *test) {
    bool either_saw[BATCH];
    int rounds_in_which_neither_saw = 0;
    for (int i = 0; i < BATCH; i++) either_saw[i] = run_round(test);
    MPI_Allreduce(MPI_IN_PLACE, either_saw, BATCH, MPI_C_BOOL, MPI_LOR, MPI_COMM_WORLD);
    for (int i = 0; i < BATCH; i++) rounds_in_which_neither_saw += !either_saw[i];
    CHECK_EQUAL(rounds_in_which_neither_saw, 0);
}

// Rounds are slow where the ranks have to share cores, so a litmus also ends when its time is up.
static void run_batches(const litmus *test) {
    const double seconds_for_a_round = 5e-6;
    long rounds = test_setting("TEST_ROUNDS", ROUNDS), done = 0;
    double deadline = MPI_Wtime() + (double)rounds * seconds_for_a_round;
    for (bool is_late = false; done < rounds && !is_late; done += BATCH) {
        run_batch(test);
        is_late = MPI_Wtime() > deadline;
        MPI_Allreduce(MPI_IN_PLACE, &is_late, 1, MPI_C_BOOL, MPI_LOR, MPI_COMM_WORLD);
    }
    if (rank == 0) printf("    %ld rounds\n", done);
}

static void run_litmus(const litmus *test) {
    pthread_t putter;
    bool has_putter = rank == 0 && test->write_and_read == flush_another_threads_put;
    test_context = test->name;
    if (test->epochs == LOCK_ALL_THROUGHOUT) MPI_Win_lock_all(0, win);
    if (test->epochs == FENCES) MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    if (has_putter) CHECK(pthread_create(&putter, NULL, put_on_request, NULL) == 0);
    run_batches(test);
    if (has_putter) {
        atomic_store(&put_requested.round, LAST_REQUEST);
        pthread_join(putter, NULL);
    }
    if (test->epochs == FENCES) MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    if (test->epochs == LOCK_ALL_THROUGHOUT) MPI_Win_unlock_all(win);
}

static void open_arena(void) {
    MPI_Aint bytes;
    int unit;
    MPI_Info info = info_with("mpi_minimum_memory_alignment", "128");
    MPI_Win_allocate(sizeof *words, 1, info, MPI_COMM_WORLD, &words, &win);
    MPI_Info_free(&info);
    memset(words, 0, sizeof *words);
    MPI_Win_shared_query(win, HOME, &bytes, &unit, &words);
    CHECK_EQUAL(bytes, sizeof *words);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
    // A higher level could put a lock around each call, which would hide a missing fence.
    cases_start(argc, argv, MPI_THREAD_SERIALIZED);
    open_arena();
    for (size_t i = 0; i < LENGTH(litmuses); i++)
        if (case_begins(litmuses[i].name)) run_litmus(&litmuses[i]);
    MPI_Win_free(&win);
    return cases_finish();
}

// A call that completes operations completes those of every thread, also of threads that have
// ended.
// routes: all
#include "cases.h"
#include "crew.h"
#include "windows.h"

// Half of the threads end before the call, and one of the others may make it.
enum { THREADS = CREW_MAX, SURVIVORS = THREADS / 2 };

// Each half has a word, a batch and a large transfer, all with and without a derived datatype.
static const int lengths[] = {1, 300, 20000};
enum { LONGEST = 20000 };

// Where a thread's words are, in the window and in the buffers.
typedef struct {
    size_t put, got; // offsets in words
    int count, stride;
} share;

static share shares[THREADS];
static size_t window_words;
static window shared;
static int64_t sent[THREADS][LONGEST], fetched[THREADS][LONGEST], round_number;
static MPI_Group peer;

static void lay_out_shares(void) {
    for (int thread = 0; thread < THREADS; thread++) {
        int count = lengths[thread % LENGTH(lengths)], stride = 1 + thread % 2;
        size_t extent = (size_t)count * stride;
        shares[thread] = (share){window_words, window_words + extent, count, stride};
        window_words += 2 * extent;
    }
}

static int64_t word_of(int owner, size_t offset) {
    return round_number << 40 | (int64_t)owner << 32 | (int64_t)offset;
}

// The datatype is freed while its operations are under way.
static void put_and_get(int thread) {
    const share *own = &shares[thread];
    MPI_Datatype type = MPI_INT64_T;
    int count = own->count;
    if (own->stride > 1) {
        MPI_Type_vector(own->count, 1, own->stride, MPI_INT64_T, &type);
        MPI_Type_commit(&type);
        count = 1;
    }
    for (int i = 0; i < own->count; i++) sent[thread][i] = word_of(rank, own->put + i);
    MPI_Put(sent[thread], own->count, MPI_INT64_T, right, at(&shared, right, 8 * own->put), count,
            type, shared.win);
    MPI_Get(fetched[thread], own->count, MPI_INT64_T, right, at(&shared, right, 8 * own->got),
            count, type, shared.win);
    if (own->stride > 1) MPI_Type_free(&type);
}

static void begin_round(void) {
    int64_t *words = (int64_t *)shared.base;
    round_number++;
    for (const share *s = shares; s < shares + THREADS; s++)
        for (int i = 0; i < s->count; i++)
            words[s->got + i * s->stride] = word_of(rank, s->got + i);
    MPI_Barrier(MPI_COMM_WORLD);
}

// The buffers of the puts are spoilt at once, so that a put which is still to come shows.
static void issue_and_complete(int completer, crew_job *complete) {
    crew_create(THREADS);
    crew_run_at_once(THREADS, put_and_get);
    crew_end(SURVIVORS, THREADS);
    crew_run(completer, complete);
    for (int thread = 0; thread < THREADS; thread++) {
        for (int i = shares[thread].count - 1; i >= 0; i--) {
            CHECK_EQUAL(fetched[thread][i], word_of(right, shares[thread].got + i));
            sent[thread][i] = 0;
        }
    }
}

static void check_puts(void) {
    const int64_t *words = (int64_t *)shared.base;
    for (const share *s = shares; s < shares + THREADS; s++)
        for (int i = s->count - 1; i >= 0; i--)
            CHECK_EQUAL(words[s->put + i * s->stride], word_of(left, s->put + i));
    crew_end(0, SURVIVORS);
}

static void check_puts_after_a_barrier(void) {
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_sync(shared.win);
    check_puts();
}

static void flush(UNUSED int thread) { MPI_Win_flush(right, shared.win); }
static void flush_all(UNUSED int thread) { MPI_Win_flush_all(shared.win); }
static void unlock(UNUSED int thread) { MPI_Win_unlock(right, shared.win); }
static void unlock_all(UNUSED int thread) { MPI_Win_unlock_all(shared.win); }
static void fence(UNUSED int thread) { MPI_Win_fence(MPI_MODE_NOSUCCEED, shared.win); }
static void complete(UNUSED int thread) { MPI_Win_complete(shared.win); }
static void free_window(UNUSED int thread) { MPI_Win_free(&shared.win); }

static void inside_lock_all(int completer, crew_job *flushing) {
    begin_round();
    MPI_Win_lock_all(0, shared.win);
    issue_and_complete(completer, flushing);
    check_puts_after_a_barrier();
    MPI_Win_unlock_all(shared.win);
}

static void by_flush(int completer) { inside_lock_all(completer, flush); }

static void by_flush_all(int completer) { inside_lock_all(completer, flush_all); }

static void by_unlock(int completer) {
    begin_round();
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, right, 0, shared.win);
    issue_and_complete(completer, unlock);
    check_puts_after_a_barrier();
}

static void by_unlock_all(int completer) {
    begin_round();
    MPI_Win_lock_all(0, shared.win);
    issue_and_complete(completer, unlock_all);
    check_puts_after_a_barrier();
}

static void by_fence(int completer) {
    begin_round();
    MPI_Win_fence(MPI_MODE_NOPRECEDE, shared.win);
    issue_and_complete(completer, fence);
    check_puts();
}

static void by_complete(int completer) {
    begin_round();
    MPI_Win_post(peer, 0, shared.win);
    MPI_Win_start(peer, 0, shared.win);
    issue_and_complete(completer, complete);
    MPI_Win_wait(shared.win);
    check_puts();
}

static void by_free(int completer) {
    begin_round();
    MPI_Win_fence(MPI_MODE_NOPRECEDE, shared.win);
    issue_and_complete(completer, free_window);
    check_puts();
}

// The main thread and another take turns at completing.
static void run_cases(flavor kind, int one, int other) {
    shared = window_open(kind, 8 * window_words);
    RUN_CASE(by_flush, one);
    RUN_CASE(by_flush_all, other);
    RUN_CASE(by_unlock, one);
    RUN_CASE(by_unlock_all, other);
    RUN_CASE(by_fence, one);
    RUN_CASE(by_complete, other);
    RUN_CASE(by_free, one);
    if (shared.win != MPI_WIN_NULL) MPI_Win_free(&shared.win);
    free(shared.base);
}

int main(int argc, char **argv) {
    cases_start(argc, argv, MPI_THREAD_MULTIPLE);
    lay_out_shares();
    peer = group_of(1, &right);
    run_cases(ON_MALLOC, MAIN_THREAD, 0);
    run_cases(DYNAMIC, 0, MAIN_THREAD);
    MPI_Group_free(&peer);
    return cases_finish();
}

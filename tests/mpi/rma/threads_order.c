// Order, notices and requests belong to the rank, whichever of its threads makes each call.
// routes: all
#include "cases.h"
#include "crew.h"
#include "windows.h"

#include <mpi-ext.h>

enum { THREADS = 3, LONGEST = 20000, TURNS = 24, COUNTER = 0 };

// A word, a batch, and a large transfer.
static const int lengths[] = {1, 300, LONGEST};

static window shared;
static int count;           // of words in each operation
static int64_t first_value; // differs from case to case, so that old data never passes
static int64_t sent[TURNS][LONGEST], fetched[TURNS][LONGEST];

// Successive steps go to different threads, the main one among them.
static void run_on_next_thread(crew_job *step) {
    static int steps;
    crew_run(MAIN_THREAD + steps++ % (THREADS + 1), step);
}

static const int64_t *words_for(int turn) {
    for (int i = 0; i < count; i++) sent[turn][i] = first_value + turn;
    return sent[turn];
}

// The last word first, since it would be the last to come.
static void check_words(const int64_t *words, int turn) {
    for (int i = count - 1; i >= 0; i--) CHECK_EQUAL(words[i], first_value + turn);
}

static void end_case(void) {
    settle(shared.win);
    first_value += TURNS;
}

static MPI_Aint their_part(int part) { return at(&shared, right, 8 * (size_t)part * LONGEST); }
static const int64_t *own_part(int part) { return (int64_t *)shared.base + part * LONGEST; }

static pthread_mutex_t turn_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t turn_is_over = PTHREAD_COND_INITIALIZER;
static int next_turn;

static bool fetches(int turn) { return turn % 3 == 2; }

static void replace(int turn) {
    if (fetches(turn))
        MPI_Get_accumulate(words_for(turn), count, MPI_INT64_T, fetched[turn], count, MPI_INT64_T,
                           right, their_part(0), count, MPI_INT64_T, MPI_REPLACE, shared.win);
    else
        MPI_Accumulate(words_for(turn), count, MPI_INT64_T, right, their_part(0), count,
                       MPI_INT64_T, MPI_REPLACE, shared.win);
}

static void replace_in_turn(int thread) {
    pthread_mutex_lock(&turn_lock);
    for (int turn = thread - MAIN_THREAD; turn < TURNS; turn += THREADS + 1) {
        while (next_turn != turn) pthread_cond_wait(&turn_is_over, &turn_lock);
        replace(next_turn++);
        pthread_cond_broadcast(&turn_is_over);
    }
    pthread_mutex_unlock(&turn_lock);
}

// Nothing but the mutex orders them: there is no flush until all have been issued.
static void accumulates_follow_a_mutex(void) {
    next_turn = 0;
    for (int thread = 0; thread < THREADS; thread++) crew_start(thread, replace_in_turn);
    replace_in_turn(MAIN_THREAD);
    for (int thread = 0; thread < THREADS; thread++) crew_wait(thread);
    settle(shared.win);
    for (int turn = 0; turn < TURNS; turn++)
        if (fetches(turn)) check_words(fetched[turn], turn - 1);
    check_words(own_part(0), TURNS - 1);
    end_case();
}

static void put_next(UNUSED int thread) {
    MPI_Put(words_for(next_turn++), count, MPI_INT64_T, right, their_part(0), count, MPI_INT64_T,
            shared.win);
}

static void get(UNUSED int thread) {
    MPI_Get(fetched[0], count, MPI_INT64_T, right, their_part(0), count, MPI_INT64_T, shared.win);
}

static void order(UNUSED int thread) { MPIX_Win_order(right, shared.win); }

// Seven steps on four threads, so that each step meets each thread.
static void order_holds_across_threads(void) {
    crew_job *const steps[] = {put_next, order, put_next, order, get, order, put_next};
    for (int round = 0; round <= THREADS; round++) {
        next_turn = 0;
        for (size_t i = 0; i < LENGTH(steps); i++) run_on_next_thread(steps[i]);
        settle(shared.win);
        check_words(fetched[0], 1);
        check_words(own_part(0), 2);
        end_case();
    }
}

static void notify_without_data(UNUSED int thread) {
    MPIX_Put_notify(NULL, 0, MPI_BYTE, right, their_part(0), 0, MPI_BYTE, COUNTER, shared.win);
}

static void await_first_turn(UNUSED int thread) {
    MPIX_Win_notify_wait(COUNTER, 1, shared.win);
    check_words(own_part(0), 0);
}

static void a_notice_follows_an_ordered_put_of_another_thread(void) {
    next_turn = 0;
    run_on_next_thread(put_next);
    run_on_next_thread(order);
    run_on_next_thread(notify_without_data);
    run_on_next_thread(await_first_turn);
    end_case();
}

static void put_and_notify(int thread, int counter) {
    MPIX_Put_notify(words_for(thread), count, MPI_INT64_T, right, their_part(thread), count,
                    MPI_INT64_T, counter, shared.win);
}

// Each thread waits for what another thread of the other rank sends.
static void exchange_notices(int thread) {
    int other = (thread + 1) % THREADS;
    put_and_notify(thread, thread);
    MPIX_Win_notify_wait(other, 1, shared.win);
    check_words(own_part(other), other);
}

static void threads_notify_at_once(void) {
    crew_run_at_once(THREADS, exchange_notices);
    end_case();
}

static void notify_the_common_counter(int thread) { put_and_notify(thread, COUNTER); }

// The threads make no further call, and nobody flushes before the notices have come.
static void notices_of_idle_threads_arrive(void) {
    crew_run_at_once(THREADS, notify_the_common_counter);
    MPIX_Win_notify_wait(COUNTER, THREADS, shared.win);
    for (int thread = 0; thread < THREADS; thread++) check_words(own_part(thread), thread);
    end_case();
}

static MPI_Request requests[THREADS];

static void request_a_get(int thread) {
    MPI_Rget(fetched[thread], count, MPI_INT64_T, right, their_part(0), count, MPI_INT64_T,
             shared.win, &requests[thread]);
}

static void await_the_get_of(int thread) {
    MPI_Wait(&requests[thread], MPI_STATUS_IGNORE);
    check_words(fetched[thread], 0);
}

static void await_the_next_threads_get(int thread) { await_the_get_of((thread + 1) % THREADS); }

static void fill_own_part(void) {
    memcpy(shared.base, words_for(0), 8 * (size_t)count);
    settle(shared.win);
}

static void another_thread_waits_for_a_get(void) {
    fill_own_part();
    crew_run_at_once(THREADS, request_a_get);
    crew_run_at_once(THREADS, await_the_next_threads_get);
    end_case();
}

static void a_request_outlives_its_thread(void) {
    fill_own_part();
    crew_run_at_once(THREADS, request_a_get);
    crew_end(0, THREADS);
    for (int thread = 0; thread < THREADS; thread++) await_the_get_of(thread);
    crew_create(THREADS);
    end_case();
}

int main(int argc, char **argv) {
    cases_start(argc, argv, MPI_THREAD_MULTIPLE);
    crew_create(THREADS);
    first_value = 1;
    const flavor kinds[] = {ON_MALLOC, DYNAMIC};
    for (size_t i = 0; i < LENGTH(kinds); i++) {
        shared = window_open(kinds[i], 8 * THREADS * LONGEST);
        MPI_Win_lock_all(0, shared.win);
        for (size_t j = 0; j < LENGTH(lengths); j++) {
            count = lengths[j];
            RUN_CASE(accumulates_follow_a_mutex);
            RUN_CASE(order_holds_across_threads);
            RUN_CASE(a_notice_follows_an_ordered_put_of_another_thread);
            RUN_CASE(threads_notify_at_once);
            RUN_CASE(notices_of_idle_threads_arrive);
            RUN_CASE(another_thread_waits_for_a_get);
            RUN_CASE(a_request_outlives_its_thread);
        }
        MPI_Win_unlock_all(shared.win);
        window_close(&shared);
    }
    crew_end(0, THREADS);
    return cases_finish();
}

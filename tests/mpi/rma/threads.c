// Threads share a window: each reads back its own data, and every ticket is drawn once.
// routes: all
#include "windows.h"

#include <pthread.h>

enum { THREADS = 4, ROUNDS = 40, WORDS = 40 };

static window shared;
static int64_t tickets[THREADS][ROUNDS];

static void *use_the_shared_window(void *argument) {
    size_t id = (size_t)argument;
    MPI_Aint mine = at(&shared, right, 8 * (1 + id * WORDS));
    for (int round = 0; round < ROUNDS; round++) {
        int64_t values[WORDS], back[WORDS], one = 1;
        int count = round % 2 ? WORDS : 1;
        MPI_Request request;
        for (int i = 0; i < count; i++) values[i] = (int64_t)id * 100000 + round * 100 + i;
        MPI_Put(values, count, MPI_INT64_T, right, mine, count, MPI_INT64_T, shared.win);
        MPI_Fetch_and_op(&one, &tickets[id][round], MPI_INT64_T, right, at(&shared, right, 0),
                         MPI_SUM, shared.win);
        round % 3 ? MPI_Win_flush(right, shared.win) : MPI_Win_flush_all(shared.win);
        MPI_Rget(back, count, MPI_INT64_T, right, mine, count, MPI_INT64_T, shared.win, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK(memcmp(values, back, 8 * (size_t)count) == 0);
    }
    return NULL;
}

static MPI_Comm comms[THREADS];

static void *make_own_windows(void *argument) {
    for (int round = 0; round < 4; round++) {
        int landed = -1, value = round + rank;
        MPI_Win win;
        MPI_Win_create(&landed, sizeof landed, 1, MPI_INFO_NULL, comms[(size_t)argument], &win);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, right, 0, win);
        MPI_Put(&value, 1, MPI_INT, right, 0, 1, MPI_INT, win);
        MPI_Win_unlock(right, win);
        MPI_Win_free(&win);
        CHECK_EQUAL(landed, round + left);
    }
    return NULL;
}

static void in_threads(void *(*work)(void *)) {
    pthread_t threads[THREADS];
    for (size_t id = 0; id < THREADS; id++)
        CHECK(pthread_create(&threads[id], NULL, work, (void *)id) == 0);
    for (size_t id = 0; id < THREADS; id++) pthread_join(threads[id], NULL);
}

int main(void) {
    test_start_threads(MPI_THREAD_MULTIPLE);
    for (flavor kind = 0; kind < FLAVORS; kind++) {
        shared = window_open(kind, 8 * (1 + THREADS * WORDS));
        epoch_begin(shared.win, BY_LOCK_ALL);
        in_threads(use_the_shared_window);
        epoch_end(shared.win, BY_LOCK_ALL);
        bool drawn[THREADS * ROUNDS] = {0};
        for (int i = 0; i < THREADS * ROUNDS; i++) {
            int64_t ticket = tickets[i / ROUNDS][i % ROUNDS];
            CHECK(ticket >= 0 && ticket < THREADS * ROUNDS && !drawn[ticket]);
            drawn[ticket] = true;
        }
        window_close(&shared);
    }
    for (int id = 0; id < THREADS; id++) MPI_Comm_dup(MPI_COMM_WORLD, &comms[id]);
    in_threads(make_own_windows);
    for (int id = 0; id < THREADS; id++) MPI_Comm_free(&comms[id]);
    return test_finish();
}

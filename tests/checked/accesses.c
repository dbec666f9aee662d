// Mistakes in a program's loads, stores and threads. It takes 2 ranks, and mpicc --check -fopenmp.
// clang-format off
#include "scenes.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int sink;

// ---- Loads and stores

static void early_load(void) {
    if (rank != 0) return;
    GET(1, 0); // @early_load
    if (mended) MPI_Win_flush_local(1, win);
    sink = got; // @early_load
}

static void column(void) {
    if (rank == 0) PUT(1, mended ? 3001 : 3000); // @column
    for (int word = 0; rank == 1 && word < WORDS; word += 3) mine[word] = word; // @column
}

static void copy(void) {
    static int kept[WORDS];
    if (rank == 0) PUT(1, WORDS - 1); // @copy
    if (rank == 1) memcpy(kept, mine, sizeof kept - (mended ? sizeof(int) : 3)); // @copy
    sink = kept[0];
}

static void early_free(void) {
    int *buffer = calloc(1, sizeof *buffer);
    MPI_Put(buffer, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, win); // @early_free
    if (mended) MPI_Win_flush_local_all(win);
    free(buffer); // @early_free
}

static void neighbours_memory(void) {
    MPI_Comm node;
    MPI_Win shared;
    int *own, size;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &size);
    MPI_Win_allocate_shared(sizeof(int), sizeof(int), MPI_INFO_NULL, node, &own, &shared);
    MPI_Win_fence(0, shared);
    if (rank == 1) MPI_Put(&one, 1, MPI_INT, size - 1, 0, 1, MPI_INT, shared); // @neighbour
    if (mended) MPI_Win_fence(0, shared);
    if (rank == 2 - size) sink = own[size - 1]; // @neighbour
    MPI_Win_fence(0, shared);
    MPI_Win_free(&shared);
    MPI_Comm_free(&node);
}

static void no_store(void) {
    MPI_Win_fence(0, win);
    mine[7] = 1; // @no_store
    if (mended) MPI_Win_fence(0, win);
    MPI_Win_fence(MPI_MODE_NOSTORE, win); // @no_store
}

static void polled_flag(void) {
    if (rank == 0) {
        PUT(1, 0); // @polled_flag
        if (mended) MPI_Win_flush(1, win);
        MPI_Accumulate(&one, 1, MPI_INT, 1, 1, 1, MPI_INT, MPI_REPLACE, win);
        MPI_Win_flush(1, win);
    } else {
        do MPI_Win_sync(win);
        while (!mine[1]);
        sink = mine[0]; // @polled_flag
        mine[1] = 0;
    }
}

// A queue lock, whose holder looks for its successor by a plain load.
static void queue_lock(void) {
    enum { TAIL = 1, NEXT, BLOCKED, NOBODY = 0 };
    int me = rank + 1, nobody = NOBODY, before;
    for (int round = 0; round < 20; round++) {
        mine[NEXT] = NOBODY;
        mine[BLOCKED] = true;
        MPI_Fetch_and_op(&me, &before, MPI_INT, 0, TAIL, MPI_REPLACE, win);
        MPI_Win_flush(0, win);
        if (before != NOBODY) MPI_Accumulate(&me, 1, MPI_INT, before - 1, NEXT, 1, MPI_INT, MPI_REPLACE, win);
        if (before != NOBODY) MPI_Win_flush(before - 1, win);
        while (before != NOBODY && mine[BLOCKED]) MPI_Win_sync(win);
        PUT(1, 0); // @queue_lock @queue_lock
        if (mended) MPI_Win_flush(1, win);
        usleep(200);
        if (mine[NEXT] == NOBODY) {
            MPI_Compare_and_swap(&nobody, &me, &before, MPI_INT, 0, TAIL, win);
            MPI_Win_flush(0, win);
            if (before == me) continue;
            while (mine[NEXT] == NOBODY) MPI_Win_sync(win);
        }
        MPI_Accumulate(&nobody, 1, MPI_INT, mine[NEXT] - 1, BLOCKED, 1, MPI_INT, MPI_REPLACE, win);
        MPI_Win_flush(mine[NEXT] - 1, win);
    }
}

// ---- Threads. One gets a value, and another then uses it. The order between them is left out, and
// a relaxed flag, which orders nothing, keeps the timing.

static atomic_int has_got;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sem_t semaphore;

#define FETCH() (GET(1 - rank, 0), MPI_Win_flush(1 - rank, win))
#define TELL() atomic_store_explicit(&has_got, true, memory_order_relaxed)

static void await_flag(void) {
    while (!atomic_exchange_explicit(&has_got, false, memory_order_relaxed)) usleep(100);
}

static void *fetch_and_end(void *unused) {
    FETCH(); // @join
    TELL();
    return unused;
}

static void join(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, fetch_and_end, NULL);
    await_flag();
    if (mended) pthread_join(thread, NULL);
    sink = got; // @join
    if (!mended) pthread_join(thread, NULL);
}

static void *fetch_under_mutex(void *unused) {
    pthread_mutex_lock(&mutex);
    FETCH(); // @mutex
    pthread_mutex_unlock(&mutex);
    TELL();
    return unused;
}

static void *fetch_and_post(void *unused) {
    FETCH(); // @semaphore
    sem_post(&semaphore);
    TELL();
    return unused;
}

static void *fetch_and_release(void *unused) {
    FETCH(); // @release
    mended ? atomic_store(&has_got, true) : TELL();
    return unused;
}

static void hand_overs(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, fetch_under_mutex, NULL);
    await_flag();
    if (mended) pthread_mutex_lock(&mutex);
    sink = got; // @mutex
    if (mended) pthread_mutex_unlock(&mutex);
    pthread_join(thread, NULL);

    sem_init(&semaphore, 0, 0);
    pthread_create(&thread, NULL, fetch_and_post, NULL);
    await_flag();
    if (mended) sem_wait(&semaphore);
    sink = got; // @semaphore
    pthread_join(thread, NULL);

    pthread_create(&thread, NULL, fetch_and_release, NULL);
    while (!atomic_exchange(&has_got, false)) usleep(100);
    sink = got; // @release
    pthread_join(thread, NULL);
}

static void *fetch_to_stack(void *unused) {
    int value;
    MPI_Get(&value, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, win);
    MPI_Win_flush(1 - rank, win);
    TELL();
    return unused;
}

// Threads that nothing orders get the same stack, and children free what the parent has used.
static void no_mistake(void) {
    int *buffer = calloc(1, sizeof *buffer);
    for (int round = 0; round < 10; round++) {
        pthread_t thread;
        pthread_create(&thread, NULL, fetch_to_stack, NULL);
        pthread_detach(thread);
        await_flag();
        MPI_Get(buffer, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, win);
        pid_t child = fork();
        if (child == 0) free(buffer), _exit(0);
        CHECK_EQUAL(waitpid(child, NULL, 0), child);
        MPI_Win_flush(1 - rank, win);
    }
    free(buffer);
}

// ---- OpenMP. A loop of two rounds gives one to each thread.

static void barrier(void) {
#pragma omp parallel num_threads(2)
    {
#pragma omp for schedule(static, 1) nowait
        for (int i = 0; i < 2; i++)
            if (i == 0) FETCH(); // @barrier
        if (mended) {
#pragma omp barrier
        }
#pragma omp for schedule(static, 1)
        for (int i = 0; i < 2; i++)
            if (i == 1) sink = got; // @barrier
    }
}

static void critical(void) {
#pragma omp parallel for schedule(static, 1) num_threads(2)
    for (int i = 0; i < 2; i++) {
        if (i == 0) {
#pragma omp critical(value)
            FETCH(); // @critical
        } else if (mended) {
#pragma omp critical(value)
            sink = got + 1;
        } else {
            sink = got; // @critical
        }
    }
}

static void sections(void) {
#pragma omp parallel sections num_threads(2)
    {
#pragma omp section
        FETCH(); // @sections
#pragma omp section
        if (!mended) sink = got; // @sections
    }
}

static void task(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task
        {
            TELL();
            FETCH(); // @task
        }
        await_flag();
        if (mended) {
#pragma omp taskwait
        }
        sink = got; // @task
    }
}

// The hooks carry each task's data themselves, so this checks it too.
static void task_data(void) {
    enum { COUNT = 50 };
    int sum = 0, chained = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp taskloop reduction(+ : sum) grainsize(7)
        for (int i = 0; i < COUNT; i++) {
            MPI_Put(&one, 1, MPI_INT, 1 - rank, i, 1, MPI_INT, win);
            sum += i;
        }
        MPI_Win_flush_all(win);
        for (int i = 0; i < COUNT; i++) {
#pragma omp task depend(inout : chained) firstprivate(i)
            {
                FETCH();
                chained += i * got;
            }
        }
    }
    CHECK_EQUAL(sum, COUNT * (COUNT - 1) / 2);
    CHECK_EQUAL(chained, sum);
}

int main(int count, char **arguments) {
    static const scene scenes[] = {
        {early_load, true}, {column, true}, {copy, true}, {early_free, true}, {neighbours_memory},
        {no_store}, {polled_flag, true}, {queue_lock, true}, {no_mistake, true},
        {join, true}, {hand_overs, true}, {barrier, true}, {critical, true},
        {sections, true}, {task, true}, {task_data, true}};
    test_start_threads(MPI_THREAD_MULTIPLE);
    CHECK_EQUAL(ranks, 2);
    return play(scenes, LENGTH(scenes), count > 1 ? arguments[1] : NULL);
}

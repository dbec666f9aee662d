// Threads that stay alive between jobs, so that a test can say which thread makes each call.
#ifndef FS_TESTS_CREW_H
#define FS_TESTS_CREW_H

#include "../check.h"

#include <pthread.h>
#include <semaphore.h>

enum { CREW_MAX = 12 };

// A job is told which thread runs it, and many have no use for that.
typedef void crew_job(int thread);
#define UNUSED __attribute__((unused))

static struct crew_member {
    pthread_t id;
    sem_t has_job, is_done;
    crew_job *job; // NULL ends the thread
    const char *context;
} crew[CREW_MAX];

static inline void crew_await(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) continue;
}

static inline void *crew_serve(void *argument) {
    struct crew_member *self = argument;
    for (crew_await(&self->has_job); self->job; crew_await(&self->has_job)) {
        test_context = self->context;
        self->job((int)(self - crew));
        sem_post(&self->is_done);
    }
    return NULL;
}

static inline void crew_create(int threads) {
    for (struct crew_member *member = crew; member < crew + threads; member++) {
        sem_init(&member->has_job, 0, 0);
        sem_init(&member->is_done, 0, 0);
        CHECK(pthread_create(&member->id, NULL, crew_serve, member) == 0);
    }
}

static inline void crew_start(int thread, crew_job *job) {
    crew[thread].job = job;
    crew[thread].context = test_context;
    sem_post(&crew[thread].has_job);
}

static inline void crew_wait(int thread) { crew_await(&crew[thread].is_done); }

// The number that stands for the thread which started MPI, and which hands out the jobs.
enum { MAIN_THREAD = -1 };

static inline void crew_run(int thread, crew_job *job) {
    if (thread == MAIN_THREAD) {
        job(thread);
        return;
    }
    crew_start(thread, job);
    crew_wait(thread);
}

static inline void crew_run_at_once(int threads, crew_job *job) {
    for (int thread = 0; thread < threads; thread++) crew_start(thread, job);
    for (int thread = 0; thread < threads; thread++) crew_wait(thread);
}

// Ends the threads from `first` up to, and without, `end`.
static inline void crew_end(int first, int end) {
    for (int thread = first; thread < end; thread++) {
        crew_start(thread, NULL);
        pthread_join(crew[thread].id, NULL);
        sem_destroy(&crew[thread].has_job);
        sem_destroy(&crew[thread].is_done);
    }
}

#endif

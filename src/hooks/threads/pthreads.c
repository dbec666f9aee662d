// The order that pthreads, semaphores and C11 threads make.
#include "hooks/threads/next.h"

#include "core/span.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <threads.h>

// ---- An allocator's locks are left out: the checker allocates.

static fs_span allocator;

static int find_allocator(struct dl_phdr_info *object, FS_UNUSED size_t size, void *function) {
    for (int i = 0; *object->dlpi_name && i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        fs_span code = fs_span_of((void *)(object->dlpi_addr + segment->p_vaddr), segment->p_memsz);
        if (segment->p_type == PT_LOAD && fs_span_holds(code, fs_span_of(function, 1)))
            allocator = code;
    }
    return 0;
}

__attribute__((constructor)) static void look_for_allocator(void) {
    dl_iterate_phdr(find_allocator, dlsym(RTLD_DEFAULT, "malloc"));
}

#define IS_PROGRAMS_CALL()                                                                         \
    (fs_tap_connected() && !fs_span_holds(allocator, fs_span_of(__builtin_return_address(0), 1)))

// ---- Locks. Each of these returns 0 for success.

#define ACQUIRING(function, parameters, ...)                                                       \
    FS_HOOK int function parameters {                                                              \
        int result = FS_NEXT(function)(__VA_ARGS__);                                               \
        if ((result == 0 || result == EOWNERDEAD) && IS_PROGRAMS_CALL())                           \
            fs_tap_acquire((const void *)key);                                                     \
        return result;                                                                             \
    }

#define RELEASING(function, type)                                                                  \
    FS_HOOK int function(__typeof__(type) *key) {                                                  \
        if (IS_PROGRAMS_CALL()) fs_tap_release((const void *)key);                                 \
        return FS_NEXT(function)(key);                                                             \
    }

// The mutex is given up and taken again, whatever the result.
#define WAITING(function, parameters, ...)                                                         \
    FS_HOOK int function parameters {                                                              \
        if (IS_PROGRAMS_CALL()) fs_tap_release(key);                                               \
        int result = FS_NEXT(function)(__VA_ARGS__);                                               \
        if (IS_PROGRAMS_CALL()) fs_tap_acquire(key);                                               \
        return result;                                                                             \
    }

typedef const struct timespec *deadline;

// clang-format off
ACQUIRING(pthread_mutex_lock, (pthread_mutex_t *key), key)
ACQUIRING(pthread_mutex_trylock, (pthread_mutex_t *key), key)
ACQUIRING(pthread_mutex_timedlock, (pthread_mutex_t *key, deadline when), key, when)
ACQUIRING(pthread_mutex_clocklock, (pthread_mutex_t *key, clockid_t clock, deadline when), key, clock, when)
RELEASING(pthread_mutex_unlock, pthread_mutex_t)

ACQUIRING(pthread_spin_lock, (pthread_spinlock_t *key), key)
ACQUIRING(pthread_spin_trylock, (pthread_spinlock_t *key), key)
RELEASING(pthread_spin_unlock, pthread_spinlock_t)

// Readers are taken to be ordered among themselves too.
ACQUIRING(pthread_rwlock_rdlock, (pthread_rwlock_t *key), key)
ACQUIRING(pthread_rwlock_tryrdlock, (pthread_rwlock_t *key), key)
ACQUIRING(pthread_rwlock_timedrdlock, (pthread_rwlock_t *key, deadline when), key, when)
ACQUIRING(pthread_rwlock_clockrdlock, (pthread_rwlock_t *key, clockid_t clock, deadline when), key, clock, when)
ACQUIRING(pthread_rwlock_wrlock, (pthread_rwlock_t *key), key)
ACQUIRING(pthread_rwlock_trywrlock, (pthread_rwlock_t *key), key)
ACQUIRING(pthread_rwlock_timedwrlock, (pthread_rwlock_t *key, deadline when), key, when)
ACQUIRING(pthread_rwlock_clockwrlock, (pthread_rwlock_t *key, clockid_t clock, deadline when), key, clock, when)
RELEASING(pthread_rwlock_unlock, pthread_rwlock_t)

WAITING(pthread_cond_wait, (pthread_cond_t *event, pthread_mutex_t *key), event, key)
WAITING(pthread_cond_timedwait, (pthread_cond_t *event, pthread_mutex_t *key, deadline when), event, key, when)
WAITING(pthread_cond_clockwait, (pthread_cond_t *event, pthread_mutex_t *key, clockid_t clock, deadline when), event, key, clock, when)

ACQUIRING(sem_wait, (sem_t *key), key)
ACQUIRING(sem_trywait, (sem_t *key), key)
ACQUIRING(sem_timedwait, (sem_t *key, deadline when), key, when)
ACQUIRING(sem_clockwait, (sem_t *key, clockid_t clock, deadline when), key, clock, when)
RELEASING(sem_post, sem_t)

ACQUIRING(mtx_lock, (mtx_t *key), key)
ACQUIRING(mtx_trylock, (mtx_t *key), key)
ACQUIRING(mtx_timedlock, (mtx_t *key, deadline when), key, when)
RELEASING(mtx_unlock, mtx_t)
WAITING(cnd_wait, (cnd_t *event, mtx_t *key), event, key)
WAITING(cnd_timedwait, (cnd_t *event, mtx_t *key, deadline when), event, key, when)

// A thread is the key for its own end.
ACQUIRING(pthread_join, (pthread_t key, void **value), key, value)
ACQUIRING(pthread_tryjoin_np, (pthread_t key, void **value), key, value)
ACQUIRING(pthread_timedjoin_np, (pthread_t key, void **value, deadline when), key, value, when)
ACQUIRING(thrd_join, (thrd_t key, int *value), key, value)
// clang-format on

// A fast thread may release the key again before a slow one has acquired it, which is more order
// than there is.
FS_HOOK int pthread_barrier_wait(pthread_barrier_t *key) {
    fs_tap_release(key);
    int result = FS_NEXT(pthread_barrier_wait)(key);
    fs_tap_acquire(key);
    return result;
}

// ---- Running once

static _Thread_local struct once {
    pthread_once_t *key;
    void (*run)(void);
} once;

static void run_once(void) {
    struct once own = once;
    own.run();
    fs_tap_release(own.key);
}

FS_HOOK int pthread_once(pthread_once_t *key, void (*run)(void)) {
    if (!IS_PROGRAMS_CALL()) return FS_NEXT(pthread_once)(key, run);
    once = (struct once){key, run};
    int result = FS_NEXT(pthread_once)(key, run_once);
    fs_tap_acquire(key);
    return result;
}

// ---- Starting threads

// Its address is the key for the start.
typedef struct {
    void *(*run)(void *);
    thrd_start_t run_c11;
    void *argument;
} thread_start;

static thread_start *prepare(thread_start start) {
    thread_start *copy = malloc(sizeof *copy);
    if (!copy) return NULL;
    *copy = start;
    fs_tap_release(copy);
    return copy;
}

static void end_thread(FS_UNUSED void *unused) { fs_tap_release((const void *)pthread_self()); }

static void *run_thread(void *prepared) {
    fs_tap_acquire(prepared);
    thread_start start = *(thread_start *)prepared;
    free(prepared);
    void *volatile result;
    pthread_cleanup_push(end_thread, NULL);
    result =
        start.run ? start.run(start.argument) : (void *)(intptr_t)start.run_c11(start.argument);
    pthread_cleanup_pop(true);
    return result;
}

static int run_c11_thread(void *prepared) { return (int)(intptr_t)run_thread(prepared); }

FS_HOOK int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                           void *(*run)(void *), void *argument) {
    thread_start *start = prepare((thread_start){run, NULL, argument});
    int result = start ? FS_NEXT(pthread_create)(thread, attributes, run_thread, start) : EAGAIN;
    if (result != 0) free(start);
    return result;
}

FS_HOOK int thrd_create(thrd_t *thread, thrd_start_t run, void *argument) {
    thread_start *start = prepare((thread_start){NULL, run, argument});
    int result = start ? FS_NEXT(thrd_create)(thread, run_c11_thread, start) : thrd_nomem;
    if (result != thrd_success) free(start);
    return result;
}

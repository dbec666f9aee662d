// Background transfers on a thread that makes the blocking calls. It starts on first need.
#include "core/thread.h"
#include "fbtl/component.h"

#include <sys/eventfd.h>
#include <unistd.h>

enum { PRIORITY = 20 };

static bool collect(void);

static fs_fbtl_watch watch = {.source.poll = collect};
static pthread_t worker;
static bool has_worker;

// The worker never takes the engine lock. What it shares is guarded by `mutex`.
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_news = PTHREAD_COND_INITIALIZER;
static fs_fbtl_queue waiting = STAILQ_HEAD_INITIALIZER(waiting);
static fs_fbtl_queue ended = STAILQ_HEAD_INITIALIZER(ended);
static bool stopping;
// Mirrors `ended` and the descriptor, for polls that take no lock: a hint, so relaxed.
static atomic_bool any_ended;

// Holds the mutex, except while it moves bytes.
static void move_waiting(void) {
    for (fs_fbtl_transfer *transfer; (transfer = STAILQ_FIRST(&waiting));) {
        STAILQ_REMOVE_HEAD(&waiting, link);
        pthread_mutex_unlock(&mutex);
        fs_fbtl_move(transfer);
        pthread_mutex_lock(&mutex);
        STAILQ_INSERT_TAIL(&ended, transfer, link);
        if (!atomic_exchange_explicit(&any_ended, true, memory_order_relaxed))
            eventfd_write(watch.descriptor, 1);
    }
}

static void *work(FS_UNUSED void *argument) {
    pthread_mutex_lock(&mutex);
    for (move_waiting(); !stopping; move_waiting()) pthread_cond_wait(&has_news, &mutex);
    pthread_mutex_unlock(&mutex);
    return NULL;
}

static bool collect(void) {
    if (!atomic_load_explicit(&any_ended, memory_order_relaxed)) return false;
    fs_fbtl_queue taken = STAILQ_HEAD_INITIALIZER(taken);
    pthread_mutex_lock(&mutex);
    STAILQ_CONCAT(&taken, &ended);
    atomic_store_explicit(&any_ended, false, memory_order_relaxed);
    eventfd_read(watch.descriptor, &(eventfd_t){0});
    pthread_mutex_unlock(&mutex);
    fs_fbtl_finish(&taken);
    return true;
}

// If the system allows no more threads, the caller does the work.
static void start(fs_fbtl_queue *transfers) {
    if (!has_worker) has_worker = fs_thread_start(&worker, "farside/file", work) == 0;
    pthread_mutex_lock(&mutex);
    STAILQ_CONCAT(&waiting, transfers);
    if (!has_worker) move_waiting();
    pthread_mutex_unlock(&mutex);
    pthread_cond_signal(&has_news);
}

static int open_component(void) {
    watch.descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return watch.descriptor >= 0 ? MPI_SUCCESS
                                 : fs_error(MPI_ERR_OTHER, "eventfd: %m (see ulimit -n)");
}

static void close_component(void) {
    if (has_worker) {
        pthread_mutex_lock(&mutex);
        stopping = true;
        pthread_mutex_unlock(&mutex);
        pthread_cond_signal(&has_news);
        fs_thread_join(worker);
        has_worker = stopping = false;
    }
    close(watch.descriptor);
}

static int query(FS_UNUSED const void *subject) { return PRIORITY; }

const fs_fbtl_component fs_fbtl_posix = {
    {"posix", "preadv and pwritev, on a thread for nonblocking calls", query},
    &watch,
    open_component,
    close_component,
    start};

// We share these descriptors with the shell and its other children, so they must not be made
// non-blocking. A timer's signal cuts a write short instead.
#include "sink.h"

#include <err.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_WRITE_NS = 10000000, INTERRUPTION = SIGURG };

static void do_nothing(FS_UNUSED int number) {}

// Made on first use, which is after the ranks have started, so they inherit nothing of it.
static timer_t interrupter(void) {
    static timer_t timer;
    static bool exists;
    if (exists) return timer;
    sigaction(INTERRUPTION, &(struct sigaction){.sa_handler = do_nothing}, NULL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, INTERRUPTION);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = INTERRUPTION};
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0)
        err(EXIT_FAILURE, "cannot create a timer (see ulimit -i)");
    exists = true;
    return timer;
}

// The timer repeats, in case its first signal comes before the write has begun.
static ssize_t write_briefly(int descriptor, const char *text, size_t bytes) {
    const struct timespec period = {.tv_nsec = LONGEST_WRITE_NS};
    timer_settime(interrupter(), 0, &(struct itimerspec){period, period}, NULL);
    ssize_t written = write(descriptor, text, bytes);
    int failure = errno;
    timer_settime(interrupter(), 0, &(struct itimerspec){0}, NULL);
    errno = failure;
    return written;
}

static bool is_full(const sink *out) {
    return poll(&(struct pollfd){out->room.descriptor, POLLOUT, 0}, 1, 0) == 0;
}

void sink_flush(sink *out) {
    while (out->written < out->queued && !out->failure) {
        if (is_full(out)) {
            watch_resume(&out->room);
            return;
        }
        ssize_t written = write_briefly(out->room.descriptor, out->queue + out->written,
                                        out->queued - out->written);
        if (written >= 0)
            out->written += (size_t)written;
        else if (errno != EINTR && errno != EAGAIN)
            out->failure = errno;
    }
    out->written = out->queued = 0;
}

// Also runs if a flush from elsewhere has emptied the queue, so that `caught_up` is never missed.
static void on_room(watch *room) {
    sink *out = FS_CONTAINER(room, sink, room);
    sink_flush(out);
    if (sink_is_behind(out)) return;
    watch_pause(room);
    out->caught_up(out);
}

void sink_open(sink *out, int descriptor, void (*caught_up)(sink *self)) {
    *out = (sink){.caught_up = caught_up};
    watch_prepare_writing(&out->room, descriptor, on_room);
}

void sink_add(sink *out, const char *text, size_t bytes) {
    if (out->queued + bytes > out->capacity) {
        out->capacity = 2 * (out->queued + bytes);
        out->queue = fs_reallocate(out->queue, out->capacity, 1);
    }
    memcpy(out->queue + out->queued, text, bytes);
    out->queued += bytes;
}

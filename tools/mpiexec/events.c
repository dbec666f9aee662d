#include "events.h"

#include <err.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { NS_PER_MS = 1000000 };

static int poller = -1;
static TAILQ_HEAD(timeout_list, timeout) timeouts =
    TAILQ_HEAD_INITIALIZER(timeouts); // soonest first

void watch_start(watch *watched, int descriptor, void (*ready)(watch *self)) {
    *watched = (watch){descriptor, ready, EPOLLIN};
    watch_resume(watched);
}

void watch_prepare_writing(watch *watched, int descriptor, void (*ready)(watch *self)) {
    *watched = (watch){descriptor, ready, EPOLLOUT};
}

void watch_pause(watch *watched) {
    if (watched->is_active) epoll_ctl(poller, EPOLL_CTL_DEL, watched->descriptor, NULL);
    watched->is_active = false;
}

void watch_resume(watch *watched) {
    if (watched->is_active || watched->descriptor < 0) return;
    if (poller < 0) poller = epoll_create1(EPOLL_CLOEXEC);
    struct epoll_event event = {.events = watched->awaited, .data.ptr = watched};
    if (poller < 0 || epoll_ctl(poller, EPOLL_CTL_ADD, watched->descriptor, &event) != 0)
        err(EXIT_FAILURE, "cannot watch a descriptor");
    watched->is_active = true;
}

void watch_close(watch *watched) {
    if (watched->descriptor < 0) return;
    watch_pause(watched); // closing is not enough while a child that has yet to exec holds a copy
    close(watched->descriptor);
    watched->descriptor = -1;
}

void timeout_set(timeout *timer, uint64_t milliseconds, void (*expired)(timeout *self)) {
    timeout_cancel(timer);
    *timer = (timeout){fs_now_ns() + milliseconds * NS_PER_MS, expired};
    timeout *earlier = TAILQ_LAST(&timeouts, timeout_list);
    while (earlier && earlier->due_ns > timer->due_ns)
        earlier = TAILQ_PREV(earlier, timeout_list, link);
    if (earlier)
        TAILQ_INSERT_AFTER(&timeouts, earlier, timer, link);
    else
        TAILQ_INSERT_HEAD(&timeouts, timer, link);
}

void timeout_cancel(timeout *timer) {
    if (timeout_is_set(timer)) TAILQ_REMOVE(&timeouts, timer, link);
    timer->due_ns = 0;
}

static int ms_until_next_timeout(void) {
    const timeout *next = TAILQ_FIRST(&timeouts);
    if (!next) return -1;
    uint64_t now_ns = fs_now_ns();
    if (next->due_ns <= now_ns) return 0;
    return (int)FS_MIN((next->due_ns - now_ns) / NS_PER_MS + 1, INT_MAX);
}

void events_dispatch(void) {
    struct epoll_event events[64];
    int count = epoll_wait(poller, events, FS_LENGTH(events), ms_until_next_timeout());
    for (int i = 0; i < count; i++) {
        watch *watched = events[i].data.ptr;
        if (watched->is_active) watched->ready(watched);
    }
    uint64_t now_ns = fs_now_ns();
    for (timeout *next; (next = TAILQ_FIRST(&timeouts)) && next->due_ns <= now_ns;) {
        timeout_cancel(next);
        next->expired(next);
    }
}

#include "events.h"

#include <err.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

static int poller = -1;

void watch_start(watch *watched, int descriptor, void (*readable)(watch *self)) {
    *watched = (watch){descriptor, readable};
    if (poller < 0) poller = epoll_create1(EPOLL_CLOEXEC);
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = watched};
    if (poller < 0 || epoll_ctl(poller, EPOLL_CTL_ADD, descriptor, &event) != 0)
        err(EXIT_FAILURE, "cannot watch a descriptor");
}

void watch_close(watch *watched) {
    if (watched->descriptor < 0) return;
    // Closing is not enough while a child that has yet to exec holds a copy.
    epoll_ctl(poller, EPOLL_CTL_DEL, watched->descriptor, NULL);
    close(watched->descriptor);
    watched->descriptor = -1;
}

void events_dispatch(int timeout_ms) {
    struct epoll_event events[64];
    int count = epoll_wait(poller, events, FS_LENGTH(events), timeout_ms);
    for (int i = 0; i < count; i++) {
        watch *ready = events[i].data.ptr;
        if (ready->descriptor >= 0) ready->readable(ready);
    }
}

// A thread that changes a registered mapping sleeps until the event has been read, and may hold any
// lock meanwhile. So a thread of our own reads the events, and it takes no lock and no memory.
#include "core/page_watch.h"

#include "core/log.h"
#include "core/maps.h"
#include "core/thread.h"
#include "core/userfault.h"

#include <poll.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/mman.h>

// All atomics here are sequentially consistent.
struct fs_page_watch {
    _Atomic uintptr_t low, high; // `high` is 0 while it is free
    atomic_bool has_fired;
};

static fs_page_watch watches[FS_PAGE_WATCHES];

static struct {
    enum { STOPPED, RUNNING, DENIED } state;
    pthread_t thread;
    atomic_int events; // -1 unless it is open
    int alarm;
    void *own_page;         // registered too, for fs_page_watch_holds
    atomic_bool is_reading; // from before it reads an event until the watches have fired
} reader = {.events = -1};

// ---- The reader

static void fire_over(fs_span changed) {
    for (fs_page_watch *each = watches; each < watches + FS_PAGE_WATCHES; each++)
        if (fs_spans_overlap(changed, (fs_span){each->low, each->high})) each->has_fired = true;
}

static void read_event(void) {
    struct uffd_msg event;
    reader.is_reading = true;
    if (read(reader.events, &event, sizeof event) == sizeof event)
        fire_over(event.event == UFFD_EVENT_REMAP
                      ? (fs_span){event.arg.remap.from, event.arg.remap.from + event.arg.remap.len}
                      : (fs_span){event.arg.remove.start, event.arg.remove.end});
    reader.is_reading = false;
}

static void close_events(void) {
    int events = atomic_exchange(&reader.events, -1);
    if (events >= 0) close(events);
}

// It closes the userfaultfd itself, since a thread's end discards its stack, which may be
// registered.
static void *read_events(FS_UNUSED void *argument) {
    struct pollfd descriptors[] = {{reader.events, POLLIN, 0}, {reader.alarm, POLLIN, 0}};
    while (!descriptors[1].revents)
        if (poll(descriptors, FS_LENGTH(descriptors), -1) > 0) read_event();
    close_events();
    return NULL;
}

// No page is ever protected, so this brings events and no faults.
static bool subscribe(fs_span pages) {
    struct uffdio_register request = {{pages.low, fs_span_bytes(pages)}, UFFDIO_REGISTER_MODE_WP};
    return ioctl(reader.events, UFFDIO_REGISTER, &request) == 0;
}

// A child that kept the descriptor would keep the events coming after the reader has stopped.
static void forget_in_child(void) {
    close_events();
    reader.state = DENIED;
}

static bool start_reader(void) {
    static bool handles_forks;
    handles_forks = handles_forks || pthread_atfork(NULL, NULL, forget_in_child) == 0;
    size_t page = fs_page_size();
    reader.events = fs_userfault_open(UFFD_FEATURE_EVENT_UNMAP | UFFD_FEATURE_EVENT_REMAP |
                                      UFFD_FEATURE_EVENT_REMOVE);
    reader.alarm = eventfd(0, EFD_CLOEXEC);
    reader.own_page = mmap(NULL, page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uintptr_t own = (uintptr_t)reader.own_page;
    if (handles_forks && reader.events >= 0 && reader.alarm >= 0 &&
        subscribe((fs_span){own, own + page}) &&
        fs_thread_start(&reader.thread, "farside/pages", read_events) == 0)
        return true;
    fs_verbose("memory", "no registration will be cached, for want of a userfaultfd or a thread");
    close_events();
    close(reader.alarm);
    munmap(reader.own_page, page);
    return false;
}

void fs_page_watches_stop(void) {
    if (reader.state != RUNNING) return;
    reader.state = STOPPED;
    eventfd_write(reader.alarm, 1);
    fs_thread_join(reader.thread);
    close(reader.alarm);
    munmap(reader.own_page, fs_page_size());
    fire_over((fs_span){0, UINTPTR_MAX});
}

// ---- Watches

// Registering part of a mapping would split it, and the program's mremap would then fail across it.
static bool subscribe_to_whole_mappings(fs_span pages) {
    FILE *maps = fs_maps_open();
    if (!maps) return false;
    fs_maps_entry found;
    while (pages.low < pages.high && fs_maps_find(maps, pages.low, false, &found) &&
           found.span.low <= pages.low && fs_maps_is_private_anonymous(&found) &&
           (found.protection & PROT_WRITE) && subscribe(found.span))
        pages.low = found.span.high;
    fs_maps_close(maps);
    return pages.low >= pages.high;
}

fs_page_watch *fs_page_watch_begin(fs_span pages) {
    if (reader.state == STOPPED) reader.state = start_reader() ? RUNNING : DENIED;
    fs_page_watch *watch = watches;
    while (watch < watches + FS_PAGE_WATCHES && watch->high) watch++;
    if (watch == watches + FS_PAGE_WATCHES || reader.state != RUNNING ||
        !subscribe_to_whole_mappings(pages))
        return NULL;
    watch->has_fired = false;
    watch->low = pages.low;
    watch->high = pages.high;
    return watch;
}

void fs_page_watch_end(fs_page_watch *watch) { watch->high = 0; }

bool fs_page_watch_has_fired(const fs_page_watch *watch) { return watch->has_fired; }

// The kernel frees an address before it sends the event, so another thread can map and use that
// address first. But from before the change until its event is read, this request fails.
static bool all_events_are_read(void) {
    struct uffdio_writeprotect no_change = {{(uintptr_t)reader.own_page, fs_page_size()},
                                            UFFDIO_WRITEPROTECT_MODE_DONTWAKE};
    return ioctl(reader.events, UFFDIO_WRITEPROTECT, &no_change) == 0;
}

bool fs_page_watch_holds(const fs_page_watch *watch) {
    enum { TRIES = 8 };
    for (int tries = 0; tries < TRIES && !watch->has_fired; tries++) {
        if (all_events_are_read() && !reader.is_reading) return !watch->has_fired;
        sched_yield();
    }
    return false;
}

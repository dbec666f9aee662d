// Progress: polling the sources of events.
#ifndef FS_CORE_PROGRESS_H
#define FS_CORE_PROGRESS_H

#include "core/engine.h"

#include <sys/queue.h>
#include <time.h>

// How long a source can be left alone. Ordered from the least restrictive.
typedef enum {
    FS_REST_SLEEP, // a watched descriptor or the doorbell will announce its next event
    FS_REST_NAP,   // it waits for something that nobody announces: look again soon
    FS_REST_NONE,  // it has work now
} fs_rest;

// Its functions run under the engine lock, on any thread. They never wait or call the user: they
// leave such work to a task (core/task.h).
typedef struct fs_source {
    bool (*poll)(void);    // returns whether it did anything
    fs_rest (*arm)(void);  // optional: called before a thread sleeps
    void (*inspect)(void); // optional: looks for lost peers, once a second while a thread waits
    bool costly;           // a poll is a system call
    TAILQ_ENTRY(fs_source) link;
} fs_source;

// `crowded` says that this host has more ranks than cores, so that spinning only delays them.
int fs_progress_init(bool crowded);
void fs_progress_finalize(void);
bool fs_progress_crowded(void);

void fs_progress_add(fs_source *source);
void fs_progress_remove(fs_source *source);

// Wakes sleepers while `descriptor` is readable. Its source's `arm` must leave it unreadable.
void fs_progress_watch(int descriptor);
void fs_progress_unwatch(int descriptor);

// Whether a thread sleeps on those descriptors, or is about to. If none does, each source's `arm`
// will run before one does.
bool fs_progress_is_armed(void);

// Whether the poll under way is a wait's, and follows an idle one. Its first event is then probably
// what the wait is for, so it ends there. The next poll is a full one.
extern FS_INTERNAL bool fs_progress_stops_early;

// Polls every source once, runs the tasks that are ready, and returns whether there was any work.
// A task may give up the engine lock. Not for use inside a source.
bool fs_progress_poll(void);
// The same without the tasks.
bool fs_progress_poll_sources(void);

// ---- For the threads that serve the sources: those that wait, and the agent

// Readable while a watched descriptor is.
int fs_progress_descriptor(void);
bool fs_progress_is_costly(void);
// Polls the sources as a step of a wait, and runs no task.
bool fs_progress_poll_in_wait(void);
// Raises `asleep`, a flag in this rank's mailbox, then asks the sources how long they can rest.
fs_rest fs_progress_arm(atomic_bool *asleep);

// For a thread that waits: looks for lost peers, if that is due.
enum { FS_INSPECTION_INTERVAL_S = 1 };
void fs_progress_inspect(uint64_t now_ns);

// How long to rest after `idle_ns` without work: in `storage`, or NULL for no limit.
const struct timespec *fs_rest_limit(fs_rest rest, uint64_t idle_ns, struct timespec *storage);

#endif

// Progress: polling the sources of events, and waiting politely for a condition.
#ifndef FS_CORE_PROGRESS_H
#define FS_CORE_PROGRESS_H

#include "core/engine.h"

#include <sys/queue.h>

// How long a source can be left alone. Ordered from the least restrictive.
typedef enum {
    FS_REST_SLEEP, // a watched descriptor or the doorbell will announce its next event
    FS_REST_NAP,   // it waits for something that nobody announces: look again soon
    FS_REST_NONE,  // it has work now
} fs_rest;

// Callbacks run under the engine lock and never wait.
typedef struct fs_source {
    bool (*poll)(void);    // returns whether it did anything
    fs_rest (*arm)(void);  // optional: called before a thread sleeps
    void (*inspect)(void); // optional: looks for lost peers, once a second while a thread waits
    bool calls_user;       // the agent leaves such a source alone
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

// For a source that has just come to need naps: makes sure that the agent, if any, knows.
void fs_progress_attend(void);

// Whether the poll under way is a wait's, and follows an idle one. Its first event is then probably
// what the wait is for, so it ends there. The next poll is a full one.
extern FS_INTERNAL bool fs_progress_stops_early;

// Polls every source once, and returns whether any did work. Not for use inside a source.
bool fs_progress_poll(void);
// The same for calls that users spin on, such as MPI_Test: a run of idle ones yields the core.
void fs_progress_poll_politely(void);

// Polls, and yields the core if others may want it.
void fs_progress_give_way(void);

typedef struct {
    bool unannounced; // the condition can change without an event or a doorbell: never sleep long
    // The rest is private, and starts as zero.
    bool relieves_agent, armed;
    fs_rest rest;
    unsigned polls, idle_polls;
    uint64_t idle_since_ns;
} fs_waiter;

// One step of a wait: polls, then spins, yields or sleeps. It may give up the engine lock, so
// anything that the lock guards can change across it.
void fs_wait_step(fs_waiter *waiter);
void fs_wait_end(fs_waiter *waiter);

// Hears of every step of every wait, and of its end, on the thread that waits. Usually NULL.
typedef struct {
    void (*step)(void);
    void (*end)(void);
} fs_observer;
extern FS_INTERNAL const fs_observer *fs_wait_observer;

#define FS_WAIT_WITH(is_unannounced, condition)                                                    \
    do {                                                                                           \
        if (condition) break;                                                                      \
        fs_waiter fs_this_wait = {.unannounced = (is_unannounced)};                                \
        do fs_wait_step(&fs_this_wait);                                                            \
        while (!(condition));                                                                      \
        fs_wait_end(&fs_this_wait);                                                                \
    } while (0)

// Waits for a condition that a source, another thread, or a peer that then rings this rank's
// doorbell makes true. The condition is not evaluated again once it has held.
#define FS_WAIT_UNTIL(condition) FS_WAIT_WITH(false, condition)
// The same for a condition that changes in silence, such as a lock word in shared memory.
#define FS_POLL_UNTIL(condition) FS_WAIT_WITH(true, condition)

#endif

// A user thread's wait for a condition: it polls the sources, and while they are idle it spins,
// then yields, then sleeps.
#ifndef FS_CORE_WAIT_H
#define FS_CORE_WAIT_H

#include "core/progress.h"

// What a wait is for: a function that adds that to a list (comm/awaited.h), and its argument. It
// only reads, and is called only on the thread that waits.
struct fs_awaited_list;
typedef struct {
    void (*list)(void *object, struct fs_awaited_list *list);
    void *object;
} fs_wait_subject;

typedef struct {
    bool unannounced; // the condition can change without an event or a doorbell: never sleep long
    uint64_t deadline_ns;    // if not 0, the time is all that it waits for
    fs_wait_subject subject; // zero for a wait that does not say
    // The rest is private, and starts as zero.
    bool relieves_agent, armed;
    fs_rest rest;
    unsigned polls, idle_polls, side_polls;
    uint64_t idle_since_ns;
} fs_waiter;

// One step of a wait: polls, then spins, yields or sleeps. The caller holds the engine lock or
// is in a side context. The step may give that lock up, so what it guards can change across it.
void fs_wait_step(fs_waiter *waiter);
void fs_wait_end(fs_waiter *waiter);

// Ends the wait in which this thread is running a task, if any: the agent goes back on duty, and
// peers no longer count on this thread's polls. The wait begins anew at its next step.
void fs_wait_interrupt(void);

// Hears of every step of every wait, and of its end, on the thread that waits. Usually NULL.
typedef struct {
    void (*step)(void);
    void (*end)(void);
} fs_observer;
extern FS_INTERNAL const fs_observer *fs_wait_observer;
// For the observer's `step`: the subject of the wait that it hears of.
fs_wait_subject fs_wait_observed_subject(void);

// These tell a rank that is stuck from one that waits often and briefly, or that only polls.
extern FS_INTERNAL uint64_t fs_waits_ended;
extern FS_INTERNAL unsigned fs_waiting_threads;

#define FS_WAIT_ABOUT(lister, object, is_unannounced, condition)                                   \
    do {                                                                                           \
        if (condition) break;                                                                      \
        fs_waiter fs_this_wait = {.unannounced = (is_unannounced), .subject = {lister, object}};   \
        do fs_wait_step(&fs_this_wait);                                                            \
        while (!(condition));                                                                      \
        fs_wait_end(&fs_this_wait);                                                                \
    } while (0)

// Waits for a condition that a source, another thread, or a peer that then rings this rank's
// doorbell makes true. The condition is not evaluated again once it has held.
#define FS_WAIT_UNTIL(condition) FS_WAIT_ABOUT(NULL, NULL, false, condition)
// The same for a wait that has a subject.
#define FS_WAIT_FOR(lister, object, condition) FS_WAIT_ABOUT(lister, object, false, condition)
// The same for a condition that must still hold on return, such as room in a queue. The end of a
// wait hands the sources back to the agent, and they may use up what the wait had found.
#define FS_WAIT_TO_TAKE(condition)                                                                 \
    while (!(condition)) FS_WAIT_UNTIL(condition)
// For a condition that changes in silence, such as a lock word in shared memory.
#define FS_POLL_UNTIL(condition) FS_WAIT_ABOUT(NULL, NULL, true, condition)

// Makes progress until the clock of fs_now_ns has reached the deadline.
void fs_wait_until_time(uint64_t deadline_ns);

// Polls once, for calls that users spin on, such as MPI_Test: a run of idle ones yields the core.
void fs_wait_poll_politely(void);

// Polls, and yields the core if others may want it.
void fs_wait_give_way(void);

#endif

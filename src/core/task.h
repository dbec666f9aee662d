// Tasks: work that has become ready, and that only a user's thread may do, because it may call the
// user. They run after a poll of the sources and outside it, so that the agent and other threads
// can poll while a task has given up the engine lock.
#ifndef FS_CORE_TASK_H
#define FS_CORE_TASK_H

#include "core/base.h"

#include <sys/queue.h>

typedef struct fs_task {
    // The task has left the queue by then, so no other thread runs it until it is submitted again.
    // It may give up the engine lock, and it waits only inside a callback of the user's.
    void (*run)(struct fs_task *self);
    STAILQ_ENTRY(fs_task) link;
} fs_task;

typedef STAILQ_HEAD(, fs_task) fs_task_queue;
extern FS_INTERNAL fs_task_queue fs_ready_tasks;

static inline void fs_task_submit(fs_task *task) {
    STAILQ_INSERT_TAIL(&fs_ready_tasks, task, link);
}

static inline bool fs_tasks_are_ready(void) { return !STAILQ_EMPTY(&fs_ready_tasks); }

// Runs tasks, oldest first, until none is ready.
void fs_tasks_run(void);

#endif

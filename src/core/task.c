#include "core/task.h"

fs_task_queue fs_ready_tasks = STAILQ_HEAD_INITIALIZER(fs_ready_tasks);

void fs_tasks_run(void) {
    for (fs_task *task; (task = STAILQ_FIRST(&fs_ready_tasks));) {
        STAILQ_REMOVE_HEAD(&fs_ready_tasks, link);
        task->run(task);
    }
}

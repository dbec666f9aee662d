#include "io/chain.h"

#include "core/wait.h"

// The started chains whose next step is not ready. The source is listed only while there are any.
static LIST_HEAD(, fs_chain) waiting;

void fs_chain_run(fs_chain *chain) {
    do FS_WAIT_UNTIL(chain->is_ready(chain));
    while (chain->take_step(chain));
}

static bool poll_waiting(void);

static fs_rest arm_waiting(void) {
    fs_chain *chain;
    LIST_FOREACH (chain, &waiting, link)
        if (chain->is_ready(chain)) return FS_REST_NONE;
    return FS_REST_SLEEP;
}

static fs_source source = {.poll = poll_waiting, .arm = arm_waiting};

// Like the schedules that they wait for, the steps are left to the user's threads.
static bool poll_waiting(void) {
    bool worked = false;
    for (fs_chain *chain = LIST_FIRST(&waiting), *next; chain; chain = next) {
        next = LIST_NEXT(chain, link);
        if (!chain->is_ready(chain)) continue;
        LIST_REMOVE(chain, link);
        fs_task_submit(&chain->step);
        worked = true;
    }
    if (LIST_EMPTY(&waiting)) fs_progress_remove(&source);
    return worked;
}

static void run_step(fs_task *task) {
    fs_chain *chain = FS_CONTAINER(task, fs_chain, step);
    if (chain->take_step(chain)) fs_chain_start(chain);
}

void fs_chain_start(fs_chain *chain) {
    chain->step.run = run_step;
    if (LIST_EMPTY(&waiting)) fs_progress_add(&source);
    LIST_INSERT_HEAD(&waiting, chain, link);
}

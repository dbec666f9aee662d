#include "io/chain.h"

#include "core/wait.h"

typedef STAILQ_HEAD(, fs_chain) chain_queue;

static chain_queue started = STAILQ_HEAD_INITIALIZER(started);

void fs_chain_run(fs_chain *chain) {
    do FS_WAIT_UNTIL(chain->is_ready(chain));
    while (chain->take_step(chain));
}

static bool poll_started(void);

static fs_rest arm_started(void) {
    fs_chain *chain;
    STAILQ_FOREACH (chain, &started, link)
        if (chain->is_ready(chain)) return FS_REST_NONE;
    return FS_REST_SLEEP;
}

// Like the schedules that they wait for, chains are left to the user's threads.
static fs_source source = {.poll = poll_started, .arm = arm_started, .calls_user = true};

static bool poll_started(void) {
    chain_queue due = STAILQ_HEAD_INITIALIZER(due);
    STAILQ_CONCAT(&due, &started);
    bool worked = false;
    for (fs_chain *chain; (chain = STAILQ_FIRST(&due));) {
        STAILQ_REMOVE_HEAD(&due, link);
        bool is_ready = chain->is_ready(chain);
        worked |= is_ready;
        if (!is_ready || chain->take_step(chain)) STAILQ_INSERT_TAIL(&started, chain, link);
    }
    if (STAILQ_EMPTY(&started)) fs_progress_remove(&source);
    return worked;
}

void fs_chain_start(fs_chain *chain) {
    if (STAILQ_EMPTY(&started)) fs_progress_add(&source);
    STAILQ_INSERT_TAIL(&started, chain, link);
}

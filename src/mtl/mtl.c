#include "mtl/component.h"

#include "boot/boot.h"
#include "core/agent.h"
#include "core/progress.h"

#include <unistd.h>

extern const fs_mtl_component fs_mtl_shm, fs_mtl_tcp, fs_mtl_verbs, fs_mtl_ucx;

const fs_framework fs_mtl_framework = {"mtl", FS_SETTING_MTL, {&fs_mtl_shm.base, &fs_mtl_tcp.base}};

// Carries messages to other nodes. In a job with one node it is shm, unless another is forced.
static const fs_mtl_component *between_nodes;
static bool closing;

static const fs_mtl_component *mtl_of(const fs_component *component) {
    return FS_CONTAINER(component, fs_mtl_component, base);
}

static int start(const fs_component *component, FS_UNUSED void *job) {
    return component == &fs_mtl_shm.base ? MPI_SUCCESS : mtl_of(component)->open();
}

static void stop(const fs_component *component, FS_UNUSED void *job) {
    if (component != &fs_mtl_shm.base) mtl_of(component)->close();
}

static int agree(int *values, size_t count, FS_UNUSED void *job) {
    return fs_job.nodes > 1 ? fs_boot_minimum(values, count) : MPI_SUCCESS;
}

int fs_mtl_init(void) {
    closing = false;
    fs_mtl_sending_init();
    FS_TRY(fs_mtl_shm.open());
    const fs_component *winner;
    fs_selection selection = {&fs_job, .start = start, .agree = agree, .stop = stop};
    FS_TRY(fs_select(&fs_mtl_framework, &selection, &winner));
    between_nodes = mtl_of(winner);
    // Inboxes and addresses must be there before the first message. Agreeing has seen to that.
    return fs_job.nodes > 1 ? MPI_SUCCESS : fs_boot_fence();
}

// No rank closes a connection until every rank's messages have left. The agent takes in what the
// slower ranks still send.
static void await_other_nodes(void) {
    bool served = fs_agent_need() == MPI_SUCCESS;
    unsigned depth = fs_engine_suspend();
    fs_boot_fence();
    fs_engine_resume(depth);
    if (served) fs_agent_release();
}

void fs_mtl_finalize(void) {
    FS_POLL_UNTIL(fs_mtl_sending_is_idle());
    closing = true;
    if (fs_job.nodes > 1) await_other_nodes();
    stop(&between_nodes->base, NULL);
    fs_mtl_shm.close();
    fs_mtl_receiving_finalize();
    fs_mtl_sending_finalize();
}

const fs_mtl_component *fs_mtl_component_for(int peer) {
    return fs_job_node_index_of(peer) >= 0 ? &fs_mtl_shm : between_nodes;
}

void fs_mtl_lose_peer(int peer, const char *cause) {
    // If the peer died, its launcher knows why and is about to end the job. Let it speak first.
    enum { LAUNCHER_GRACE_S = 2 };
    if (closing) return;
    sleep(LAUNCHER_GRACE_S);
    fs_fatal("lost the connection to rank %d: %s", peer, cause);
}

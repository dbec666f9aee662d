#include "mtl/component.h"

#include "boot/boot.h"
#include "core/agent.h"
#include "core/wait.h"

extern const fs_mtl_component fs_mtl_shm, fs_mtl_tcp, fs_mtl_verbs, fs_mtl_ucx, fs_mtl_ofi;

const fs_framework fs_mtl_framework = {
    "mtl",
    FS_SETTING_MTL,
    {&fs_mtl_shm.base, FS_COMPONENT_IF(FS_HAVE_VERBS, &fs_mtl_verbs.base, "verbs", "libibverbs"),
     FS_COMPONENT_IF(FS_HAVE_UCX, &fs_mtl_ucx.base, "ucx", "UCX"),
     FS_COMPONENT_IF(FS_HAVE_OFI, &fs_mtl_ofi.base, "ofi", "libfabric"), &fs_mtl_tcp.base}};

// Carries messages to other nodes. In a job with one node it is shm, unless another is forced.
static const fs_mtl_component *between_nodes;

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
    fs_expect_peers_to_leave(false);
    fs_mtl_sending_init();
    FS_TRY(fs_mtl_shm.open());
    const fs_component *winner;
    fs_selection selection = {&fs_job, .start = start, .agree = agree, .stop = stop};
    FS_TRY(fs_select(&fs_mtl_framework, &selection, &winner));
    between_nodes = mtl_of(winner);
    fs_mtl_sending_use(&fs_mtl_shm, between_nodes);
    // Inboxes and addresses must be there before the first message. Agreeing has seen to that.
    return fs_job.nodes > 1 ? MPI_SUCCESS : fs_boot_fence();
}

const char *fs_mtl_component_name(void) { return between_nodes->base.name; }

bool fs_mtl_has_one_queue(void) { return fs_job.nodes == 1; }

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
    FS_POLL_UNTIL(fs_mtl_has_sent_all());
    fs_expect_peers_to_leave(true);
    if (fs_job.nodes > 1) await_other_nodes();
    stop(&between_nodes->base, NULL);
    fs_mtl_shm.close();
    fs_mtl_receiving_finalize();
    fs_mtl_sending_finalize();
}

// Joining the job through its launcher, and leaving it.
#include "boot/component.h"
#include "boot/hosts.h"
#include "boot/nodes.h"
#include "boot/store.h"
#include "core/error.h"
#include "core/log.h"

#include <string.h>

const fs_framework fs_boot_framework = {
    .name = "boot",
    .setting = FS_SETTING_BOOT,
    .components = {&fs_boot_pmi1.base,
                   FS_COMPONENT_IF(FS_HAVE_PMIX, &fs_boot_pmix.base, "pmix", "PMIx"),
                   &fs_boot_singleton.base},
};

// Rank 0 draws the job's secrets. It also says how to cut hosts, so that all ranks agree.
static int share_identity(int *pieces) {
    struct {
        uint64_t id;
        unsigned char key[FS_JOB_KEY_BYTES];
        int64_t pieces;
    } identity;
    if (fs_job.rank == 0) {
        fs_random_bytes(&identity, sizeof identity);
        identity.pieces = FS_MAX(fs_setting_number(FS_SETTING_NODES), 1);
        FS_TRY(fs_boot_publish("job", &identity, sizeof identity));
    }
    FS_TRY(fs_boot_fence());
    FS_TRY(fs_boot_lookup(0, "job", &identity, sizeof identity, NULL));
    fs_job.id = identity.id;
    memcpy(fs_job.key, identity.key, sizeof fs_job.key);
    *pieces = (int)identity.pieces;
    return MPI_SUCCESS;
}

int fs_boot_join(void) {
    int pieces;
    FS_TRY(share_identity(&pieces));
    FS_TRY(fs_hosts_find(pieces));
    fs_verbose("boot", "this host has %d of %d ranks, on %d CPUs, under process %d",
               fs_job.host_size, fs_job.size, fs_job.host_cpus, fs_job.host_launcher);
    return MPI_SUCCESS;
}

static int open_launcher(const fs_component *component, void *subject) {
    fs_launch *launch = subject;
    FS_TRY(((const fs_boot_component *)component)->open(launch));
    fs_log_set_rank(launch->rank);
    return MPI_SUCCESS;
}

int fs_boot_open(void) {
    fs_launch launch = {0};
    const fs_component *chosen;
    FS_TRY(fs_select(&fs_boot_framework,
                     &(fs_selection){.subject = &launch, .start = open_launcher}, &chosen));
    const fs_boot_component *launcher = (const fs_boot_component *)chosen;
    fs_boot_store_open(launcher);
    fs_on_abort(launcher->abort);
    fs_job = (fs_job_state){
        .rank = launch.rank, .size = launch.size, .application = FS_MAX(launch.application, 0)};
    return MPI_SUCCESS;
}

int fs_boot_init(void) {
    FS_TRY(fs_boot_open());
    return fs_boot_join();
}

int fs_job_expected_size(void) {
    if (fs_job.size) return fs_job.size;
    if (fs_component_query(&fs_boot_singleton.base, NULL) != FS_CANNOT_RUN) return 1;
    return fs_launcher_stated_size();
}

void fs_boot_finalize(void) {
    fs_on_abort(NULL);
    fs_boot_store_close();
    fs_nodes_forget();
}

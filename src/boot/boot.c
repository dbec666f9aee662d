#include "boot/component.h"
#include "boot/hosts.h"
#include "boot/nodes.h"
#include "core/error.h"
#include "core/log.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KEY_MAX = 56, MINIMUM_FAN_IN = 64 };

fs_job_state fs_job;

const fs_framework fs_boot_framework = {
    .name = "boot",
    .setting = FS_SETTING_BOOT,
    .components = {&fs_boot_pmi1.base,
                   FS_COMPONENT_IF(FS_HAVE_PMIX, &fs_boot_pmix.base, "pmix", "PMIx"),
                   &fs_boot_singleton.base},
};

static const fs_boot_component *launcher;
// A launcher takes each key once, so keys carry these counts of repeated steps.
static unsigned openings, minimums;

typedef struct {
    char text[KEY_MAX];
} job_key;

static job_key job_key_of(int rank, const char *key) {
    job_key name;
    FS_UNUSED int length = snprintf(name.text, KEY_MAX, "fs%u-%d-%s", openings, rank, key);
    assert(length < KEY_MAX);
    return name;
}

int fs_boot_publish(const char *key, const void *value, size_t bytes) {
    return launcher->put(job_key_of(fs_job.rank, key).text, value, bytes);
}

int fs_boot_fence(void) { return launcher->fence(); }

int fs_boot_lookup(int rank, const char *key, void *value, size_t capacity, size_t *bytes) {
    size_t length;
    FS_TRY(launcher->get(rank, job_key_of(rank, key).text, value, capacity, &length));
    if (length > capacity)
        return fs_error(MPI_ERR_INTERN, "rank %d published %zu bytes as \"%s\", not at most %zu",
                        rank, length, key, capacity);
    if (bytes) *bytes = length;
    return MPI_SUCCESS;
}

// Lowers `values` to those that every `step`th rank after this one published, up to `end`.
static int fold_minimum(const char *key, int64_t step, int64_t end, int *values, size_t count) {
    int *theirs = fs_allocate_zeroed(count, sizeof *theirs), status = MPI_SUCCESS;
    for (int64_t rank = fs_job.rank + step; rank < end && status == MPI_SUCCESS; rank += step) {
        status = fs_boot_lookup((int)rank, key, theirs, count * sizeof *theirs, NULL);
        for (size_t i = 0; i < count; i++) values[i] = FS_MIN(values[i], theirs[i]);
    }
    free(theirs);
    return status;
}

// Up a wide tree to rank 0, so that the job makes two lookups a rank, not one a pair. Each rank
// publishes once, when it has heard from all below it.
int fs_boot_minimum(int *values, size_t count) {
    char key[24];
    snprintf(key, sizeof key, "min%u", minimums++);
    size_t bytes = count * sizeof *values;
    for (int64_t step = 1, reach; step < fs_job.size; step = reach) {
        reach = step * MINIMUM_FAN_IN;
        bool parent = fs_job.rank % reach == 0;
        if (!parent && fs_job.rank % step == 0) FS_TRY(fs_boot_publish(key, values, bytes));
        FS_TRY(fs_boot_fence());
        if (parent)
            FS_TRY(
                fold_minimum(key, step, FS_MIN(fs_job.rank + reach, fs_job.size), values, count));
    }
    if (fs_job.rank == 0) FS_TRY(fs_boot_publish(key, values, bytes));
    FS_TRY(fs_boot_fence());
    return fs_job.rank == 0 ? MPI_SUCCESS : fs_boot_lookup(0, key, values, bytes, NULL);
}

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

static int join(void) {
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

int fs_boot_init(void) {
    fs_launch launch = {0};
    const fs_component *chosen;
    FS_TRY(fs_select(&fs_boot_framework,
                     &(fs_selection){.subject = &launch, .start = open_launcher}, &chosen));
    launcher = (const fs_boot_component *)chosen;
    fs_on_abort(launcher->abort);
    fs_job = (fs_job_state){
        .rank = launch.rank, .size = launch.size, .application = FS_MAX(launch.application, 0)};
    return join();
}

const char *fs_launcher_variable(void) {
    static const char *const names[] = {"PMI_FD", "PMI_PORT", "PMI_RANK", "PMIX_RANK"};
    for (size_t i = 0; i < FS_LENGTH(names); i++)
        if (getenv(names[i])) return names[i];
    return NULL;
}

int fs_launcher_stated_size(void) {
    static const char *const names[] = {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0, size; i < FS_LENGTH(names); i++) {
        const char *text = getenv(names[i]);
        if (text && fs_parse_number(text, &size) && size <= INT_MAX) return (int)size;
    }
    return 0;
}

int fs_job_expected_size(void) {
    if (fs_job.size) return fs_job.size;
    if (fs_component_query(&fs_boot_singleton.base, NULL) != FS_CANNOT_RUN) return 1;
    return fs_launcher_stated_size();
}

void fs_boot_finalize(void) {
    fs_on_abort(NULL);
    launcher->close();
    fs_nodes_forget();
    openings++;
}

bool fs_job_key_matches(const unsigned char key[FS_JOB_KEY_BYTES]) {
    int difference = 0;
    for (size_t i = 0; i < FS_JOB_KEY_BYTES; i++) difference |= key[i] ^ fs_job.key[i];
    return difference == 0;
}

// A program that no launcher started is a job of one rank, with a key store of its own.
#include "boot/component.h"
#include "core/error.h"

#include <stdlib.h>
#include <string.h>

typedef struct entry {
    struct entry *next;
    char *key;
    size_t bytes;
    char value[];
} entry;

static entry *entries;

// Running as one of N unrelated jobs would give wrong answers in silence.
static int query(FS_UNUSED const void *subject) {
    if (fs_text_matches(fs_setting_text(FS_SETTING_BOOT), "singleton")) return 0;
    const char *sign = fs_launcher_variable();
    if (sign) return fs_decline("a launcher started this process (%s is set)", sign);
    int size = fs_launcher_stated_size();
    if (size <= 1) return 0;
    return fs_decline("a launcher started %d processes%s", size,
                      getenv("SLURM_STEP_ID") ? "; give srun --mpi=pmix or --mpi=pmi2" : "");
}

static int open_job(fs_launch *out) {
    *out = (fs_launch){.size = 1};
    return MPI_SUCCESS;
}

static void close_job(void) {
    while (entries) {
        entry *first = entries;
        entries = first->next;
        free(first->key);
        free(first);
    }
}

static void abort_job(FS_UNUSED int exit_status) {}

static int put(const char *key, const void *value, size_t bytes) {
    entry *added = fs_allocate(sizeof *added + bytes);
    *added = (entry){.next = entries, .key = fs_duplicate(key), .bytes = bytes};
    if (bytes) memcpy(added->value, value, bytes);
    entries = added;
    return MPI_SUCCESS;
}

static int fence(void) { return MPI_SUCCESS; }

static int get(FS_UNUSED int rank, const char *key, void *value, size_t capacity, size_t *bytes) {
    const entry *found = entries;
    while (found && strcmp(found->key, key) != 0) found = found->next;
    if (!found) return fs_error(MPI_ERR_OTHER, "nothing was published as \"%s\"", key);
    memcpy(value, found->value, FS_MIN(found->bytes, capacity));
    *bytes = found->bytes;
    return MPI_SUCCESS;
}

const fs_boot_component fs_boot_singleton = {
    .base = {.name = "singleton", .summary = "a job of one rank, with no launcher", .query = query},
    .open = open_job,
    .close = close_job,
    .abort = abort_job,
    .put = put,
    .fence = fence,
    .get = get,
};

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
    static const char *const signs[] = {"PMI_FD", "PMI_PORT", "PMI_RANK", "PMIX_RANK"};
    static const char *const sizes[] = {"SLURM_STEP_NUM_TASKS", "OMPI_COMM_WORLD_SIZE"};
    if (fs_text_matches(fs_setting_text(FS_SETTING_BOOT), "singleton")) return 0;
    for (size_t i = 0; i < FS_LENGTH(signs); i++)
        if (getenv(signs[i]))
            return fs_decline("a launcher started this process (%s is set)", signs[i]);
    for (size_t i = 0, size; i < FS_LENGTH(sizes); i++) {
        const char *text = getenv(sizes[i]);
        if (text && fs_parse_number(text, &size) && size > 1)
            return fs_decline("a launcher started %zu processes (%s)", size, sizes[i]);
    }
    return 0;
}

static int open_job(fs_launch *out) {
    fs_host_block *block = fs_allocate(sizeof *block);
    *block = (fs_host_block){.hosts = 1, .ranks_each = 1};
    *out = (fs_launch){.size = 1, .layout = {block, 1}};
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

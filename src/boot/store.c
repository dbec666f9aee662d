#include "boot/store.h"

#include "core/error.h"

#include <stdio.h>
#include <stdlib.h>

enum { KEY_MAX = 56, MINIMUM_FAN_IN = 64 };

static const fs_boot_component *launcher;
// A launcher takes each key once, so keys carry these counts of repeated steps.
static unsigned openings, minimums;

void fs_boot_store_open(const fs_boot_component *opened) { launcher = opened; }

void fs_boot_store_close(void) {
    launcher->close();
    openings++;
}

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

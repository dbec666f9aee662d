#include "run.h"

#include "../common/epoch.h"
#include "../common/job.h"
#include "calls.h"

#include <stdlib.h>
#include <string.h>

// One rank's part in a pattern.
typedef struct {
    const pattern *pattern;
    peers target, origin; // whom it addresses, and who addresses it: one rank or none
    window window;
    epochs epochs;
    call_list calls;
    origin_buffers model_buffers; // the model's copies of an origin's memory
    void *model_window;           // and of its target's
} participant;

// Launchers fill one node after another, so the last rank is the farthest from the first.
static void assign_roles(participant *us) {
    if (us->pattern->all_are_origins) {
        us->target = (peers){1, (rank + 1) % ranks};
        us->origin = (peers){1, (rank + ranks - 1) % ranks};
    } else {
        us->target = (peers){rank == 0, ranks - 1};
        us->origin = (peers){rank == ranks - 1, 0};
    }
}

// ---- Epochs

static void run_epochs(void *state, int thread, int count) {
    (void)thread;
    participant *us = state;
    const pattern *p = us->pattern;
    // A request that fetches has been to the target, so a program would not flush after it.
    bool is_closed_by_requests = p->sync->completion == BY_REQUEST && fetches(p->operation);
    while (count--) {
        round_open(&us->epochs);
        if (us->target.count) calls_issue(&us->calls);
        if (!is_closed_by_requests) round_close(&us->epochs);
    }
}

// To be followed by epochs_finish.
static workload start_epochs(participant *us) {
    const pattern *p = us->pattern;
    us->epochs = epochs_start(&us->window, p->sync->mode, us->target, us->origin);
    if (p->sync->has_shared_lock) us->epochs.lock_type = MPI_LOCK_SHARED;
    return (workload){.run_rounds = epochs_involve_us(&us->epochs) ? run_epochs : NULL,
                      .state = us,
                      .operations = us->target.count,
                      .computes = p->target_computes && us->origin.count};
}

static double time_epochs(participant *us) {
    workload work = start_epochs(us);
    double seconds = measure(&work).median;
    epochs_finish(&us->epochs);
    window_settle(&us->window);
    return seconds;
}

// ---- The check

static void reset_memory(participant *us) {
    const pattern *p = us->pattern;
    if (us->target.count) {
        model_fill_window(p, us->target.first, us->model_window);
        model_fill_origin(p, rank, us->model_window, &us->calls.buffers);
        us->calls.epochs_done = 0;
    }
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, us->window.win);
    model_fill_window(p, rank, us->window.words);
    MPI_Win_unlock(rank, us->window.win);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void verify_buffer(const char *what, const void *found, const void *expected, size_t bytes) {
    if (!found || memcmp(found, expected, bytes) == 0) return;
    for (size_t i = 0; i < bytes / sizeof(word); i++)
        verify_word(what, i, ((const word *)found)[i], ((const word *)expected)[i]);
}

// The model's window must hold what the target's did before the epoch.
static void predict(participant *us, int origin) {
    model_fill_origin(us->pattern, origin, us->model_window, &us->model_buffers);
    model_run_epoch(us->pattern, &us->model_buffers, us->model_window);
}

static void verify_origin(participant *us) {
    const origin_buffers *found = &us->calls.buffers, *expected = &us->model_buffers;
    size_t bytes = us->pattern->origin.bytes;
    predict(us, rank); // reset_memory left the model's window ready
    verify_buffer("the origin buffer", found->sent, expected->sent, bytes);
    verify_buffer("the compare buffer", found->compared, expected->compared, bytes);
    verify_buffer("the fetched data", found->fetched, expected->fetched, bytes);
}

static void verify_window(participant *us) {
    model_fill_window(us->pattern, rank, us->model_window);
    if (us->origin.count) predict(us, us->origin.first);
    verify_buffer("the window", us->window.words, us->model_window, us->pattern->target.bytes);
}

// Runs one epoch on known contents, and compares every byte of every buffer with the model's.
static bool check_epoch(participant *us) {
    reset_memory(us);
    workload work = start_epochs(us);
    run_one_round(&work);
    epochs_finish(&us->epochs);
    window_settle(&us->window);
    if (us->target.count) verify_origin(us);
    verify_window(us);
    return data_was_right();
}

bool run_pattern(const pattern *p, double *seconds) {
    participant us = {.pattern = p,
                      .window = window_create(p->flavor, p->target.bytes / sizeof(word)),
                      .model_buffers = origin_buffers_create(p),
                      .model_window = allocate(p->target.bytes, 1)};
    assign_roles(&us);
    if (us.target.count) us.calls = calls_create(p, &us.window, us.target.first);

    // A library may take one path the first time and another once it has cached something.
    bool is_right = check_epoch(&us);
    if (is_right) {
        *seconds = time_epochs(&us);
        is_right = check_epoch(&us);
    }

    if (us.target.count) calls_free(&us.calls);
    free(us.model_window);
    origin_buffers_free(&us.model_buffers);
    window_free(&us.window);
    return is_right;
}

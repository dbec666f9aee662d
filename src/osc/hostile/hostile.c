// Putting an operation off, and its request.
#include "osc/hostile/queue.h"

#include "core/hash.h"
#include "osc/access/access.h"
#include "osc/window/window.h"

#include <stdlib.h>

enum { MOST_REFUSALS = 3 };

bool fs_osc_is_hostile;
static uint64_t seed;

void fs_hostile_init(void) {
    const char *text = fs_setting_text(FS_SETTING_HOSTILE);
    fs_osc_is_hostile = *text != '\0';
    seed = fs_hash_text(FS_HASH_START, text);
}

// Its operation is completed only as the program is told so, and not while the program waits for
// something else. That may wait for the target, but never for the target's program.
typedef struct {
    fs_request base;
    fs_win *win;
    fs_delayed_queue *queue; // goes when the window is freed, which completes everything
    uint64_t serial;
    unsigned refusals; // how many more tests find it unfinished
    bool is_complete;
    int status;
} late_request;

static late_request *late_of(fs_request *request) {
    return FS_CONTAINER(request, late_request, base);
}

static bool test_late(fs_request *request) { return late_of(request)->refusals-- == 0; }

static int report_late(fs_request *request, FS_UNUSED MPI_Status *status) {
    late_request *late = late_of(request);
    if (late->is_complete || late->win->is_freed) return late->status;
    late->status =
        fs_delayed_queue_issue(late->queue, late->serial, late->serial, FS_COMPLETE_LOCALLY);
    late->status =
        fs_first_failure(late->status, fs_peer_complete(late->queue->peer, FS_COMPLETE_LOCALLY));
    late->is_complete = true;
    return late->status;
}

static void destroy_late(fs_request *request) {
    fs_win_release(late_of(request)->win);
    free(late_of(request));
}

static fs_request *track(fs_delayed_queue *queue, uint64_t serial) {
    static const fs_request_kind kind = {
        .test = test_late, .report = report_late, .destroy = destroy_late};
    late_request *late = fs_allocate(sizeof *late);
    *late = (late_request){.win = queue->peer->win,
                           .queue = queue,
                           .serial = serial,
                           .refusals =
                               (unsigned)(fs_hostile_random(&queue->random) % (MOST_REFUSALS + 1))};
    fs_request_init(&late->base, &kind);
    late->win->references++;
    return &late->base;
}

int fs_hostile_delay(fs_osc_peer *peer, ptrdiff_t displacement, fs_osc_operation *operation,
                     fs_request **request) {
    if (operation->bytes == 0) {
        if (request) *request = fs_request_finished();
        return MPI_SUCCESS;
    }
    fs_delayed delayed = {*operation, displacement};
    FS_TRY(fs_osc_check_range(peer, displacement, &delayed.operation, &delayed.touched));
    FS_TRY(fs_hostile_start_timer());
    fs_delayed_queue *queue = fs_delayed_queue_of(peer, seed);
    fs_delayed_retain_types(&delayed);
    if (operation->verb == FS_OSC_COMPARE_SWAP) fs_delayed_copy_origin(&delayed);
    int status = fs_delayed_queue_add(queue, &delayed);
    if (status != MPI_SUCCESS)
        fs_delayed_release(&delayed);
    else if (request)
        *request = track(queue, delayed.serial);
    return status;
}

#include "comm/coll/schedule.h"

#include "comm/p2p/transfer.h"
#include "core/error.h"
#include "core/task.h"
#include "core/tsan.h"
#include "core/wait.h"

#include <limits.h>
#include <stdlib.h>

enum { FIRST_STEPS = 16, MOST_SPARE_STEPS = 256 };

typedef enum { SEND, RECEIVE, FENCE, COPY, REDUCE } step_kind;

typedef struct {
    step_kind kind;
    fs_schedule *schedule;
    fs_transfer transfer; // a local step uses only the buffer, as its output
    fs_buffer input;      // of a local step
} step;

typedef struct scratch {
    struct scratch *next;
    _Alignas(max_align_t) char bytes[];
} scratch;

struct fs_schedule {
    fs_request request; // `kind` is NULL in a blocking run
    uint64_t context;
    int tag;
    bool persistent;
    fs_reducer reducer;
    fs_comm *held;
    scratch *scratches;
    size_t missing_bytes; // of scratch that could not be had

    step *steps;
    size_t count, capacity;
    size_t next;        // the step to start next
    size_t in_flight;   // transfers
    const step *failed; // the first that did
    bool parked;        // a request that waits at a fence
    fs_task resumption; // submitted when that fence opens
};

// The last schedule to end, kept with its steps so that most collectives allocate neither.
static fs_schedule *spare;

// ---- Writing

fs_schedule *fs_schedule_create(uint64_t context, int tag) {
    fs_schedule *schedule = spare ? spare : FS_NEW(fs_schedule);
    spare = NULL;
    *schedule = (fs_schedule){
        .context = context, .tag = tag, .steps = schedule->steps, .capacity = schedule->capacity};
    return schedule;
}

fs_schedule *fs_schedule_next(fs_comm *comm) {
    return fs_schedule_create(comm->context + FS_LANE_COLLECTIVE, fs_comm_next_tag(comm));
}

fs_schedule *fs_schedule_next_nonblocking(fs_comm *comm) {
    return fs_schedule_create(comm->context + FS_LANE_NONBLOCKING,
                              (int)(comm->nonblocking_collectives++ & INT_MAX));
}

fs_schedule *fs_schedule_next_persistent(fs_comm *comm) {
    fs_schedule *schedule = fs_schedule_create(comm->context + FS_LANE_PERSISTENT,
                                               (int)(comm->persistent_collectives++ & INT_MAX));
    schedule->persistent = true;
    return schedule;
}

static step *append(fs_schedule *schedule, step_kind kind) {
    if (FS_UNLIKELY(schedule->count == schedule->capacity)) {
        schedule->capacity = FS_MAX(2 * schedule->capacity, FIRST_STEPS);
        schedule->steps = fs_reallocate(schedule->steps, schedule->capacity, sizeof(step));
    }
    step *added = &schedule->steps[schedule->count++];
    added->kind = kind;
    added->schedule = schedule;
    return added;
}

static void transfer_finished(fs_transfer *transfer) {
    const step *finished = FS_CONTAINER(transfer, step, transfer);
    fs_schedule *schedule = finished->schedule;
    if (finished->kind == RECEIVE && !schedule->failed &&
        (transfer->bytes > fs_buffer_bytes(&transfer->buffer) ||
         transfer->fate != FS_TRANSFER_SOUND))
        schedule->failed = finished;
    if (--schedule->in_flight > 0 || !schedule->parked) return;
    schedule->parked = false;
    fs_task_submit(&schedule->resumption);
}

static void append_transfer(fs_schedule *schedule, step_kind kind, int peer, fs_buffer buffer) {
    fs_transfer *transfer = &append(schedule, kind)->transfer;
    transfer->buffer = buffer;
    transfer->rank = 0;
    transfer->finished = transfer_finished;
    *fs_transfer_envelope(transfer) = (fs_envelope){schedule->context, peer, schedule->tag};
    fs_datatype_retain(buffer.type);
}

static void append_local(fs_schedule *schedule, step_kind kind, fs_buffer output, fs_buffer input) {
    step *added = append(schedule, kind);
    added->transfer.buffer = output;
    added->input = input;
    fs_datatype_retain(output.type);
    fs_datatype_retain(input.type);
}

void fs_schedule_send(fs_schedule *schedule, int peer, fs_buffer from) {
    append_transfer(schedule, SEND, peer, from);
}

void fs_schedule_receive(fs_schedule *schedule, int peer, fs_buffer into) {
    append_transfer(schedule, RECEIVE, peer, into);
}

void fs_schedule_fence(fs_schedule *schedule) { append(schedule, FENCE); }

void fs_schedule_copy(fs_schedule *schedule, fs_buffer into, fs_buffer from) {
    bool in_place = into.base == from.base && into.type == from.type && into.count >= from.count;
    if (!in_place && fs_buffer_bytes(&from)) append_local(schedule, COPY, into, from);
}

void fs_schedule_reduce(fs_schedule *schedule, fs_buffer inout, fs_buffer in) {
    append_local(schedule, REDUCE, inout, in);
}

fs_reducer *fs_schedule_reducer(fs_schedule *schedule) { return &schedule->reducer; }

fs_buffer fs_schedule_scratch(fs_schedule *schedule, size_t count, fs_datatype *type) {
    fs_buffer buffer = {0, count, type};
    if (fs_buffer_bytes(&buffer) == 0) return buffer;
    ptrdiff_t low = 0, high = PTRDIFF_MAX;
    scratch *room = NULL;
    if (fs_datatype_span(type, count, &low, &high)) {
        // A user's operation may store a whole C structure, with its padding and its alignment.
        high = FS_MAX(high, type->lb + (ptrdiff_t)count * type->extent);
        low = FS_MIN(low, type->lb) & -(ptrdiff_t) _Alignof(max_align_t);
        room = malloc(sizeof *room + (size_t)(high - low));
    }
    if (!room) {
        schedule->missing_bytes = fs_buffer_bytes(&buffer);
        return buffer;
    }
    room->next = schedule->scratches;
    schedule->scratches = room;
    buffer.base = (uintptr_t)room->bytes - (uintptr_t)low;
    return buffer;
}

void fs_schedule_hold(fs_schedule *schedule, fs_comm *comm) {
    schedule->held = fs_comm_retain(comm);
}

static void discard(fs_schedule *schedule) {
    free(schedule->steps);
    free(schedule);
}

static void destroy(fs_schedule *schedule) {
    for (size_t i = 0; i < schedule->count; i++) {
        const step *done = &schedule->steps[i];
        if (done->kind != FENCE) fs_datatype_release(done->transfer.buffer.type);
        if (done->kind == COPY || done->kind == REDUCE) fs_datatype_release(done->input.type);
    }
    for (scratch *room = schedule->scratches, *next; room; room = next) {
        next = room->next;
        free(room);
    }
    fs_reducer_release(&schedule->reducer);
    if (schedule->held) fs_comm_release(schedule->held);
    if (spare || schedule->capacity > MOST_SPARE_STEPS)
        discard(schedule);
    else
        spare = schedule;
}

void fs_schedules_finalize(void) {
    if (spare) discard(spare);
    spare = NULL;
}

// ---- Running

static void copy(step *copying) {
    size_t bytes = fs_buffer_bytes(&copying->input);
    size_t room = fs_buffer_bytes(&copying->transfer.buffer);
    copying->transfer.bytes = bytes;
    if (bytes > room && !copying->schedule->failed) copying->schedule->failed = copying;
    if (room) fs_buffer_copy(&copying->transfer.buffer, &copying->input, 0, FS_MIN(bytes, room));
}

// Returns whether the schedule has ended; if not, it waits for what is in flight. A step that
// fails does not stop it, since the other ranks depend on the rest.
static bool advance(fs_schedule *schedule) {
    for (; schedule->next < schedule->count; schedule->next++) {
        step *current = &schedule->steps[schedule->next];
        schedule->in_flight += current->kind == SEND || current->kind == RECEIVE;
        switch (current->kind) {
        case SEND: fs_transfer_send(&current->transfer, false); break;
        case RECEIVE: fs_transfer_receive(&current->transfer); break;
        case COPY: copy(current); break;
        case REDUCE:
            fs_reducer_apply(&schedule->reducer, current->input.base, &current->transfer.buffer);
            break;
        case FENCE:
            if (schedule->in_flight) return false;
        }
    }
    return schedule->in_flight == 0;
}

static int outcome(const fs_schedule *schedule) {
    if (FS_UNLIKELY(schedule->missing_bytes))
        return fs_error(MPI_ERR_NO_MEM, "no memory for the collective's %zu bytes of scratch space",
                        schedule->missing_bytes);
    if (FS_LIKELY(!schedule->failed)) return MPI_SUCCESS;
    const fs_transfer *transfer = &schedule->failed->transfer;
    size_t room = fs_buffer_bytes(&transfer->buffer);
    if (transfer->bytes > room)
        return fs_error(MPI_ERR_TRUNCATE, "the counts disagree: %zu bytes came for a buffer of %zu",
                        transfer->bytes, room);
    return fs_error(MPI_ERR_BUFFER, "cannot copy %zu bytes: one of the buffers is not all mapped",
                    transfer->bytes);
}

static void list_in_flight(void *object, fs_awaited_list *list) {
    fs_schedule *schedule = object;
    for (step *begun = schedule->steps; begun < schedule->steps + schedule->next; begun++)
        if (begun->kind == SEND || begun->kind == RECEIVE)
            fs_transfer_list_awaited(&begun->transfer, list);
}

int fs_schedule_run(fs_schedule *schedule) {
    while (!schedule->missing_bytes && !advance(schedule))
        FS_WAIT_FOR(list_in_flight, schedule, schedule->in_flight == 0);
    fs_tsan_tell(FS_TSAN_ACQUIRE);
    int status = outcome(schedule);
    destroy(schedule);
    return status;
}

// ---- As a request

// While it advances, a request is neither parked nor in the queue of tasks. So no other thread
// takes it up while a user's operation runs without the engine lock.
static void resume(fs_task *task) {
    fs_schedule *schedule = FS_CONTAINER(task, fs_schedule, resumption);
    if (advance(schedule))
        fs_request_complete(&schedule->request);
    else
        schedule->parked = true;
}

static fs_schedule *schedule_of(fs_request *request) {
    return FS_CONTAINER(request, fs_schedule, request);
}

static int start_request(fs_request *request) {
    fs_schedule *schedule = schedule_of(request);
    schedule->next = 0;
    schedule->failed = NULL;
    schedule->resumption.run = resume;
    resume(&schedule->resumption);
    return MPI_SUCCESS;
}

static int cancel_request(FS_UNUSED fs_request *request) {
    return fs_error(MPI_ERR_REQUEST, "a collective cannot be cancelled");
}

static int report_request(fs_request *request, FS_UNUSED MPI_Status *status) {
    return outcome(schedule_of(request));
}

static void destroy_request(fs_request *request) { destroy(schedule_of(request)); }

static void list_request(fs_request *request, fs_awaited_list *list) {
    list_in_flight(schedule_of(request), list);
}

int fs_schedule_request(fs_schedule *schedule, fs_request **out) {
    static const fs_request_kind kind = {.start = start_request,
                                         .cancel = cancel_request,
                                         .report = report_request,
                                         .destroy = destroy_request,
                                         .list_awaited = list_request};
    int status = outcome(schedule);
    if (status != MPI_SUCCESS) {
        destroy(schedule);
        return status;
    }
    *out = &schedule->request;
    if (schedule->persistent) {
        fs_request_init_persistent(*out, &kind);
        return MPI_SUCCESS;
    }
    fs_request_init(*out, &kind);
    return start_request(*out);
}

// Two-phase collective access. The file is cut into stripes of one buffer each, which are dealt to
// the aggregators in turn. In each round, every rank sends each aggregator a request that lists its
// blocks in that stripe. The aggregator serves the ranks one by one, so its memory does not grow
// with their number, and moves the stripe to or from the file in one piece.
#include "comm/coll/algorithms.h"
#include "io/chain.h"
#include "io/coverage.h"
#include "io/survey.h"

#include <errno.h>
#include <stdlib.h>

enum { FIRST_RUNS = 16 };

// A rank's part of one stripe. It travels as its label, its runs and, one way, its data.
typedef struct {
    struct {
        off_t origin; // of the runs' offsets
        size_t runs, bytes;
    } label;
    fs_run *runs;
    char *data;
    size_t position; // in its owner's access
    char *copy;      // `data`, unless that is the user's memory
} stripe_part;

typedef struct exchange exchange;
typedef void step(exchange *self); // starts something, and names the next step

struct exchange {
    fs_chain chain;
    fs_access *access;
    fs_comm *comm;
    fs_file_hints hints;
    int tag, reply_tag;
    step *next;          // NULL after the last
    fs_request *awaited; // by the next step, as is the access's batch

    fs_survey_answer mine, *answers;
    fs_range span;
    off_t round;                    // where its first stripe begins
    stripe_part *parts;             // this rank's, by aggregator
    fs_request *posting, *fetching; // those, and the data that is read for them

    // As an aggregator.
    int index;       // among them, or -1
    fs_range stripe; // as far as it is in the span
    char *buffer;
    uint64_t *written; // which of its bytes
    size_t stored;     // how far it has gone to the file
    int client;        // the rank being served
    stripe_part received;
};

static step begin_round, serve_next, await_posting;

// ---- Geometry

// The offset so many stripes into this round, or the end of the span.
static off_t boundary(const exchange *self, int stripes) {
    off_t distance = stripes * (off_t)self->hints.buffer_bytes;
    return self->round + FS_MIN(distance, self->span.high - self->round);
}

static fs_range stripe_of(const exchange *self, int index) {
    return fs_range_overlap((fs_range){boundary(self, index), boundary(self, index + 1)},
                            self->span);
}

// Aggregators are spread evenly over the ranks, and so over the nodes.
static int aggregator(const exchange *self, int index) {
    return (int)((int64_t)index * self->comm->size / self->hints.aggregators);
}

// ---- Messages

static fs_team team_for(const exchange *self, int tag) {
    return fs_team_of(fs_schedule_create(self->comm->context + FS_LANE_COLLECTIVE, tag),
                      self->comm->group);
}

static fs_request *launch(const fs_team *team) {
    fs_request *request;
    if (fs_schedule_request(team->schedule, &request) != MPI_SUCCESS)
        fs_fatal("%s", fs_error_cause()); // it has only a few bytes of scratch space for each rank
    return request;
}

static void await(exchange *self, const fs_team *team, step *next) {
    self->awaited = launch(team);
    self->next = next;
}

static fs_buffer label_of(stripe_part *part) {
    return fs_buffer_of_bytes(&part->label, sizeof part->label);
}

static fs_buffer runs_of(const stripe_part *part) {
    return fs_buffer_of_bytes(part->runs, part->label.runs * sizeof *part->runs);
}

static fs_buffer data_of(const stripe_part *part) {
    return fs_buffer_of_bytes(part->data, part->label.bytes);
}

static void discard(stripe_part *part) {
    free(part->runs);
    free(part->copy);
    *part = (stripe_part){0};
}

// ---- The end

static void finish(exchange *self) {
    self->next = NULL;
    self->access->moved = self->access->batch.failure ? 0 : self->mine.bytes;
    self->access->finished(self->access);
}

// An aggregator's failure is everyone's. This also holds each rank until its data is in the file.
static void share_failure(exchange *self) {
    fs_buffer failure = {(uintptr_t)&self->access->batch.failure, 1, FS_TYPE(MPI_INT)};
    fs_team team = team_for(self, self->tag);
    *fs_schedule_reducer(team.schedule) = fs_reducer_of(FS_OP_MAX, failure.type);
    fs_team_allreduce(&team, failure, failure);
    await(self, &team, finish);
}

// ---- A round, as an aggregator

// Writes only what some rank gave: filling the holes from the file could undo another's write.
static void store_stripe(exchange *self) {
    fs_batch *batch = &self->access->batch;
    size_t end = fs_range_length(self->stripe), from;
    fs_batch_clear(batch);
    while (!batch->failure &&
           (from = fs_coverage_find(self->written, self->stored, end, true)) < end) {
        size_t to = fs_coverage_find(self->written, from, end, false);
        if (!fs_batch_add(batch, self->stripe.low + (off_t)from, self->buffer + from, to - from))
            break;
        self->stored = to;
    }
    if (batch->bytes > 0)
        fs_batch_launch(batch, self->access->blocking);
    else
        self->next = await_posting;
}

static void apply(exchange *self, const stripe_part *part) {
    ptrdiff_t origin = part->label.origin - self->stripe.low;
    uintptr_t base = (uintptr_t)self->buffer + (uintptr_t)origin;
    if (self->access->writes) {
        fs_runs_scatter(base, part->runs, part->label.runs, part->data);
        fs_coverage_mark(self->written, origin, part->runs, part->label.runs);
    } else {
        fs_runs_gather(part->data, base, part->runs, part->label.runs);
    }
}

static void apply_received(exchange *self) {
    apply(self, &self->received);
    self->next = serve_next;
    if (self->access->writes) return;
    fs_team team = team_for(self, self->reply_tag);
    fs_team_send(&team, self->client, data_of(&self->received));
    await(self, &team, serve_next);
}

static void receive_contents(exchange *self) {
    stripe_part *part = &self->received;
    self->next = serve_next;
    if (part->label.bytes == 0) return;
    part->runs = fs_allocate(part->label.runs * sizeof *part->runs);
    part->data = part->copy = fs_allocate(part->label.bytes);
    fs_team team = team_for(self, self->tag);
    fs_team_receive(&team, self->client, runs_of(part));
    if (self->access->writes) fs_team_receive(&team, self->client, data_of(part));
    await(self, &team, apply_received);
}

static void serve_next(exchange *self) {
    discard(&self->received);
    while (fs_range_length(self->stripe) > 0 && ++self->client < self->comm->size) {
        if (!fs_ranges_meet(self->answers[self->client].span, self->stripe)) continue;
        if (self->client == self->comm->rank) {
            apply(self, &self->parts[self->index]);
            continue;
        }
        fs_team team = team_for(self, self->tag);
        fs_team_receive(&team, self->client, label_of(&self->received));
        await(self, &team, receive_contents);
        return;
    }
    self->stored = 0;
    self->next = self->access->writes ? store_stripe : await_posting;
}

// The spans end where the file did, so bytes are missing only after a failure or a truncation.
static void serve_loaded(exchange *self) {
    size_t missing = fs_batch_clear(&self->access->batch);
    memset(self->buffer + fs_range_length(self->stripe) - missing, 0, missing);
    self->next = serve_next;
}

static void open_stripe(exchange *self) {
    fs_access *access = self->access;
    self->stripe = self->index < 0 ? (fs_range){0} : stripe_of(self, self->index);
    self->client = -1;
    self->next = serve_next;
    size_t bytes = fs_range_length(self->stripe);
    if (bytes == 0) return;
    if (access->writes) {
        memset(self->written, 0, fs_coverage_words(bytes) * sizeof *self->written);
        return;
    }
    fs_batch_add(&access->batch, self->stripe.low, self->buffer, bytes);
    fs_batch_launch(&access->batch, access->blocking);
    self->next = serve_loaded;
}

// ---- A round, as a client

static void list_runs(const fs_access *access, stripe_part *part) {
    size_t capacity = 0;
    for (size_t done = 0, bytes; done < part->label.bytes; done += bytes) {
        capacity = 2 * capacity + FIRST_RUNS;
        part->runs = fs_reallocate(part->runs, capacity, sizeof *part->runs);
        bytes = part->label.bytes - done;
        part->label.runs +=
            fs_datatype_runs(access->file->view.tile, access->position + part->position + done,
                             &bytes, part->runs + part->label.runs, capacity - part->label.runs);
    }
}

static void wrap(const exchange *self, fs_range stripe, stripe_part *part) {
    const fs_access *access = self->access;
    const fs_view *view = &access->file->view;
    part->position = fs_view_bytes_before(view, access->position, self->mine.bytes, stripe.low);
    part->label.origin = view->displacement;
    part->label.bytes = fs_view_bytes_before(view, access->position + part->position,
                                             self->mine.bytes - part->position, stripe.high);
    list_runs(access, part);
    if (fs_buffer_is_contiguous(&access->data)) {
        part->data = fs_buffer_start(&access->data) + part->position;
        return;
    }
    part->data = part->copy = fs_allocate(part->label.bytes);
    if (access->writes)
        fs_buffer_pack(&access->data, part->position, part->label.bytes, part->data);
}

static void begin_round(exchange *self) {
    fs_team team = team_for(self, self->tag), replies = team_for(self, self->reply_tag);
    for (int index = 0; index < self->hints.aggregators; index++) {
        stripe_part *part = &self->parts[index];
        fs_range stripe = stripe_of(self, index);
        if (!fs_ranges_meet(self->mine.span, stripe)) continue;
        wrap(self, stripe, part);
        if (index == self->index) continue;
        int rank = aggregator(self, index);
        fs_team_send(&team, rank, label_of(part));
        if (part->label.bytes == 0) continue;
        fs_team_send(&team, rank, runs_of(part));
        if (self->access->writes)
            fs_team_send(&team, rank, data_of(part));
        else
            fs_team_receive(&replies, rank, data_of(part));
    }
    self->posting = launch(&team);
    self->fetching = launch(&replies);
    open_stripe(self);
}

static void end_round(exchange *self) {
    const fs_access *access = self->access;
    for (stripe_part *part = self->parts; part < self->parts + self->hints.aggregators; part++) {
        if (part->copy && !access->writes)
            fs_buffer_unpack(&access->data, part->position, part->label.bytes, part->copy);
        discard(part);
    }
    self->round = boundary(self, self->hints.aggregators);
    self->next = self->round < self->span.high ? begin_round : share_failure;
}

static void await_fetching(exchange *self) {
    self->awaited = self->fetching;
    self->next = end_round;
}

static void await_posting(exchange *self) {
    self->awaited = self->posting;
    self->next = await_fetching;
}

// ---- The beginning

static void plan(exchange *self) {
    if (!fs_survey_favours_aggregation(self->answers, self->comm->size, &self->span)) {
        self->next = NULL;
        fs_access_directly(self->access);
        return;
    }
    for (int index = 0; index < self->hints.aggregators; index++)
        if (aggregator(self, index) == self->comm->rank) self->index = index;
    if (self->index >= 0) {
        size_t bytes = FS_MIN(self->hints.buffer_bytes, fs_range_length(self->span));
        self->buffer = fs_allocate(bytes);
        self->written = fs_allocate(fs_coverage_words(bytes) * sizeof *self->written);
    }
    self->parts = fs_allocate_zeroed((size_t)self->hints.aggregators, sizeof *self->parts);
    self->access->batch.capacity = FS_BATCH_PIECES;
    self->round = self->span.low - self->span.low % (off_t)self->hints.buffer_bytes;
    self->next = begin_round;
}

static void survey(exchange *self) {
    self->answers = fs_allocate((size_t)self->comm->size * sizeof *self->answers);
    self->answers[self->comm->rank] = self->mine = fs_survey_answer_for(self->access);
    fs_team team = team_for(self, self->tag);
    fs_team_allgather(&team, &(fs_blocks){fs_buffer_of_bytes(self->answers, sizeof self->mine)});
    await(self, &team, plan);
}

// ---- Taking the steps

static bool is_ready(fs_chain *chain) {
    const exchange *self = FS_CONTAINER(chain, exchange, chain);
    return self->access->batch.in_flight == 0 &&
           !(self->awaited && fs_request_is_active(self->awaited));
}

// After the last step, the access may be gone.
static bool take_step(fs_chain *chain) {
    exchange *self = FS_CONTAINER(chain, exchange, chain);
    if (self->awaited) {
        if (fs_request_report(self->awaited, NULL) != MPI_SUCCESS)
            self->access->batch.failure = EFAULT; // some buffer is not all mapped
        fs_request_free(self->awaited);
        self->awaited = NULL;
    }
    self->next(self);
    if (self->next) return true;
    free(self->answers);
    free(self->parts);
    free(self->buffer);
    free(self->written);
    free(self);
    return false;
}

// Its tags are taken now, so that exchanges that overlap in time keep their messages apart.
void fs_access_collectively(fs_access *access) {
    fs_comm *comm = access->file->comm;
    exchange *self = FS_NEW(exchange);
    *self = (exchange){{is_ready, take_step}, access, comm, access->file->hints, .index = -1};
    self->tag = fs_comm_next_tag(comm);
    self->reply_tag = fs_comm_next_tag(comm);
    survey(self);
    (access->blocking ? fs_chain_run : fs_chain_start)(&self->chain);
}

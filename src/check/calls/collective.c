#include "check/calls/collective.h"

#include "boot/boot.h"
#include "check/memory/history.h"
#include "check/order/meeting.h"
#include "check/order/thread.h"
#include "comm/coll.h"
#include "core/checksum.h"
#include "core/wait.h"
#include "osc/monitor/watch.h"

#include <mpi-ext.h>
#include <stdlib.h>

typedef enum { BLOCKING, NONBLOCKING, PERSISTENT } call_form;

// One rank's part in a collective.
typedef struct {
    int hub;
    fs_arrival arrival;
    const fs_site *site;
    fs_member_range *needed;
    size_t range_count;
    fs_question question;
} part;

// ---- Whom a rank needs

// The members of an intercommunicator are numbered through both groups, the hub's first.
static bool has_hub(const fs_comm *comm) {
    return !comm->remote_group ||
           fs_group_world_rank(comm->group, 0) < fs_group_world_rank(comm->remote_group, 0);
}

static void need_members(part *own, int low, int high) {
    fs_member_range *last = own->range_count ? &own->needed[own->range_count - 1] : NULL;
    if (last && last->high == low) {
        last->high = high;
        return;
    }
    own->needed = fs_reallocate(own->needed, own->range_count + 1, sizeof *own->needed);
    own->needed[own->range_count++] = (fs_member_range){low, high};
}

static void need_peers(part *own, const fs_comm *comm, int low, int high) {
    int first = comm->remote_group && has_hub(comm) ? comm->size : 0;
    need_members(own, first + low, first + high);
}

static size_t bytes_of(fs_buffer buffer) { return buffer.type ? fs_buffer_bytes(&buffer) : 0; }

// A side that this rank has no use for is all zero.
static fs_buffer block_of(const fs_blocks *side, int index) {
    return side->list || side->first.type ? fs_block(side, index) : (fs_buffer){0};
}

static bool is_among_neighbours(const fs_collective *call) {
    return call->kind == FS_NEIGHBOUR_ALLGATHER || call->kind == FS_NEIGHBOUR_ALLTOALL;
}

// How many blocks it receives, if that is one from each of its sources; otherwise 0.
static int count_sources(const fs_collective *call) {
    if (is_among_neighbours(call)) return call->comm->topology->sources.count;
    bool from_each =
        call->kind == FS_GATHER || call->kind == FS_ALLGATHER || call->kind == FS_ALLTOALL;
    return from_each ? call->comm->peers->size : 0;
}

static int source_of(const fs_collective *call, int block) {
    return is_among_neighbours(call) ? call->comm->topology->sources.ranks[block] : block;
}

static bool is_from_root(const fs_collective *call) {
    return call->kind == FS_BCAST || call->kind == FS_SCATTER;
}

static bool is_sending_root(const fs_collective *call) {
    return is_from_root(call) &&
           call->root == (call->comm->remote_group ? MPI_ROOT : call->comm->rank);
}

static void find_needs(part *own, const fs_collective *call) {
    const fs_comm *comm = call->comm;
    for (int block = 0; block < count_sources(call); block++) {
        int source = source_of(call, block);
        if (source != MPI_PROC_NULL && bytes_of(block_of(&call->input, block)) > 0)
            need_peers(own, comm, source, source + 1);
    }
    if (count_sources(call) > 0 || is_sending_root(call) ||
        (call->kind != FS_BARRIER && bytes_of(call->input.first) == 0))
        return;
    if (is_from_root(call))
        need_peers(own, comm, call->root, call->root + 1);
    else if (call->kind == FS_SCAN || call->kind == FS_EXSCAN)
        need_peers(own, comm, 0, comm->rank);
    else
        need_peers(own, comm, 0, comm->peers->size);
}

// ---- Its buffers

static void use_block(const fs_blocks *side, int index, bool stores) {
    fs_buffer block = block_of(side, index);
    fs_thread_use_buffer(fs_osc_watched_call(), &block, bytes_of(block), stores);
}

static void use_output(const fs_collective *call) {
    int blocks = 1;
    if (call->kind == FS_SCATTER || call->kind == FS_ALLTOALL) blocks = call->comm->peers->size;
    if (call->kind == FS_REDUCE_SCATTER) blocks = call->comm->size;
    if (call->kind == FS_NEIGHBOUR_ALLTOALL) blocks = call->comm->topology->destinations.count;
    for (int block = 0; block < blocks; block++) use_block(&call->output, block, false);
    if (call->kind == FS_BCAST && is_sending_root(call)) use_block(&call->input, 0, false);
}

static bool is_in_place(const fs_collective *call, int block) {
    return call->kind != FS_ALLTOALL &&
           block_of(&call->input, block).base == call->output.first.base;
}

static void use_input(const fs_collective *call) {
    if (count_sources(call) == 0 && !is_sending_root(call)) use_block(&call->input, 0, true);
    for (int block = 0; block < count_sources(call); block++)
        if (source_of(call, block) != MPI_PROC_NULL && !is_in_place(call, block))
            use_block(&call->input, block, true);
}

// ---- Meeting

// The library matches each form among its own kind, and so does this.
static part part_in(fs_comm *comm, call_form form, const fs_site *site, fs_meeting_terms terms) {
    static _Thread_local uint64_t last_blocking;
    unsigned *begun = comm->checked_collectives;
    int remote = comm->remote_group ? comm->remote_group->size : 0;
    terms.position = begun[BLOCKING] + begun[NONBLOCKING] + begun[PERSISTENT];
    uint64_t name[] = {comm->context, form, begun[form]++};
    fs_arrival arrival = {.meeting = XXH3_64bits(name, sizeof name),
                          .context = comm->context,
                          .previous_meeting = form == BLOCKING ? last_blocking : 0,
                          .members = comm->size + remote,
                          .index = comm->rank + (has_hub(comm) ? 0 : remote),
                          .terms = terms};
    if (form == BLOCKING) last_blocking = arrival.meeting;
    int hub = fs_group_world_rank(has_hub(comm) ? comm->group : comm->remote_group, 0);
    return (part){hub, arrival, site};
}

static part part_in_call(const fs_collective *call, call_form form) {
    fs_meeting_terms terms = {(int)call->kind, call->comm->remote_group ? 0 : call->root};
    part own = part_in(call->comm, form, fs_site_of_call(fs_osc_watched_call()), terms);
    find_needs(&own, call);
    return own;
}

static void arrive(part *own) {
    fs_meeting_arrive(own->hub, &own->arrival, own->site, own->needed, own->range_count,
                      &own->question);
}

// A request may be reported more than once, and to different threads.
static void leave(part *own) {
    if (own->range_count == 0) return;
    fs_question_await(&own->question);
    fs_thread_acquire(&own->question.answer);
}

static void end_round(part *own) {
    fs_question_withdraw(&own->question);
    fs_clock_clear(&own->question.answer);
}

static void end_part(part *own) {
    end_round(own);
    free(own->needed);
}

// For a blocking call in which every rank needs what this one does.
static void settle_if_whole(const part *own) {
    if (own->range_count == 1 && own->needed->high - own->needed->low == fs_job.size &&
        fs_threads_are_one())
        fs_history_settle(&own->question.answer);
}

void fs_check_barrier(fs_comm *comm, const fs_site *site, int assertions) {
    part own = part_in(comm, BLOCKING, site, (fs_meeting_terms){FS_BARRIER, 0, assertions});
    need_members(&own, 0, own.arrival.members);
    arrive(&own);
    leave(&own);
    settle_if_whole(&own);
    end_part(&own);
}

// A rank that needs nobody, such as the root of a broadcast, could run ever further ahead of the
// others, who wait for the hub. So now and then it lets them catch up, but learns nothing from
// that.
static bool must_pace(const part *own) {
    enum { MOST_AHEAD = 1024 };
    static unsigned unpaced;
    unpaced = own->range_count > 0 ? 0 : unpaced + 1;
    return unpaced % MOST_AHEAD == MOST_AHEAD - 1;
}

static void let_others_catch_up(const part *own) {
    enum { PATIENCE_NS = 1000000000 };
    uint64_t deadline_ns = fs_now_ns() + PATIENCE_NS;
    fs_notes_wake(own->hub);
    FS_POLL_UNTIL(own->question.is_answered || fs_now_ns() >= deadline_ns);
}

int fs_checked_collective_run(const fs_collective *call) {
    part own = part_in_call(call, BLOCKING);
    bool paces = must_pace(&own);
    if (paces) need_members(&own, 0, own.arrival.members);
    use_output(call);
    arrive(&own);
    int status = fs_collective_run(call);
    if (status == MPI_SUCCESS) {
        paces ? let_others_catch_up(&own) : leave(&own);
        use_input(call);
        if (!paces && (call->kind == FS_BARRIER || call->kind == FS_ALLREDUCE))
            settle_if_whole(&own);
    }
    end_part(&own);
    return status;
}

// Each start of a persistent one is a meeting of its own, and may come in any order.
static void observe(void *state, int event) {
    part *own = state;
    if (event == MPIX_REQUEST_STARTING) {
        end_round(own);
        own->arrival.meeting++;
        arrive(own);
    } else if (event == MPIX_REQUEST_COMPLETED) {
        leave(own);
    } else {
        end_part(own);
        free(own);
    }
}

int fs_checked_collective_request(const fs_collective *call, bool persistent, fs_request **out) {
    part *own = FS_NEW(part);
    *own = part_in_call(call, persistent ? PERSISTENT : NONBLOCKING);
    if (!persistent) {
        use_output(call);
        arrive(own);
    }
    int status = fs_collective_request(call, persistent, out);
    if (status == MPI_SUCCESS)
        fs_request_add_observer(*out, (fs_request_observer){observe, own});
    else
        observe(own, MPIX_REQUEST_DESTROYED);
    return status;
}

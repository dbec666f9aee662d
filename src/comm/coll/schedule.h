// Schedules: one rank's part in a collective, written down as steps and then run, blocking or not,
// once or many times. Steps start in order. Local ones finish at once; sends and receives stay in
// flight until the next fence, and there is one at the end.
#ifndef FS_COMM_COLL_SCHEDULE_H
#define FS_COMM_COLL_SCHEDULE_H

#include "comm/coll/reducer.h"
#include "comm/comm.h"
#include "comm/request.h"

typedef struct fs_schedule fs_schedule;

// All of a schedule's messages share a context and a tag, so each pair of ranks must list those
// between them in the same order.
fs_schedule *fs_schedule_create(uint64_t context, int tag);
// For the communicator's next collective.
fs_schedule *fs_schedule_next(fs_comm *comm);
fs_schedule *fs_schedule_next_nonblocking(fs_comm *comm);
fs_schedule *fs_schedule_next_persistent(fs_comm *comm);

// The schedule retains the buffers' types. A peer is a world rank, or MPI_PROC_NULL.
void fs_schedule_send(fs_schedule *schedule, int peer, fs_buffer from);
void fs_schedule_receive(fs_schedule *schedule, int peer, fs_buffer into);
void fs_schedule_fence(fs_schedule *schedule);
void fs_schedule_copy(fs_schedule *schedule, fs_buffer into, fs_buffer from);
// inout = in op inout, with the schedule's one reducer.
void fs_schedule_reduce(fs_schedule *schedule, fs_buffer inout, fs_buffer in);
// Whoever sets the reducer retains it, and the schedule releases it.
fs_reducer *fs_schedule_reducer(fs_schedule *schedule);

// Room for `count` elements that lasts as long as the schedule. If there is none, the schedule
// fails when it is run, before it takes any step.
fs_buffer fs_schedule_scratch(fs_schedule *schedule, size_t count, fs_datatype *type);
// Keeps a communicator alive as long as the schedule.
void fs_schedule_hold(fs_schedule *schedule, fs_comm *comm);

// Both take over the schedule. The request is started, unless the schedule is a persistent one.
int fs_schedule_run(fs_schedule *schedule);
int fs_schedule_request(fs_schedule *schedule, fs_request **out);

void fs_schedules_finalize(void);

#endif

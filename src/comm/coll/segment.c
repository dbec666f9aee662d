// Each member has two slots, which only it writes. A few ranks that are the whole communicator all
// read one another's, alternating between the two. Any others form a tree, and use one slot on the
// way up and one on the way down. Either way, a slot is rewritten only after its readers have
// posted something later, which shows that they are done with it.
#include "comm/coll/segment.h"

#include "boot/boot.h"
#include "comm/coll/algorithms.h"
#include "core/error.h"
#include "core/heap.h"
#include "core/memcheck.h"
#include "core/node.h"
#include "core/tsan.h"
#include "core/wait.h"

#include <stdlib.h>

enum { USES_BEFORE_SETUP = 16, FAN_IN = 8, UP = 0, DOWN = 1 };

// ---- Setting up

// Returns whether this rank has what it needs.
static bool share_shared_area(fs_comm *comm, const fs_group *local, fs_coll_segment *segment) {
    if (segment->rank == 0 && segment->size > 1) fs_coll_segment_allocate(segment);
    fs_team team = fs_team_of(fs_schedule_next(comm), local);
    fs_team_bcast(&team, fs_buffer_of_bytes(&segment->ref, sizeof segment->ref), 0);
    void *memory;
    if (fs_schedule_run(team.schedule) == MPI_SUCCESS && segment->rank != 0 && segment->ref.arena &&
        fs_heap_map(&segment->ref, &memory) == MPI_SUCCESS)
        segment->shared = memory;
    return segment->shared || segment->size == 1;
}

static int reduce_among(fs_comm *comm, const fs_group *group, fs_buffer data, fs_kernel *kernel,
                        int tag) {
    fs_team team = fs_team_of(fs_schedule_create(comm->context + FS_LANE_COLLECTIVE, tag), group);
    *fs_schedule_reducer(team.schedule) = (fs_reducer){.kernel = kernel, .commutative = true};
    if (data.count)
        fs_team_allreduce(&team, data, data);
    else
        fs_team_barrier(&team);
    return fs_schedule_run(team.schedule);
}

// If any rank is short of shared memory, the communicator stays with messages.
static FS_NOINLINE void set_up(fs_comm *comm) {
    const fs_group *local = fs_comm_on_node(comm)->group;
    fs_coll_segment *segment =
        fs_allocate_zeroed(1, sizeof *segment + (size_t)local->size * sizeof(int));
    segment->members = fs_comm_on_node(comm);
    segment->rank = local->rank;
    segment->size = local->size;
    segment->flat = local->size == comm->size && local->size <= FAN_IN;
    for (int rank = 0; rank < local->size; rank++)
        segment->node_indices[rank] = fs_job_node_index_of(fs_group_world_rank(local, rank));
    if (local->rank == 0 && local->size < comm->size)
        segment->leaders = fs_group_node_leaders(comm->group);

    int usable = share_shared_area(comm, local, segment);
    fs_datatype *type = FS_TYPE(MPI_INT);
    int status = reduce_among(comm, comm->group, (fs_buffer){(uintptr_t)&usable, 1, type},
                              fs_kernel_for(FS_OP_MIN, type->index), fs_comm_next_tag(comm));
    if (status == MPI_SUCCESS && usable)
        comm->segment = segment;
    else
        fs_coll_segment_leave(segment);
}

bool fs_coll_segment_serves(fs_comm *comm) {
    if (comm->segment_candidates < USES_BEFORE_SETUP && !comm->remote_group && comm->size > 1 &&
        ++comm->segment_candidates == USES_BEFORE_SETUP)
        set_up(comm);
    return comm->segment != NULL;
}

// ---- Reducing

typedef struct {
    fs_kernel *kernel;
    fs_buffer packed; // the running result, as elements of the basic type without their padding
    size_t bytes;
} total;

static void post(fs_coll_segment *segment, unsigned which, const total *sum) {
    fs_coll_slot *own = &segment->shared->slots[segment->rank][which];
    if (sum->bytes) memcpy(own->data, (void *)sum->packed.base, sum->bytes);
    fs_tsan_tell(FS_TSAN_RELEASE);
    // Pairs with the acquire in is_posted.
    atomic_store_explicit(&own->round, segment->round, memory_order_release);
}

typedef struct {
    const fs_coll_segment *segment;
    int rank;
    unsigned which;
} slot_name;

static bool is_posted(const fs_coll_segment *segment, int rank, unsigned which) {
    return atomic_load_explicit(&segment->shared->slots[rank][which].round, memory_order_acquire) ==
           segment->round;
}

// In a flat segment, the slots of the later ranks will be needed too.
static void list_unposted(void *object, fs_awaited_list *list) {
    const slot_name *slot = object;
    const fs_coll_segment *segment = slot->segment;
    for (int rank = slot->rank; rank < (segment->flat ? segment->size : slot->rank + 1); rank++)
        if (!is_posted(segment, rank, slot->which))
            fs_awaited_add(list, (fs_awaited){FS_AWAIT_COLLECTIVE,
                                              fs_group_world_rank(segment->members->group, rank),
                                              .context = segment->members->context});
}

static const char *await(const fs_coll_segment *segment, int rank, unsigned which) {
    slot_name slot = {segment, rank, which};
    FS_WAIT_FOR(list_unposted, &slot, is_posted(segment, rank, which));
    fs_tsan_tell(FS_TSAN_ACQUIRE);
    return segment->shared->slots[rank][which].data;
}

static void ring(const fs_coll_segment *segment, int first, int end) {
    for (int rank = first; rank < end; rank++)
        if (rank != segment->rank) fs_node_ring(segment->node_indices[rank]);
}

static void take(const total *sum, const char *data) {
    if (sum->bytes) memcpy((void *)sum->packed.base, data, sum->bytes);
}

static void add(const total *sum, const char *data) {
    if (sum->bytes) sum->kernel((void *)sum->packed.base, data, sum->packed.count);
}

// All add up in the same order, and so get the same bits.
static void reduce_flat(fs_coll_segment *segment, const total *sum) {
    unsigned which = segment->round % 2;
    post(segment, which, sum);
    ring(segment, 0, segment->size);
    take(sum, await(segment, 0, which));
    for (int rank = 1; rank < segment->size; rank++) add(sum, await(segment, rank, which));
}

static int reduce_between_nodes(fs_comm *comm, const total *sum, int tag) {
    // A schedule wants pairs with their padding, which at most doubles them.
    _Alignas(max_align_t) char room[2 * FS_COLL_SEGMENT_BYTES];
    fs_buffer data = {(uintptr_t)room, sum->packed.count, sum->packed.type};
    if (sum->bytes) fs_buffer_unpack(&data, 0, sum->bytes, (void *)sum->packed.base);
    int status = reduce_among(comm, comm->segment->leaders, data, sum->kernel, tag);
    if (sum->bytes) fs_buffer_pack(&data, 0, sum->bytes, (void *)sum->packed.base);
    return status;
}

static int reduce_by_tree(fs_comm *comm, const total *sum) {
    fs_coll_segment *segment = comm->segment;
    int first = segment->rank * FAN_IN + 1, end = FS_MIN(first + FAN_IN, segment->size);
    int tag = fs_comm_next_tag(comm), status = MPI_SUCCESS;
    for (int child = first; child < end; child++) add(sum, await(segment, child, UP));
    if (segment->rank != 0) {
        int parent = (segment->rank - 1) / FAN_IN;
        post(segment, UP, sum);
        ring(segment, parent, parent + 1);
        take(sum, await(segment, parent, DOWN));
    } else if (segment->leaders) {
        status = reduce_between_nodes(comm, sum, tag);
    }
    if (first < end) post(segment, DOWN, sum);
    ring(segment, first, end);
    return status;
}

static inline int reduce(fs_comm *comm, const total *sum) {
    comm->segment->round++;
    if (!comm->segment->flat) return reduce_by_tree(comm, sum);
    reduce_flat(comm->segment, sum);
    return MPI_SUCCESS;
}

int fs_coll_segment_barrier(fs_comm *comm) {
    return reduce(comm, &(total){.packed = fs_buffer_of_bytes(NULL, 0)});
}

int fs_coll_segment_allreduce(fs_comm *comm, const fs_buffer *mine, const fs_buffer *result,
                              fs_kernel *kernel) {
    size_t bytes = fs_buffer_bytes(mine);
    if (bytes == 0) return fs_coll_segment_barrier(comm);
    _Alignas(max_align_t) char packed[FS_COLL_SEGMENT_BYTES];
    fs_datatype *basic = mine->type->basic;
    fs_buffer_pack(mine, 0, bytes, packed);
    FS_TRY(reduce(comm, &(total){kernel, {(uintptr_t)packed, bytes / basic->size, basic}, bytes}));
    fs_buffer_unpack(result, 0, bytes, packed);
    return MPI_SUCCESS;
}

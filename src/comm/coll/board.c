// Each member has two slots, which only it writes. A few ranks that are the whole communicator all
// read one another's, alternating between the two. Any others form a tree, and use one slot on the
// way up and one on the way down. Either way, a slot is rewritten only after its readers have
// posted something later, which shows that they are done with it.
#include "comm/coll/board.h"

#include "affinity/affinity.h"
#include "boot/boot.h"
#include "comm/coll/algorithms.h"
#include "core/error.h"
#include "core/heap.h"
#include "core/memcheck.h"
#include "core/node.h"
#include "core/progress.h"

#include <stdlib.h>

enum { USES_BEFORE_SETUP = 16, FAN_IN = 8, UP = 0, DOWN = 1 };

typedef struct {
    _Alignas(FS_CACHE_LINE) _Atomic uint64_t round; // whose data this is
    char data[FS_BOARD_BYTES];
} slot;

typedef struct {
    atomic_int present; // members that have not left
    slot slots[][2];
} surface;

struct fs_board {
    surface *shared; // NULL if this rank is alone on its node
    fs_heap_ref ref;
    int rank, size;    // among the members on this node; rank 0 owns the memory
    fs_group *leaders; // in rank 0 of a communicator that spans nodes
    bool flat;
    uint64_t round;
    SLIST_ENTRY(fs_board) link; // in `retired`
    int node_indices[];
};

// Boards that this rank owns and has left, and others may still be reading.
static SLIST_HEAD(board_list, fs_board) retired;

// ---- Setting up and leaving

static void reap(bool regardless) {
    struct board_list remaining = SLIST_HEAD_INITIALIZER(remaining);
    for (fs_board *board = SLIST_FIRST(&retired), *next; board; board = next) {
        next = SLIST_NEXT(board, link);
        // Pairs with the release in fs_board_leave: their reads come before the memory's reuse.
        if (regardless || !atomic_load_explicit(&board->shared->present, memory_order_acquire)) {
            fs_heap_release(board->shared);
            free(board);
        } else {
            SLIST_INSERT_HEAD(&remaining, board, link);
        }
    }
    retired = remaining;
}

void fs_boards_finalize(void) { reap(true); }

static size_t surface_bytes(const fs_board *board) {
    return sizeof(surface) + (size_t)board->size * sizeof(slot[2]);
}

void fs_board_leave(fs_board *board) {
    if (board->shared) fs_memcheck_define(board->shared, surface_bytes(board)); // for its next use
    if (board->leaders) fs_group_release(board->leaders);
    if (board->shared) atomic_fetch_sub_explicit(&board->shared->present, 1, memory_order_release);
    if (board->shared && board->rank == 0) {
        SLIST_INSERT_HEAD(&retired, board, link);
        return;
    }
    if (board->shared) fs_heap_unmap(&board->ref);
    free(board);
}

static void allocate_surface(fs_board *board) {
    reap(false);
    size_t bytes = surface_bytes(board);
    void *memory;
    if (fs_affinity_allocate(bytes, FS_CACHE_LINE, FS_PLACE_DEFAULT, &memory) != MPI_SUCCESS)
        return;
    board->shared = memset(memory, 0, bytes);
    atomic_init(&board->shared->present, board->size);
    board->ref = fs_heap_ref_of(memory);
}

// Returns whether this rank has what it needs.
static bool share_surface(fs_comm *comm, const fs_group *local, fs_board *board) {
    if (board->rank == 0 && board->size > 1) allocate_surface(board);
    fs_team team = fs_team_of(fs_schedule_next(comm), local);
    fs_team_bcast(&team, fs_buffer_of_bytes(&board->ref, sizeof board->ref), 0);
    void *memory;
    if (fs_schedule_run(team.schedule) == MPI_SUCCESS && board->rank != 0 && board->ref.arena &&
        fs_heap_map(&board->ref, &memory) == MPI_SUCCESS)
        board->shared = memory;
    return board->shared || board->size == 1;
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
    fs_board *board = fs_allocate_zeroed(1, sizeof *board + (size_t)local->size * sizeof(int));
    board->rank = local->rank;
    board->size = local->size;
    board->flat = local->size == comm->size && local->size <= FAN_IN;
    for (int rank = 0; rank < local->size; rank++)
        board->node_indices[rank] = fs_job_node_index_of(fs_group_world_rank(local, rank));
    if (local->rank == 0 && local->size < comm->size)
        board->leaders = fs_group_node_leaders(comm->group);

    int usable = share_surface(comm, local, board);
    fs_datatype *type = FS_TYPE(MPI_INT);
    int status = reduce_among(comm, comm->group, (fs_buffer){(uintptr_t)&usable, 1, type},
                              fs_kernel_for(FS_OP_MIN, type->index), fs_comm_next_tag(comm));
    if (status == MPI_SUCCESS && usable)
        comm->board = board;
    else
        fs_board_leave(board);
}

bool fs_board_serves(fs_comm *comm) {
    if (comm->board_candidates < USES_BEFORE_SETUP && !comm->remote_group && comm->size > 1 &&
        ++comm->board_candidates == USES_BEFORE_SETUP)
        set_up(comm);
    return comm->board != NULL;
}

// ---- Reducing

typedef struct {
    fs_kernel *kernel;
    fs_buffer packed; // the running result, as elements of the basic type without their padding
    size_t bytes;
} total;

static void post(fs_board *board, unsigned which, const total *sum) {
    slot *own = &board->shared->slots[board->rank][which];
    if (sum->bytes) memcpy(own->data, (void *)sum->packed.base, sum->bytes);
    // Pairs with the acquire in await.
    atomic_store_explicit(&own->round, board->round, memory_order_release);
}

static const char *await(const fs_board *board, int rank, unsigned which) {
    slot *theirs = &board->shared->slots[rank][which];
    FS_WAIT_UNTIL(atomic_load_explicit(&theirs->round, memory_order_acquire) == board->round);
    return theirs->data;
}

static void ring(const fs_board *board, int first, int end) {
    for (int rank = first; rank < end; rank++)
        if (rank != board->rank) fs_node_ring(board->node_indices[rank]);
}

static void take(const total *sum, const char *data) {
    if (sum->bytes) memcpy((void *)sum->packed.base, data, sum->bytes);
}

static void add(const total *sum, const char *data) {
    if (sum->bytes) sum->kernel((void *)sum->packed.base, data, sum->packed.count);
}

// All add up in the same order, and so get the same bits.
static void reduce_flat(fs_board *board, const total *sum) {
    unsigned which = board->round % 2;
    post(board, which, sum);
    ring(board, 0, board->size);
    take(sum, await(board, 0, which));
    for (int rank = 1; rank < board->size; rank++) add(sum, await(board, rank, which));
}

static int reduce_between_nodes(fs_comm *comm, const total *sum, int tag) {
    // A schedule wants pairs with their padding, which at most doubles them.
    _Alignas(max_align_t) char room[2 * FS_BOARD_BYTES];
    fs_buffer data = {(uintptr_t)room, sum->packed.count, sum->packed.type};
    if (sum->bytes) fs_buffer_unpack(&data, 0, sum->bytes, (void *)sum->packed.base);
    int status = reduce_among(comm, comm->board->leaders, data, sum->kernel, tag);
    if (sum->bytes) fs_buffer_pack(&data, 0, sum->bytes, (void *)sum->packed.base);
    return status;
}

static int reduce_by_tree(fs_comm *comm, const total *sum) {
    fs_board *board = comm->board;
    int first = board->rank * FAN_IN + 1, end = FS_MIN(first + FAN_IN, board->size);
    int tag = fs_comm_next_tag(comm), status = MPI_SUCCESS;
    for (int child = first; child < end; child++) add(sum, await(board, child, UP));
    if (board->rank != 0) {
        int parent = (board->rank - 1) / FAN_IN;
        post(board, UP, sum);
        ring(board, parent, parent + 1);
        take(sum, await(board, parent, DOWN));
    } else if (board->leaders) {
        status = reduce_between_nodes(comm, sum, tag);
    }
    if (first < end) post(board, DOWN, sum);
    ring(board, first, end);
    return status;
}

static inline int reduce(fs_comm *comm, const total *sum) {
    comm->board->round++;
    if (!comm->board->flat) return reduce_by_tree(comm, sum);
    reduce_flat(comm->board, sum);
    return MPI_SUCCESS;
}

int fs_board_barrier(fs_comm *comm) {
    return reduce(comm, &(total){.packed = fs_buffer_of_bytes(NULL, 0)});
}

int fs_board_allreduce(fs_comm *comm, const fs_buffer *mine, const fs_buffer *result,
                       fs_kernel *kernel) {
    size_t bytes = fs_buffer_bytes(mine);
    if (bytes == 0) return fs_board_barrier(comm);
    _Alignas(max_align_t) char packed[FS_BOARD_BYTES];
    fs_datatype *basic = mine->type->basic;
    fs_buffer_pack(mine, 0, bytes, packed);
    FS_TRY(reduce(comm, &(total){kernel, {(uintptr_t)packed, bytes / basic->size, basic}, bytes}));
    fs_buffer_unpack(result, 0, bytes, packed);
    return MPI_SUCCESS;
}

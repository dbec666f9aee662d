// On one node, the bare code has shared memory and the kernel's cross-memory attach.
#include "floor.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum { LINE = 64, RING_LINES = 2048 };

// Only its owner writes to it.
typedef struct {
    _Alignas(2 * LINE) atomic_long filled;
    _Alignas(2 * LINE) atomic_long emptied;
    _Alignas(2 * LINE) double operands[DOUBLES];
    struct {
        _Alignas(LINE) atomic_long turn;
    } ring[RING_LINES];
    pid_t pid;
    void *origin, *target;
} mailbox;

static mailbox *own, *other;

// ---- A message each way

static void send_and_receive(void) {
    if (rank == 0) MPI_Send(origin, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    MPI_Recv(origin, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Send(origin, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
}

static void pass_lines(void) {
    static long turn;
    long place = ++turn % RING_LINES;
    if (rank == 0) atomic_store_explicit(&own->ring[place].turn, turn, memory_order_release);
    while (other->ring[place].turn != turn) continue;
    if (rank == 1) atomic_store_explicit(&own->ring[place].turn, turn, memory_order_release);
}

// ---- Accumulates. The target's memory is private, so the operands take two steps.

static void exchange_sums(void) {
    MPI_Accumulate(origin, DOUBLES, MPI_DOUBLE, !rank, 0, DOUBLES, MPI_DOUBLE, MPI_SUM, win);
    MPI_Win_flush(!rank, win);
}

static long meet(void) {
    long turn = ++own->filled;
    while (other->filled < turn) continue;
    return turn;
}

static void add_and_part(const double *operands, long turn) {
    MPI_Reduce_local(operands, target, DOUBLES, MPI_DOUBLE, MPI_SUM);
    own->emptied = turn;
    while (other->emptied < turn) continue;
}

static void add_from_shared_memory(void) {
    memcpy(own->operands, origin, BLOCK);
    add_and_part(other->operands, meet());
}

static void add_from_other_process(void) {
    static _Alignas(LINE) double operands[DOUBLES];
    long turn = meet();
    require(process_vm_readv(other->pid, &(struct iovec){operands, BLOCK}, 1,
                             &(struct iovec){other->origin, BLOCK}, 1, 0) == BLOCK,
            "process_vm_readv");
    add_and_part(operands, turn);
}

// ---- Puts

static void exchange_streams(void) { exchange_puts(STREAM); }

static void write_other_process(void) {
    require(process_vm_writev(other->pid, &(struct iovec){origin, STREAM}, 1,
                              &(struct iovec){other->target, STREAM}, 1, 0) == STREAM,
            "process_vm_writev");
}

void compare_on_node(void) {
    MPI_Win shared;
    mailbox *both;
    MPI_Aint bytes = rank == 0 ? 2 * sizeof *both : 0;
    MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &both, &shared);
    MPI_Win_shared_query(shared, 0, &bytes, &(int){0}, &both);
    own = &both[rank];
    other = &both[!rank];
    *own = (mailbox){.pid = getpid(), .origin = origin, .target = target};

    compare("send 8 bytes there and back", send_and_receive, pass_lines, 4000);
    compare("accumulate 32 KiB both ways, bare through shared memory", exchange_sums,
            add_from_shared_memory, 1000);
    compare("the same, bare with the kernel's copy", exchange_sums, add_from_other_process, 1000);
    compare("put 1 MiB both ways", exchange_streams, write_other_process, 100);
    MPI_Win_free(&shared);
}

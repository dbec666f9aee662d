// Times operations that the kernel or the memory system binds, in turn with bare code that moves
// the same bytes and does nothing else. Two ranks on one host; they use loopback TCP if MPI puts
// them on different nodes, and otherwise shared memory.
#include "../common/job.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

enum { BLOCK = 32 * 1024, STREAM = 1024 * 1024, DOUBLES = BLOCK / sizeof(double), SAMPLES = 101 };

const char program_name[] = "farside-bench-floor";

static double origin[STREAM / sizeof(double)], target[STREAM / sizeof(double)];
static MPI_Win win;

// ---- By MPI, on a created window

static void exchange_sums(void) {
    MPI_Accumulate(origin, DOUBLES, MPI_DOUBLE, !rank, 0, DOUBLES, MPI_DOUBLE, MPI_SUM, win);
    MPI_Win_flush(!rank, win);
}

static void exchange_puts(void) {
    MPI_Put(origin, BLOCK, MPI_BYTE, !rank, 0, BLOCK, MPI_BYTE, win);
    MPI_Win_flush(!rank, win);
}

static void put_word(void) {
    if (rank > 0) return;
    MPI_Put(origin, 1, MPI_DOUBLE, 1, 0, 1, MPI_DOUBLE, win);
    MPI_Win_flush(1, win);
}

static void get_stream(void) {
    if (rank > 0) return;
    MPI_Get(origin, STREAM, MPI_BYTE, 1, 0, STREAM, MPI_BYTE, win);
    MPI_Win_flush(1, win);
}

// ---- By shared memory. The target's memory is private, so the operands take two steps.

typedef struct {
    _Alignas(128) atomic_long filled;
    _Alignas(128) atomic_long emptied;
    _Alignas(128) double operands[DOUBLES];
} mailbox;

static mailbox *mailboxes;

static void exchange_sums_by_memory(void) {
    mailbox *own = &mailboxes[rank], *other = &mailboxes[!rank];
    long turn = own->filled + 1;
    memcpy(own->operands, origin, BLOCK);
    own->filled = turn;
    while (other->filled < turn) continue;
    MPI_Reduce_local(other->operands, target, DOUBLES, MPI_DOUBLE, MPI_SUM);
    other->emptied = turn;
    while (own->emptied < turn) continue;
}

static void share_mailboxes(MPI_Win *shared) {
    MPI_Aint bytes = rank == 0 ? 2 * sizeof(mailbox) : 0;
    MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &mailboxes, shared);
    MPI_Win_shared_query(*shared, 0, &bytes, &(int){0}, &mailboxes);
    mailboxes[rank].filled = mailboxes[rank].emptied = 0;
}

// ---- By a bare socket

static int peer;

static void require(bool has_succeeded, const char *call) {
    if (has_succeeded) return;
    perror(call);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

static void transmit(const void *data, size_t bytes) {
    require(send(peer, data, bytes, MSG_NOSIGNAL) == (ssize_t)bytes, "send");
}

// It spins, as an MPI does.
static void receive(void *data, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        ssize_t got = recv(peer, (char *)data + done, bytes - done, MSG_DONTWAIT);
        require(got > 0 || (got < 0 && errno == EAGAIN), "recv");
        if (got > 0) done += (size_t)got;
    }
}

static void exchange_blocks(void) {
    transmit(origin, BLOCK);
    receive(target, BLOCK);
}

static void exchange_and_acknowledge(void) {
    exchange_blocks();
    transmit(origin, 1);
    receive(target, 1);
}

static void send_word_and_acknowledge(void) {
    rank == 0 ? transmit(origin, sizeof *origin) : receive(target, sizeof *target);
    rank == 0 ? receive(target, 1) : transmit(origin, 1);
}

static void request_stream(void) {
    rank == 0 ? transmit(origin, 1) : receive(origin, 1);
    rank == 0 ? receive(origin, STREAM) : transmit(target, STREAM);
}

static void connect_ranks(void) {
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    peer = socket(AF_INET, SOCK_STREAM, 0);
    require(peer >= 0, "socket");
    setsockopt(peer, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(peer, IPPROTO_TCP, TCP_CONGESTION, "reno", 4); // it paces nothing
    if (rank == 0)
        require(!bind(peer, (void *)&address, length) && !listen(peer, 1) &&
                    !getsockname(peer, (void *)&address, &length),
                "listen");
    MPI_Bcast(&address, sizeof address, MPI_BYTE, 0, MPI_COMM_WORLD);
    if (rank == 0)
        require((peer = accept(peer, NULL, NULL)) >= 0, "accept");
    else
        require(!connect(peer, (void *)&address, length), "connect");
}

// ---- Timing

static double time_of(void (*operation)(void), int repeats) {
    MPI_Barrier(MPI_COMM_WORLD);
    double start = now();
    for (int i = 0; i < repeats; i++) operation();
    double seconds = (now() - start) / repeats;
    MPI_Barrier(MPI_COMM_WORLD); // a target serves the other's last operations here
    return seconds;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double samples[SAMPLES]) {
    qsort(samples, SAMPLES, sizeof *samples, by_value);
    return samples[SAMPLES / 2];
}

static void compare(const char *name, void (*by_mpi)(void), void (*bare)(void), int repeats) {
    double ours[SAMPLES], theirs[SAMPLES], ratios[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        ours[i] = time_of(by_mpi, repeats);
        theirs[i] = time_of(bare, repeats);
        ratios[i] = theirs[i] / ours[i];
    }
    if (rank == 0)
        printf("%-54s %9.1f %9.1f %6.2f\n", name, median(ours) * 1e6, median(theirs) * 1e6,
               median(ratios));
}

int main(void) {
    job_start(false);
    if (ranks != 2) job_abort("this needs exactly two ranks");
    bool is_on_one_node = job_is_on_one_node();
    for (size_t i = 0; i < STREAM / sizeof(double); i++) origin[i] = target[i] = 1;
    MPI_Win_create(target, sizeof target, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_lock_all(0, win);
    if (rank == 0) printf("%-54s %9s %9s %6s\n", "Microseconds", "MPI", "Bare", "Ratio");
    if (is_on_one_node) {
        MPI_Win shared;
        share_mailboxes(&shared);
        compare("accumulate 32 KiB both ways", exchange_sums, exchange_sums_by_memory, 1000);
        MPI_Win_free(&shared);
    } else {
        connect_ranks();
        compare("put 8 bytes", put_word, send_word_and_acknowledge, 500);
        compare("put 32 KiB both ways", exchange_puts, exchange_and_acknowledge, 200);
        compare("the same, bare without an acknowledgement", exchange_puts, exchange_blocks, 200);
        compare("get 1 MiB", get_stream, request_stream, 30);
    }
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    return MPI_Finalize();
}

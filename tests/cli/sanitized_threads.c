// Threads that only MPI orders, for sanitizers.sh: sanitized_threads [RACE]
// In each scene one thread writes `datum` and then signals, and another reads it once it has heard.
#include "../mpi/check.h"

#include <mpi-ext.h>
#include <pthread.h>
#include <stdatomic.h>

enum { WORDS = 4096, FLAG = 0, DATA = 8, ROUNDS = 20 };

typedef struct {
    const char *name;
    void (*signal)(void), (*hear)(void);
} scene;

static int datum;
static int64_t memory[DATA + WORDS], round_number;
static MPI_Win win;
static MPI_Comm copies[2];
static MPI_Request generalised;

// A message by way of the other rank. Its buffers are large enough for every protocol in turn.
static void send_to(int peer, int tag) {
    int64_t words[WORDS] = {0};
    MPI_Send(words, round_number % 2 ? WORDS : 4, MPI_INT64_T, peer, tag, MPI_COMM_WORLD);
}

static void receive_from(int peer, int tag) {
    int64_t words[WORDS];
    MPI_Request request;
    MPI_Irecv(words, WORDS, MPI_INT64_T, peer, tag, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQUAL(words[3], 0);
}

static void send_self(void) { send_to(rank, 0); }

static void receive_self(void) { receive_from(rank, 0); }

static void probe_self(void) {
    MPI_Probe(rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK_EQUAL(datum, round_number);
    receive_self();
}

static void send_around(void) { send_to(right, 1); }

static void relay_and_receive(void) {
    receive_from(left, 1);
    MPI_Sendrecv(NULL, 0, MPI_BYTE, left, 2, NULL, 0, MPI_BYTE, right, 2, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static void send_synchronously(void) { MPI_Ssend(NULL, 0, MPI_BYTE, rank, 0, MPI_COMM_WORLD); }

static void receive_nothing(void) {
    MPI_Recv(NULL, 0, MPI_BYTE, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void complete_request(void) { MPI_Grequest_complete(generalised); }

static void await_request(void) { MPI_Wait(&(MPI_Request){generalised}, MPI_STATUS_IGNORE); }

// A rank's signal passes a barrier with the other's listener, which then joins this one's.
static void enter_barrier(void) { MPI_Barrier(copies[rank]); }

static void pass_barriers(void) {
    MPI_Barrier(copies[1 - rank]);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void await_flag(int target) {
    for (int64_t flag = 0; flag != round_number; MPI_Win_flush(target, win))
        MPI_Fetch_and_op(NULL, &flag, MPI_INT64_T, target, FLAG, MPI_NO_OP, win);
}

// Both threads also accumulate into the same words.
static void accumulate(void) {
    static const int64_t zeros[WORDS];
    MPI_Accumulate(zeros, WORDS, MPI_INT64_T, right, DATA, WORDS, MPI_INT64_T, MPI_REPLACE, win);
}

static void raise_flag(void) {
    accumulate();
    MPI_Accumulate(&round_number, 1, MPI_INT64_T, right, FLAG, 1, MPI_INT64_T, MPI_REPLACE, win);
    MPI_Win_flush(right, win);
}

static void poll_flag(void) {
    accumulate();
    await_flag(right);
}

// The listener reads memory that the progress thread, or the other thread, has written.
static void put_and_notify(void) {
    static int64_t words[WORDS];
    words[WORDS - 1] = round_number;
    MPIX_Put_notify(words, WORDS, MPI_INT64_T, right, DATA, WORDS, MPI_INT64_T, 0, win);
    MPI_Win_flush(right, win);
}

static void await_notice(void) {
    MPIX_Win_notify_wait(0, 1, win);
    CHECK_EQUAL(memory[DATA + WORDS - 1], round_number);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void use_block(void) {
    int *block;
    MPI_Alloc_mem(sizeof *block, MPI_INFO_NULL, &block);
    *block = 1;
    MPI_Free_mem(block);
}

// ---- Races. The listener goes second, by an atomic that orders nothing.

static atomic_bool has_signalled;
static int64_t inbox;

static void pass_turn(void) { atomic_store_explicit(&has_signalled, true, memory_order_relaxed); }

static void await_turn(void) {
    while (!atomic_load_explicit(&has_signalled, memory_order_relaxed)) {
    }
}

static void put_and_flush(MPI_Aint displacement) {
    MPI_Put(&round_number, 1, MPI_INT64_T, right, displacement, 1, MPI_INT64_T, win);
    MPI_Win_flush(right, win);
}

static void signal_by_put(void) {
    put_and_flush(DATA);
    MPI_Type_size(MPI_INT, &(int){0});
    pass_turn();
}

static void hear_nothing(void) {
    await_turn();
    MPI_Comm_rank(MPI_COMM_WORLD, &(int){0});
    put_and_flush(DATA + 1);
}

static void send_then_write(void) {
    MPI_Send(NULL, 0, MPI_BYTE, rank, 0, MPI_COMM_WORLD);
    inbox = 1;
    pass_turn();
}

static void receive_over_write(void) {
    await_turn();
    receive_nothing();
    MPI_Sendrecv(&round_number, 1, MPI_INT64_T, rank, 5, &inbox, 1, MPI_INT64_T, rank, 5,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void *write_and_signal(void *playing) {
    datum = (int)round_number;
    ((const scene *)playing)->signal();
    return NULL;
}

static void *hear_and_read(void *playing) {
    ((const scene *)playing)->hear();
    CHECK_EQUAL(datum, round_number);
    return NULL;
}

static void *only_use_block(void *unused) {
    use_block();
    return unused;
}

static void run_both(void *(*first)(void *), void *(*second)(void *), const scene *playing) {
    pthread_t threads[2];
    CHECK(pthread_create(&threads[0], NULL, first, (void *)playing) == 0);
    CHECK(pthread_create(&threads[1], NULL, second, (void *)playing) == 0);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}

static void play(const scene *playing) {
    round_number++;
    bool has_request = playing->hear == await_request;
    if (has_request) MPI_Grequest_start(NULL, NULL, NULL, NULL, &generalised);
    run_both(write_and_signal, hear_and_read, playing);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
    static const scene correct[] = {{"message", send_self, receive_self},
                                    {"probe", send_self, probe_self},
                                    {"relay", send_around, relay_and_receive},
                                    {"synchronous", receive_nothing, send_synchronously},
                                    {"request", complete_request, await_request},
                                    {"barrier", enter_barrier, pass_barriers},
                                    {"flag", raise_flag, poll_flag},
                                    {"notice", put_and_notify, await_notice}};
    static const scene races[] = {{"variable", signal_by_put, hear_nothing},
                                  {"buffer", send_then_write, receive_over_write}};
    test_start_threads(MPI_THREAD_MULTIPLE);
    CHECK_EQUAL(ranks, 2);
    for (int i = 0; i < 2; i++) MPI_Comm_dup(MPI_COMM_WORLD, &copies[i]);
    MPI_Win_create(memory, sizeof memory, sizeof *memory, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_lock_all(0, win);
    for (size_t i = 0; argc > 1 && i < LENGTH(races); i++)
        if (strcmp(races[i].name, argv[1]) == 0) play(&races[i]);
    for (int round = 0; argc == 1 && round < ROUNDS; round++) {
        for (size_t i = 0; i < LENGTH(correct); i++) play(&correct[i]);
        round_number++; // so that each scene has both lengths of message
        run_both(only_use_block, only_use_block, NULL);
    }
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    for (int i = 0; i < 2; i++) MPI_Comm_free(&copies[i]);
    return test_finish();
}

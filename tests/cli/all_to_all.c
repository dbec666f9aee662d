// Every rank puts to, gets from and accumulates on every other, and then sends it a message. Rank 0
// prints the window's component and, on a verbs double that has one, the size of its shared receive
// queue. TEST_ROUNDS repeats it all.
#include "../mpi/rma/windows.h"

#include <dlfcn.h>
#include <stddef.h>

enum { WORDS = 40 }; // too many to go inline

typedef struct {
    int64_t constant[WORDS], sum;
    int64_t inboxes[][WORDS];
} segment;

static int64_t word_of(int from, int to, int round, int index) {
    return ((from * 1000L + to) * 1000 + round) * 1000 + index;
}

static void one_sided(MPI_Win win, segment *own, int round) {
    int64_t(*sent)[WORDS] = must_allocate(ranks * sizeof *sent);
    int64_t(*fetched)[WORDS] = must_allocate(ranks * sizeof *fetched), share = rank + 1;
    for (int i = 0; i < WORDS; i++) own->constant[i] = word_of(rank, 0, round, i);
    own->sum = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    round % 2 ? MPI_Win_fence(0, win) : MPI_Win_lock_all(0, win);
    for (int step = 0; step < ranks; step++) {
        int peer = (rank + step) % ranks;
        for (int i = 0; i < WORDS; i++) sent[peer][i] = word_of(rank, peer, round, i);
        MPI_Put(sent[peer], WORDS, MPI_INT64_T, peer, (char *)own->inboxes[rank] - (char *)own,
                WORDS, MPI_INT64_T, win);
        MPI_Get(fetched[peer], WORDS, MPI_INT64_T, peer, 0, WORDS, MPI_INT64_T, win);
        MPI_Accumulate(&share, 1, MPI_INT64_T, peer, offsetof(segment, sum), 1, MPI_INT64_T,
                       MPI_SUM, win);
    }
    round % 2 ? MPI_Win_fence(MPI_MODE_NOSUCCEED, win) : MPI_Win_unlock_all(win);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQUAL(own->sum, ranks * (ranks + 1) / 2);
    for (int peer = 0; peer < ranks; peer++)
        for (int i = 0; i < WORDS; i++) {
            CHECK_EQUAL(own->inboxes[peer][i], word_of(peer, rank, round, i));
            CHECK_EQUAL(fetched[peer][i], word_of(peer, 0, round, i));
        }
    free(sent);
    free(fetched);
}

// Two messages to each rank, which must arrive in order.
static void two_sided(void) {
    enum { MESSAGES = 2 };
    MPI_Request *requests = must_allocate(sizeof(MPI_Request[MESSAGES]) * ranks);
    static const int numbers[MESSAGES] = {0, 1};
    for (int i = 0; i < MESSAGES * ranks; i++)
        MPI_Isend(&numbers[i / ranks], 1, MPI_INT, (rank + i) % ranks, 0, MPI_COMM_WORLD,
                  &requests[i]);
    for (int i = 0, number; i < MESSAGES * ranks; i++) {
        MPI_Recv(&number, 1, MPI_INT, i % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(number, i / ranks);
    }
    MPI_Waitall(MESSAGES * ranks, requests, MPI_STATUSES_IGNORE);
    free(requests);
}

static void print_outcome(MPI_Win win) {
    void *device = dlopen("libibverbs.so.1", RTLD_NOW | RTLD_NOLOAD);
    size_t (*count_receives)(void) = device ? dlsym(device, "double_shared_receives") : NULL;
    printf("%s, %zu receives\n", window_reports(win, "farside_osc", "rdma") ? "rdma" : "not rdma",
           count_receives ? count_receives() : 0);
    if (device) dlclose(device);
}

int main(void) {
    test_start();
    MPI_Aint bytes = (MPI_Aint)(sizeof(segment) + ranks * sizeof(int64_t[WORDS]));
    segment *own = must_allocate(bytes);
    MPI_Win win;
    MPI_Win_create(own, bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    for (int round = 0; round < test_setting("TEST_ROUNDS", 2); round++) one_sided(win, own, round);
    two_sided();
    if (rank == 0) print_outcome(win);
    MPI_Win_free(&win);
    free(own);
    return test_finish();
}

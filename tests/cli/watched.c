// Small programs whose traffic or stall is known, for report.sh and stall.sh: watched SCENE
#include "../mpi/check.h"

#include <mpi-ext.h>
#include <unistd.h>

enum { MANY = 10000, WORDS = 4096 };

static MPI_Win named_window(const char *name) {
    void *base;
    MPI_Win win;
    MPI_Win_allocate(WORDS * 8L, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win); // @window
    MPI_Win_set_name(win, name);
    return win;
}

static void put_words(int count, int target, MPI_Win win) {
    static const int64_t words[WORDS];
    MPI_Put(words, count, MPI_INT64_T, target, 0, count, MPI_INT64_T, win);
}

// One window is freed and one is not. Only rank 0 issues operations.
static void mixed(void) {
    static int64_t memory[WORDS], fetched[WORDS];
    MPI_Win slow, quick = named_window("<script>alert(\"&\")</script>\\\n\xff é");
    MPI_Win_create(memory, sizeof memory, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &slow);
    MPI_Win_set_name(slow, "particles");
    if (rank == 0) {
        int64_t one = 1, old[2];
        MPI_Win_lock(MPI_LOCK_SHARED, right, 0, slow);
        for (int i = 0; i < MANY; i++) put_words(1, right, slow);
        MPI_Win_unlock(right, slow);
        MPI_Win_lock_all(0, quick);
        for (int words = 1; words <= WORDS; words *= 2) {
            MPI_Get(fetched, words, MPI_INT64_T, right, 0, words, MPI_INT64_T, quick);
            MPI_Win_flush(right, quick);
        }
        MPI_Accumulate(&one, 1, MPI_INT64_T, left, 0, 1, MPI_INT64_T, MPI_SUM, quick);
        MPI_Fetch_and_op(&one, &old[0], MPI_INT64_T, left, 1, MPI_SUM, quick);
        MPI_Compare_and_swap(&one, &one, &old[1], MPI_INT64_T, left, 2, quick);
        MPI_Win_unlock_all(quick);
    }
    MPI_Win_free(&slow);
    CHECK(chdir("/") == 0);
}

static void counter(void) {
    MPI_Win win = named_window("counter");
    MPI_Win_lock_all(0, win);
    for (int64_t i = 0, one = 1, old; rank == 0 && i < MANY; i++) {
        MPI_Fetch_and_op(&one, &old, MPI_INT64_T, right, 0, MPI_SUM, win);
        MPI_Win_flush(right, win);
    }
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

static void use_and_free(MPI_Win win) {
    MPI_Win_fence(0, win);
    put_words(1, right, win);
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
}

// First one window that only the last rank names, and last one that each rank makes on another
// line.
static void many_windows(void) {
    static int64_t word;
    MPI_Win win;
    use_and_free(named_window(rank == ranks - 1 ? "first" : ""));
    for (int i = 0; i < 300; i++) use_and_free(named_window(""));
    if (rank == 0) MPI_Win_create(&word, 8, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &win); // @last
    if (rank != 0) MPI_Win_create(&word, 8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    use_and_free(win);
}

static void many_names(void) {
    for (int i = 0; i < 3000; i++) {
        char name[16];
        snprintf(name, sizeof name, "step %d", i);
        use_and_free(named_window(name));
    }
}

// Each put is flushed, so no two could be one call.
static void flushed_puts(void) {
    MPI_Win win = named_window("log");
    MPI_Win_lock_all(0, win);
    for (int i = 0; rank == 0 && i < MANY; i++) {
        put_words(1, right, win);
        MPI_Win_flush(right, win);
    }
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

// The same operations as in `mixed`, in a run that they are no real part of.
static void mostly_idle(void) {
    mixed();
    sleep(1);
}

// The script ends each stall, by making this file, once it has read the message.
static void await_release(void) {
    while (access("release", F_OK) != 0) usleep(10000);
}

// Of three ranks, 2 holds the lock of 1.
static MPI_Win locked_window(void) {
    MPI_Win win = named_window("queue");
    if (rank == 2) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
        MPI_Win_flush(1, win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return win;
}

// Rank 0 wants that lock.
static void held_lock(bool wants_all) {
    MPI_Win win = locked_window();
    if (rank == 0) {
        wants_all ? MPI_Win_lock_all(0, win) : MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
        wants_all ? MPI_Win_unlock_all(win) : MPI_Win_unlock(1, win);
    } else {
        await_release();
    }
    if (rank == 2) MPI_Win_unlock(1, win);
    MPI_Win_free(&win);
}

static void lock(void) { held_lock(false); }

static void lock_all(void) { held_lock(true); }

// Rank 2 is late to post for 0's put, and to complete 1's epoch.
static void epochs(void) {
    MPI_Win win = named_window("halo");
    MPI_Group world, only[3];
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    for (int i = 0; i < 3; i++) MPI_Group_incl(world, 1, &i, &only[i]);
    if (rank == 2) await_release();
    if (rank != 0) MPI_Win_post(only[right], 0, win);
    if (rank != 1) {
        MPI_Win_start(only[left], 0, win);
        put_words(1, left, win);
        MPI_Win_complete(win);
    }
    if (rank != 0) MPI_Win_wait(win);
    for (int i = 0; i < 3; i++) MPI_Group_free(&only[i]);
    MPI_Group_free(&world);
    MPI_Win_free(&win);
}

// Rank 2 is late for 0's fence and 1's receive.
static void fence(void) {
    MPI_Win win = named_window("");
    if (rank == 2) {
        await_release();
        MPI_Send(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    }
    if (rank == 1) MPI_Recv(NULL, 0, MPI_BYTE, 2, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Win_fence(0, win); // @fence
    MPI_Win_free(&win);
}

static void notice(void) {
    MPI_Win win = named_window("pipeline");
    MPI_Win_lock_all(0, win);
    if (rank == 0) MPIX_Win_notify_wait(0, 1, win);
    if (rank == 2) {
        await_release();
        MPIX_Put_notify(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, 0, win);
    }
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

// In each of the following, rank 2 is late for both of the others.

static void messages(void) {
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Comm_set_name(reversed, "100% reversed");
    if (rank == 0) MPI_Ssend(NULL, 0, MPI_BYTE, 0, 41, reversed); // @ssend
    if (rank == 1) MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 2) {
        await_release();
        MPI_Sendrecv(NULL, 0, MPI_BYTE, 2, 0, NULL, 0, MPI_BYTE, 2, 41, reversed,
                     MPI_STATUS_IGNORE);
        MPI_Send(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    }
    if (rank == 0) MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, reversed, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Recv(NULL, 0, MPI_BYTE, 2, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Comm_free(&reversed);
}

// Rank 0 needs one of its requests, and rank 1 all of them. Its first has finished.
static void requests(void) {
    enum { RECEIVES = 7 };
    MPI_Request list[RECEIVES];
    if (rank == 2) {
        MPI_Send(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        await_release();
        for (int tag = 1; tag < RECEIVES; tag++)
            MPI_Send(NULL, 0, MPI_BYTE, 1, tag, MPI_COMM_WORLD);
        MPI_Send(NULL, 0, MPI_BYTE, 0, 9, MPI_COMM_WORLD);
    }
    if (rank == 1) {
        for (int tag = 0; tag < RECEIVES; tag++)
            MPI_Irecv(NULL, 0, MPI_BYTE, 2, tag, MPI_COMM_WORLD, &list[tag]);
        MPI_Waitall(RECEIVES, list, MPI_STATUSES_IGNORE);
    }
    if (rank == 0) {
        MPI_Irecv(NULL, 0, MPI_BYTE, 2, 9, MPI_COMM_WORLD, &list[0]);
        MPI_Grequest_start(NULL, NULL, NULL, NULL, &list[1]);
        MPI_Waitany(2, list, &(int){0}, MPI_STATUS_IGNORE);
        MPI_Grequest_complete(list[1]);
        MPI_Wait(&list[1], MPI_STATUS_IGNORE);
    }
}

// After enough barriers, a communicator's go through shared memory.
static void collectives(void) {
    MPI_Comm copy;
    MPI_Request request;
    int value = 0;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy); // @dup
    for (int i = 0; i < 20; i++) MPI_Barrier(copy);
    if (rank == 2) await_release();
    MPI_Ibcast(&value, 1, MPI_INT, 2, MPI_COMM_WORLD, &request);
    if (rank == 1) MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Barrier(copy);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&copy);
}

// Rank 0 detaches a buffer with a large message in it, and rank 1 waits for partitions.
static void parts(void) {
    static char data[1 << 20];
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0) {
        MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
        MPI_Bsend(data, sizeof data, MPI_BYTE, 2, 5, MPI_COMM_WORLD);
        MPI_Buffer_detach(&(void *){NULL}, &(int){0});
        return;
    }
    if (rank == 1)
        MPI_Precv_init(data, 2, 8, MPI_BYTE, 2, 6, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    if (rank == 2)
        MPI_Psend_init(data, 2, 8, MPI_BYTE, 1, 6, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    if (rank == 2) {
        await_release();
        MPI_Recv(data, sizeof data, MPI_BYTE, 0, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Pready_range(0, 1, request);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
}

// Rank 0's get is behind its request for a lock that rank 2 holds.
static void get_request(void) {
    MPI_Win win = locked_window();
    if (rank == 0) {
        int64_t word;
        MPI_Request request;
        MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
        MPI_Rget(&word, 1, MPI_INT64_T, 1, 0, 1, MPI_INT64_T, win, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        await_release();
    }
    if (rank != 1) MPI_Win_unlock(1, win);
    MPI_Win_free(&win);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"mixed", mixed},
                  {"counter", counter},
                  {"many-windows", many_windows},
                  {"lock", lock},
                  {"lock-all", lock_all},
                  {"epochs", epochs},
                  {"fence", fence},
                  {"notice", notice},
                  {"many-names", many_names},
                  {"flushed-puts", flushed_puts},
                  {"mostly-idle", mostly_idle},
                  {"messages", messages},
                  {"requests", requests},
                  {"collectives", collectives},
                  {"parts", parts},
                  {"get-request", get_request}};
    test_start();
    CHECK_EQUAL(argc, 2);
    size_t scene = 0;
    while (strcmp(scenes[scene].name, argv[1]) != 0) CHECK(++scene < LENGTH(scenes));
    scenes[scene].play();
    return test_finish();
}

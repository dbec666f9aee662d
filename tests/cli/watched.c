// Small programs whose traffic or stall is known, for report.sh and stall.sh: watched SCENE
#include "../mpi/check.h"

#include <mpi-ext.h>
#include <unistd.h>

enum { MANY = 10000, WORDS = 4096 };

static MPI_Win named_window(const char *name) {
    void *base;
    MPI_Win win;
    MPI_Win_allocate(WORDS * sizeof(int64_t), 8, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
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

static void many_windows(void) {
    for (int i = 0; i < 300; i++) {
        MPI_Win win = named_window("");
        MPI_Win_fence(0, win);
        put_words(1, right, win);
        MPI_Win_fence(0, win);
        MPI_Win_free(&win);
    }
}

// The script ends each stall, by making this file, once it has read the message.
static void await_release(void) {
    while (access("release", F_OK) != 0) usleep(10000);
}

// Of three ranks, 2 holds the lock of 1, and 0 wants it.
static void held_lock(bool wants_all) {
    MPI_Win win = named_window("queue");
    if (rank == 2) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
        MPI_Win_flush(1, win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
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
    MPI_Win_fence(0, win);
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

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"mixed", mixed}, {"counter", counter},   {"many-windows", many_windows},
                  {"lock", lock},   {"lock-all", lock_all}, {"epochs", epochs},
                  {"fence", fence}, {"notice", notice}};
    test_start();
    CHECK_EQUAL(argc, 2);
    size_t scene = 0;
    while (strcmp(scenes[scene].name, argv[1]) != 0) CHECK(++scene < LENGTH(scenes));
    scenes[scene].play();
    return test_finish();
}

// Scattered access to a target that stays outside MPI does not cost the kernel's price for each
// block: the target's agent does it. That agent needs room for the program's thread-local data.
// routes: default
#include "windows.h"

#include <sys/syscall.h>
#include <sys/uio.h>

enum { BLOCKS = 4096, FLAG = 16 * BLOCKS, ROUNDS = 50 };

static _Thread_local volatile char work_space[16 << 20];
static _Thread_local unsigned long blocks_by_kernel;

__attribute__((visibility("default"))) ssize_t
process_vm_writev(pid_t process, const struct iovec *local, unsigned long local_count,
                  const struct iovec *remote, unsigned long remote_count, unsigned long flags) {
    blocks_by_kernel += remote_count;
    return syscall(SYS_process_vm_writev, process, local, local_count, remote, remote_count, flags);
}

static int place_of(int block) { return block * 7919 % (2 * BLOCKS); }

static void scatter(const window *w) {
    static int64_t values[BLOCKS];
    int places[BLOCKS];
    for (int i = 0; i < BLOCKS; i++) values[i] = places[i] = place_of(i);
    MPI_Datatype scattered;
    MPI_Type_create_indexed_block(BLOCKS, 1, places, MPI_INT64_T, &scattered);
    MPI_Type_commit(&scattered);
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, w->win);
    // An agent that the scheduler keeps waiting loses its turn, so some rounds may fall back.
    int rounds_by_target = 0;
    while (rounds_by_target < ROUNDS) {
        blocks_by_kernel = 0;
        MPI_Put(values, BLOCKS, MPI_INT64_T, 1, at(w, 1, 0), 1, scattered, w->win);
        MPI_Win_flush(1, w->win);
        rounds_by_target += blocks_by_kernel == 0;
    }
    fetch_and_flush(w, 1, FLAG, MPI_REPLACE, 1);
    MPI_Win_unlock(1, w->win);
    MPI_Type_free(&scattered);
}

int main(void) {
    test_start();
    work_space[0] = 1;
    for (flavor kind = ON_MALLOC; kind <= DYNAMIC; kind++) {
        window w = window_open(kind, FLAG + 8);
        rank == 0 ? scatter(&w) : sleep_until_set(w.base + FLAG);
        MPI_Barrier(MPI_COMM_WORLD);
        for (int i = 0; rank == 1 && i < BLOCKS; i++)
            CHECK_EQUAL(((int64_t *)w.base)[place_of(i)], place_of(i));
        window_close(&w);
    }
    return test_finish();
}

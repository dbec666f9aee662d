// striped ROUNDS: large puts, gets and messages between the first rank and the last, each checked
// as soon as a flush, an unlock, a notice or an ordered flag says that it has arrived. On the verbs
// double, rank 0 then prints how many MiB it has moved on each device.
#include "../mpi/rma/devices.h"
#include "../mpi/rma/windows.h"

#include <mpi-ext.h>

enum { BYTES = 512 * 1024, FLAG = BYTES };
typedef enum { FLUSH, UNLOCK, NOTICE, ORDER, ENDINGS } ending;

static window w;
static int target;
static unsigned char *buffer, mark;

static void check_all(const void *bytes) {
    CHECK(*(const unsigned char *)bytes == mark &&
          memcmp(bytes, (const char *)bytes + 1, BYTES - 1) == 0);
}

static void put(ending how) {
    int64_t flag = mark;
    memset(buffer, mark, BYTES);
    MPI_Win_lock(MPI_LOCK_SHARED, target, 0, w.win);
    if (how == NOTICE)
        MPIX_Put_notify(buffer, BYTES, MPI_BYTE, target, 0, BYTES, MPI_BYTE, 0, w.win);
    else
        MPI_Put(buffer, BYTES, MPI_BYTE, target, 0, BYTES, MPI_BYTE, w.win);
    if (how == ORDER) {
        MPIX_Win_order(target, w.win);
        MPI_Put(&flag, 1, MPI_INT64_T, target, FLAG, 1, MPI_INT64_T, w.win);
    }
    if (how == FLUSH) MPI_Win_flush(target, w.win);
    if (how != FLUSH) MPI_Win_unlock(target, w.win);
    if (how <= UNLOCK) MPI_Send(NULL, 0, MPI_BYTE, target, 0, MPI_COMM_WORLD);
    if (how == FLUSH) MPI_Win_unlock(target, w.win);
}

static void await_put(ending how) {
    if (how <= UNLOCK) MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (how == NOTICE) MPIX_Win_notify_wait(0, 1, w.win);
    if (how == ORDER) sleep_until_set(w.base + FLAG);
    MPI_Win_sync(w.win);
    check_all(w.base);
    memset(w.base + FLAG, 0, sizeof(int64_t));
}

static void get_and_receive(void) {
    if (rank == target) MPI_Send(w.base, BYTES, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    if (rank != 0) return;
    MPI_Win_lock(MPI_LOCK_SHARED, target, 0, w.win);
    MPI_Get(memset(buffer, 0, BYTES), BYTES, MPI_BYTE, target, 0, BYTES, MPI_BYTE, w.win);
    MPI_Win_unlock(target, w.win);
    check_all(buffer);
    MPI_Recv(memset(buffer, 0, BYTES), BYTES, MPI_BYTE, target, 0, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    check_all(buffer);
}

int main(int argc, char **argv) {
    test_start();
    CHECK(argc == 2);
    target = ranks - 1;
    buffer = must_allocate(BYTES);
    w = window_open(ON_MALLOC, BYTES + sizeof(int64_t));
    for (long round = 0; round < strtol(argv[1], NULL, 10); round++) {
        for (ending how = 0; how < ENDINGS; how++) {
            mark = mark % 255 + 1;
            if (rank == 0) put(how);
            if (rank == target) await_put(how);
            MPI_Barrier(MPI_COMM_WORLD);
        }
        get_and_receive();
    }
    const double_traffic *posted = symbol_of_double("double_posted");
    for (int device = 0; rank == 0 && posted && device < MAX_DEVICES; device++)
        printf("double%d %ld\n", device, posted->rdma_bytes[device] >> 20);
    window_close(&w);
    free(buffer);
    return test_finish();
}

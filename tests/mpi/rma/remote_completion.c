// What has been completed is in the target's memory, even if the news of that travels by another
// path. Here window data goes by RDMA, and messages by TCP.
// routes: double double-mixed bnxt_re roce-verbs libfabric roce-ofi
// env: FARSIDE_MTL=tcp
#include "windows.h"

enum { ORIGIN, TARGET };
enum { MOST_BYTES = 300000 }; // inline, bounced and registered puts all end differently

typedef enum { FLUSH, FLUSH_ALL, UNLOCK, UNLOCK_NOCHECK, UNLOCK_ALL, FENCE, ENDINGS } ending;

static void begin(MPI_Win win, ending how) {
    if (how == FENCE)
        MPI_Win_fence(0, win);
    else if (rank == ORIGIN && (how == UNLOCK_ALL || how == FLUSH_ALL))
        MPI_Win_lock_all(0, win);
    else if (rank == ORIGIN)
        MPI_Win_lock(MPI_LOCK_SHARED, TARGET, how == UNLOCK_NOCHECK ? MPI_MODE_NOCHECK : 0, win);
}

static void complete(MPI_Win win, ending how) {
    if (how == FENCE) MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    if (rank != ORIGIN) return;
    if (how == FLUSH) MPI_Win_flush(TARGET, win);
    if (how == FLUSH_ALL) MPI_Win_flush_all(win);
    if (how == UNLOCK || how == UNLOCK_NOCHECK) MPI_Win_unlock(TARGET, win);
    if (how == UNLOCK_ALL) MPI_Win_unlock_all(win);
}

static void put_and_tell(const window *w, ending how, const char *data, int bytes) {
    begin(w->win, how);
    if (rank == ORIGIN)
        MPI_Put(data, bytes, MPI_BYTE, TARGET, at(w, TARGET, 0), bytes, MPI_BYTE, w->win);
    complete(w->win, how);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_sync(w->win);
    if (rank == TARGET) CHECK(memcmp(w->base, data, bytes) == 0);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == ORIGIN && how == FLUSH) MPI_Win_unlock(TARGET, w->win);
    if (rank == ORIGIN && how == FLUSH_ALL) MPI_Win_unlock_all(w->win);
}

int main(void) {
    test_start();
    static const int sizes[] = {8, 4000, MOST_BYTES};
    char *data = must_allocate(MOST_BYTES), mark = 0;
    window w = window_open(ON_MALLOC, MOST_BYTES);
    CHECK(window_uses_rdma_or_ofi(w.win));
    for (ending how = 0; how < ENDINGS; how++)
        for (size_t i = 0; i < LENGTH(sizes); i++)
            put_and_tell(&w, how, memset(data, ++mark, sizes[i]), sizes[i]);
    window_close(&w);
    free(data);
    return test_finish();
}

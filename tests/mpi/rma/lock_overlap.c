// A waiter gets its lock although the locks of others overlap without end.
// ranks: 4
// routes: all
#include "cases.h"
#include "relay.h"

// Rank 0 waits, and ranks 1 and 2 run.
static void overlap(flavor kind, claim waiter, claim first, claim second) {
    const runner pair[2] = {{1, first}, {2, second}};
    window w = window_open(kind, 8);
    if (rank == 0) relay_interrupt(&w, pair, waiter);
    if (rank == 1 || rank == 2) relay_run(&w, pair, rank - 1);
    flags_clear();
    window_close(&w);
}

static void writer_among_readers(flavor kind, int target) {
    overlap(kind, exclusive_on(target), shared_on(target), shared_on(target));
}

static void writer_among_lock_alls(flavor kind, int target) {
    overlap(kind, exclusive_on(target), lock_all_using(target), lock_all_using(target));
}

static void lock_all_among_writers(flavor kind) {
    overlap(kind, (claim){LOCK_ALL, 0, ranks}, exclusive_on(1), exclusive_on(3));
}

// A writer that has its first lock must get its second, although MPI_Win_lock_all waits.
static void lock_all_among_writers_of_two_locks(flavor kind) {
    overlap(kind, (claim){LOCK_ALL, 0, ranks}, (claim){EXCLUSIVE, 0, 2}, (claim){EXCLUSIVE, 2, 2});
}

int main(int argc, char **argv) {
    cases_start(argc, argv, MPI_THREAD_SINGLE);
    flags_open();
    RUN_CASE(writer_among_readers, ALLOCATED, 3);
    RUN_CASE(writer_among_readers, DYNAMIC, 0);
    RUN_CASE(writer_among_lock_alls, ALLOCATED, 0);
    RUN_CASE(writer_among_lock_alls, ON_MALLOC, 3);
    RUN_CASE(lock_all_among_writers, ALLOCATED);
    RUN_CASE(lock_all_among_writers_of_two_locks, ON_MALLOC);
    flags_close();
    return cases_finish();
}

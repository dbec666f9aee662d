// The locks of one rank's threads neither wait for each other nor starve another rank.
// ranks: 3
// routes: all
#include "cases.h"
#include "crew.h"
#include "relay.h"

static window contested;

static void wait_for_the_contested_lock(UNUSED int thread) {
    claim_briefly(&contested, exclusive_on(1));
}

// Rank 1 releases the lock that one thread waits for only after another thread has had a free lock.
static void a_waiting_thread_blocks_no_other(const window *w, int free_target) {
    if (rank == 1) claim_take(&contested, exclusive_on(1));
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        crew_start(0, wait_for_the_contested_lock);
        let_others_start_waiting();
        claim_briefly(w, exclusive_on(free_target));
        send_word_to(1);
        crew_wait(0);
    } else if (rank == 1) {
        await_word_from(0);
        claim_release(&contested, exclusive_on(1));
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void another_window_stays_free(flavor kind) {
    window other = window_open(kind, 8);
    a_waiting_thread_blocks_no_other(&other, 1);
    window_close(&other);
}

static void another_target_stays_free(int target) {
    a_waiting_thread_blocks_no_other(&contested, target);
}

static const runner two_threads[2] = {{1, {EXCLUSIVE, 1, 1}}, {1, {EXCLUSIVE, 2, 1}}};

static void run_in_the_relay(int thread) { relay_run(&contested, two_threads, thread); }

// Rank 1 is never without an exclusive lock, though each of its threads often is.
static void lock_all_among_writing_threads(claim lock_all) {
    if (rank == 0) relay_interrupt(&contested, two_threads, lock_all);
    if (rank == 1) crew_run_at_once(2, run_in_the_relay);
    flags_clear();
}

int main(int argc, char **argv) {
    cases_start(argc, argv, MPI_THREAD_MULTIPLE);
    flags_open();
    crew_create(2);
    contested = window_open(ALLOCATED, 8);
    RUN_CASE(another_window_stays_free, ALLOCATED);
    RUN_CASE(another_window_stays_free, ON_MALLOC);
    RUN_CASE(another_target_stays_free, 2);
    RUN_CASE(lock_all_among_writing_threads, (claim){LOCK_ALL, 0, ranks});
    window_close(&contested);
    crew_end(0, 2);
    flags_close();
    return cases_finish();
}

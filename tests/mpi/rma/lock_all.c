// MPI_Win_lock_all and an exclusive lock wait for each other, even if they use different targets.
// With a network component there is one exception: a holder that stays blocked in MPI is passed, on
// the targets that it has not used.
// ranks: 4
// routes: all
#include "cases.h"
#include "claims.h"

enum { HOLDER = 0 };
enum { IS_HOLDING, IS_LEAVING }; // the holder's flags

// A holder is passed after 250 ms in MPI, and after half as long each further time in that window.
// One that has been granted an exclusive lock gets sixteen times as long.
enum { LONGER_THAN_ANY_GRACE_US = 300000, LONGER_THAN_A_WORN_GRACE_US = 40000 };

static const claim lock_all_using_nobody = {LOCK_ALL};

// The holder says so by a store, since a call could count as being blocked in MPI.
static void await_the_holder(void) {
    while (!flag_read(HOLDER, IS_HOLDING)) usleep(100);
}

// The holder uses a target only after the writer has asked for that target and for one more.
static void ordered_locks_wait_for_lock_all(const window *w) {
    if (rank == HOLDER) {
        MPI_Win_lock_all(0, w->win);
        own_flag_set(IS_HOLDING);
        let_others_start_waiting();
        own_flag_set(IS_LEAVING);
        CHECK_EQUAL(fetch_and_flush(w, ranks - 1, 0, MPI_NO_OP, 0), 0);
        MPI_Win_unlock_all(w->win);
    } else if (rank == ranks - 1) {
        await_the_holder();
        claim_take(w, exclusive_on(rank));
        claim_briefly(w, exclusive_on(HOLDER));
        CHECK(flag_read(HOLDER, IS_LEAVING));
        claim_release(w, exclusive_on(rank));
    }
    flags_clear();
}

// If MPI_Win_lock_all passed the writer between its two locks, each would wait for the other.
static void lock_all_waits_for_ordered_locks(const window *w) {
    if (rank == HOLDER) claim_take(w, exclusive_on(1));
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == HOLDER) {
        await_word_from(1);
        claim_briefly(w, exclusive_on(2));
        claim_release(w, exclusive_on(1));
    } else if (rank == 1) {
        usleep(LONGER_THAN_ANY_GRACE_US);
        send_word_to(HOLDER);
    } else if (rank == 2) {
        claim_briefly(w, lock_all_using(1));
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void others_wait_for_a_sleeper(const window *w, claim held, claim wanted) {
    if (rank == HOLDER) {
        claim_take(w, held);
        own_flag_set(IS_HOLDING);
        usleep(LONGER_THAN_A_WORN_GRACE_US);
        own_flag_set(IS_LEAVING);
        claim_release(w, held);
    } else {
        await_the_holder();
        claim_take(w, wanted);
        CHECK(flag_read(HOLDER, IS_LEAVING));
        claim_release(w, wanted);
    }
    flags_clear();
}

static void writers_wait_for_a_sleeping_lock_all(const window *w) {
    others_wait_for_a_sleeper(w, lock_all_using_nobody, exclusive_on(rank));
}

static void lock_all_waits_for_a_sleeping_writer(const window *w) {
    others_wait_for_a_sleeper(w, exclusive_on(HOLDER), lock_all_using(rank));
}

// Rank 1 keeps the holder blocked, and rank 2 asks for a lock meanwhile.
static void nobody_passes_a_blocked_holder(const window *w, claim held, claim wanted) {
    if (rank == HOLDER) claim_take(w, held);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == HOLDER) {
        await_word_from(1);
        own_flag_set(IS_LEAVING);
        claim_release(w, held);
    } else if (rank == 1) {
        usleep(LONGER_THAN_ANY_GRACE_US);
        send_word_to(HOLDER);
    } else if (rank == 2) {
        claim_take(w, wanted);
        CHECK(flag_read(HOLDER, IS_LEAVING));
        claim_release(w, wanted);
    }
    flags_clear();
}

// The standard does not promise that this ends, but programs rely on it.
static void a_rank_locks_itself_between_two_barriers(const window *w) {
    const int writer = ranks - 1;
    if (rank == HOLDER) MPI_Win_lock_all(0, w->win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == writer) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, w->win);
        ((int64_t *)w->base)[1] = 7;
        MPI_Win_unlock(rank, w->win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == HOLDER) {
        CHECK_EQUAL(fetch_and_flush(w, writer, 8, MPI_NO_OP, 0), 7);
        MPI_Win_unlock_all(w->win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void poll_for_word_from(int source) {
    MPI_Request request;
    MPI_Irecv(NULL, 0, MPI_INT, source, 0, MPI_COMM_WORLD, &request);
    for (int has_come = false; !has_come;) MPI_Test(&request, &has_come, MPI_STATUS_IGNORE);
}

// The holder uses the last rank, and is blocked until the passer has had a lock on itself. A third
// rank asks for the holder's target meanwhile, and claim_take fails if it gets that too early.
static void pass(const window *w, lock_kind held, int passer, void (*block_on)(int source)) {
    const lock_kind wanted = held == LOCK_ALL ? EXCLUSIVE : LOCK_ALL;
    const int used = ranks - 1;
    if (rank == HOLDER) claim_take(w, (claim){held, used, 1});
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == HOLDER) {
        block_on(passer);
        claim_release(w, (claim){held, used, 1});
    } else if (rank == passer) {
        claim_briefly(w, (claim){wanted, passer, 1});
        let_others_start_waiting();
        send_word_to(HOLDER);
    } else if (rank != used) {
        claim_briefly(w, (claim){wanted, used, 1});
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void a_writer_passes_a_blocked_lock_all(const window *w) {
    pass(w, LOCK_ALL, 1, await_word_from);
    pass(w, LOCK_ALL, 2, poll_for_word_from);
}

static void lock_all_passes_a_blocked_writer(const window *w) {
    pass(w, EXCLUSIVE, 2, await_word_from);
    pass(w, EXCLUSIVE, 1, poll_for_word_from);
}

int main(int argc, char **argv) {
    cases_start(argc, argv, MPI_THREAD_SINGLE);
    flags_open();
    window w = window_open(ALLOCATED, 16);
    RUN_CASE(ordered_locks_wait_for_lock_all, &w);
    RUN_CASE(lock_all_waits_for_ordered_locks, &w);
    if (window_reports(w.win, "farside_osc", "sm")) {
        RUN_CASE(nobody_passes_a_blocked_holder, &w, lock_all_using_nobody, exclusive_on(rank));
        RUN_CASE(nobody_passes_a_blocked_holder, &w, exclusive_on(HOLDER), lock_all_using(rank));
    } else {
        RUN_CASE(a_rank_locks_itself_between_two_barriers, &w);
        RUN_CASE(a_writer_passes_a_blocked_lock_all, &w);
        RUN_CASE(lock_all_passes_a_blocked_writer, &w);
    }
    // These come last, when the holder's grace is so short that a sleep outlasts it.
    RUN_CASE(writers_wait_for_a_sleeping_lock_all, &w);
    RUN_CASE(lock_all_waits_for_a_sleeping_writer, &w);
    window_close(&w);
    flags_close();
    return cases_finish();
}

// Holders of locks that do not conflict may wait for each other. A rank that waits for a lock which
// conflicts with both does not deadlock them, however often one of them comes back.
// ranks: 4
// routes: all
#include "cases.h"
#include "claims.h"

enum { KEEPER, VISITOR, WAITER, TARGET };
enum { VISITS = 100 };

// The keeper holds its lock until the visitor has held its own a hundred times.
static void visit(flavor kind, claim keeper, claim visitor, claim waiter) {
    window w = window_open(kind, 8);
    if (rank == KEEPER) claim_take(&w, keeper);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == KEEPER) {
        for (int i = 0; i < VISITS; i++) {
            await_word_from(VISITOR);
            send_word_to(VISITOR);
        }
        claim_release(&w, keeper);
    } else if (rank == VISITOR) {
        let_others_start_waiting();
        for (int i = 0; i < VISITS; i++) {
            claim_take(&w, visitor);
            send_word_to(KEEPER);
            await_word_from(KEEPER);
            claim_release(&w, visitor);
        }
    } else if (rank == WAITER) {
        claim_briefly(&w, waiter);
    }
    window_close(&w);
}

static void reader_visits_reader(flavor kind) {
    visit(kind, shared_on(TARGET), shared_on(TARGET), exclusive_on(TARGET));
}

static void lock_all_visits_lock_all(flavor kind) {
    visit(kind, lock_all_using(TARGET), lock_all_using(TARGET), exclusive_on(TARGET));
}

static void lock_all_visits_reader(flavor kind) {
    visit(kind, shared_on(TARGET), lock_all_using(TARGET), exclusive_on(TARGET));
}

static void reader_visits_lock_all(flavor kind) {
    visit(kind, lock_all_using(TARGET), shared_on(TARGET), exclusive_on(TARGET));
}

static void writer_visits_writer(flavor kind) {
    visit(kind, exclusive_on(TARGET), exclusive_on(KEEPER), lock_all_using(TARGET));
}

int main(int argc, char **argv) {
    cases_start(argc, argv, MPI_THREAD_SINGLE);
    RUN_CASE(reader_visits_reader, ALLOCATED);
    RUN_CASE(lock_all_visits_lock_all, ON_MALLOC);
    RUN_CASE(lock_all_visits_reader, DYNAMIC);
    RUN_CASE(reader_visits_lock_all, ALLOCATED);
    RUN_CASE(writer_visits_writer, ALLOCATED);
    return cases_finish();
}

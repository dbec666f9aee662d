// In a window that spans nodes, MPI_Win_lock_all covers loads and stores on this rank's memory and
// on a neighbour's from MPI_Win_shared_query, even while a writer elsewhere passes the holder.
// ranks: 4
// routes: mixed double-mixed roce-mixed
#include "cases.h"
#include "claims.h"

// The first two share a node.
enum { HOLDER, NEIGHBOUR, PASSER, STRANGER };

static int64_t *memory_of(const window *w, int target) {
    MPI_Aint bytes;
    int unit;
    int64_t *memory;
    MPI_Win_shared_query(w->win, target, &bytes, &unit, &memory);
    CHECK_EQUAL(bytes, 8);
    return memory;
}

// Does by stores what claim_take does by operations, so that a writer which gets in fails.
static void use_while_blocked(const window *w, int64_t *neighbours) {
    int64_t *own = (int64_t *)w->base;
    *own = *neighbours = ONE_READER;
    MPI_Win_sync(w->win);
    MPI_Barrier(MPI_COMM_WORLD);
    await_word_from(PASSER);
    *own = *neighbours = 0;
}

static void contend(const window *w) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == NEIGHBOUR) claim_briefly(w, exclusive_on(HOLDER));
    if (rank == STRANGER) claim_briefly(w, exclusive_on(NEIGHBOUR));
    if (rank == PASSER) {
        claim_briefly(w, exclusive_on(PASSER));
        let_others_start_waiting();
        send_word_to(HOLDER);
    }
}

// The second epoch uses the address that the first one has found.
static void hold_twice(bool queries_inside) {
    window w = window_open(ALLOCATED, 8);
    int64_t *neighbours = rank == HOLDER && !queries_inside ? memory_of(&w, NEIGHBOUR) : NULL;
    for (int epoch = 0; epoch < 2; epoch++) {
        if (rank == HOLDER) {
            MPI_Win_lock_all(0, w.win);
            if (!neighbours) neighbours = memory_of(&w, NEIGHBOUR);
            use_while_blocked(&w, neighbours);
            MPI_Win_unlock_all(w.win);
        } else {
            contend(&w);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
    window_close(&w);
}

int main(int argc, char **argv) {
    cases_start(argc, argv, MPI_THREAD_SINGLE);
    if (case_begins("query_before_the_epoch")) hold_twice(false);
    if (case_begins("query_inside_the_epoch")) hold_twice(true);
    return cases_finish();
}

// Random updates: every rank adds 1 to random words of a table that is spread over all ranks.
#include "../common/epoch.h"
#include "../common/job.h"
#include "../common/measure.h"
#include "tests.h"

// A rank's share is larger than a core's caches.
enum { TABLE_WORDS = 1 << 20, UPDATES_IN_ROUND = 1024 };

typedef struct {
    window window;
    epochs epochs;
    word updates; // so far
} table;

typedef struct {
    int owner;
    size_t index;
} place;

// Multiplies instead of dividing, which would cost as much as a fast update.
static place place_of(word update) {
    word random = scramble(((word)rank << 48) + update);
    return (place){(int)((random >> 32) * (word)ranks >> 32), random % TABLE_WORDS};
}

static void run_rounds(void *state, int thread, int count) {
    (void)thread;
    static const word one = 1;
    table *t = state;
    while (count--) {
        round_open(&t->epochs);
        for (int i = 0; i < UPDATES_IN_ROUND; i++) {
            place at = place_of(t->updates++);
            MPI_Accumulate(&one, 1, WORD_TYPE, at.owner,
                           window_displacement(&t->window, at.owner, at.index), 1, WORD_TYPE,
                           MPI_SUM, t->window.win);
        }
        round_close(&t->epochs);
    }
}

// Each place has a random weight. The updates that were sent must weigh as much as those that
// arrived, which they do not if one was lost, repeated or misplaced.
static void verify(const table *t) {
    enum { SENT, ARRIVED, SUMS };
    word sums[SUMS] = {0};
    for (word update = 0; update < t->updates; update++) {
        place at = place_of(update);
        sums[SENT] += initial_word(at.owner, at.index);
    }
    for (size_t i = 0; i < TABLE_WORDS; i++) {
        word weight = initial_word(rank, i);
        sums[ARRIVED] += (t->window.words[i] - weight) * weight;
    }
    MPI_Allreduce(MPI_IN_PLACE, sums, SUMS, WORD_TYPE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) verify_word("the table's checksum", 0, sums[ARRIVED], sums[SENT]);
}

bench_result run_gups(const bench_trial *trial) {
    table t = {.window = window_create(trial->flavor, TABLE_WORDS)};
    peers everyone = {.count = ranks};
    t.epochs = epochs_start(&t.window, trial->sync, everyone, everyone);
    bench_timing timing = measure(&(workload){run_rounds, &t, .operations = UPDATES_IN_ROUND});
    epochs_finish(&t.epochs);
    window_settle(&t.window);
    verify(&t);
    return window_finish(&t.window, timing);
}

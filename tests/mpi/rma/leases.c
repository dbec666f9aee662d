// Words change hands between the NIC and the CPUs, and no accumulate is lost or out of order. The
// double's atomics lose any update that a CPU makes meanwhile.
// ranks: 4
// routes: double double-mixed mapped-mixed ucx-mixed roce ofi-shm ofi-cxi ofi-opx roce-ofi
#include "cases.h"
#include "windows.h"

#include <pthread.h>

enum { OWNER = 0, WORDS = 64, WORD = sizeof(int64_t), BYTES = WORDS * WORD };

static long rounds;
static uint64_t seed;

typedef enum { FETCH_ADD, ADD, SWAP_LOOP, ARRAY, LOW_HALF, MAXIMUM, READ, ACTIONS } action;

// Adds one to some words, each in another way, and counts that in `added`.
static void act(const window *w, action what, int word, int64_t added[WORDS]) {
    static const int64_t ones[WORDS] = {[0 ... WORDS - 1] = 1};
    MPI_Aint place = at(w, OWNER, word * WORD);
    int64_t seen = 0, guess;
    added[word] += what < MAXIMUM;
    switch (what) {
    case FETCH_ADD: seen = fetch_and_flush(w, OWNER, word * WORD, MPI_SUM, 1) + 1; break;
    case ADD:
        MPI_Accumulate(ones, 1, MPI_INT64_T, OWNER, place, 1, MPI_INT64_T, MPI_SUM, w->win);
        return;
    case SWAP_LOOP:
        do {
            guess = seen;
            MPI_Compare_and_swap(&(int64_t){guess + 1}, &guess, &seen, MPI_INT64_T, OWNER, place,
                                 w->win);
            MPI_Win_flush(OWNER, w->win);
        } while (seen != guess);
        seen++;
        break;
    case ARRAY:
        MPI_Accumulate(ones, WORDS - word, MPI_INT64_T, OWNER, place, WORDS - word, MPI_INT64_T,
                       MPI_SUM, w->win);
        for (int i = word + 1; i < WORDS; i++) added[i]++;
        return;
    case LOW_HALF:
        MPI_Accumulate(ones, 1, MPI_INT32_T, OWNER, place, 1, MPI_INT32_T, MPI_SUM, w->win);
        return;
    case MAXIMUM: seen = fetch_and_flush(w, OWNER, word * WORD, MPI_MAX, 0); break;
    default: seen = fetch_and_flush(w, OWNER, word * WORD, MPI_NO_OP, 0);
    }
    CHECK(seen >= added[word]); // it follows this origin's earlier additions
}

// Runs of what the NIC does well are broken by what it cannot do. The pauses let leases be granted.
static void mix(const window *w, int64_t added[WORDS], uint64_t *state) {
    for (long round = 0; round < rounds; round++) {
        int word =
            (int)(test_random(state) % 4 ? test_random(state) % 3 : test_random(state) % WORDS);
        for (int i = 0; i < 12; i++) act(w, test_random(state) % 2 ? FETCH_ADD : ADD, word, added);
        act(w, test_random(state) % ACTIONS, word, added);
        act(w, READ, word, added);
        usleep(test_random(state) % 4000);
    }
}

static void check_sums(const window *w, int64_t added[WORDS]) {
    MPI_Allreduce(MPI_IN_PLACE, added, WORDS, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; rank == OWNER && i < WORDS; i++) CHECK_EQUAL(((int64_t *)w->base)[i], added[i]);
}

static void no_update_is_lost(flavor kind) {
    window w = window_open(kind, BYTES);
    int64_t added[WORDS] = {0};
    epoch_begin(w.win, BY_LOCK_ALL);
    mix(&w, added, &seed);
    epoch_end(w.win, BY_LOCK_ALL);
    check_sums(&w, added);
    window_close(&w);
}

typedef struct {
    const window *w;
    uint64_t state;
    int64_t added[WORDS];
} worker;

static void *work(void *argument) {
    worker *self = argument;
    mix(self->w, self->added, &self->state);
    return NULL;
}

static void threads_share_leases(void) {
    window w = window_open(ON_MALLOC, BYTES);
    worker first = {&w, test_random(&seed)}, second = {&w, test_random(&seed)};
    pthread_t thread;
    epoch_begin(w.win, BY_LOCK_ALL);
    CHECK(pthread_create(&thread, NULL, work, &second) == 0);
    work(&first);
    pthread_join(thread, NULL);
    epoch_end(w.win, BY_LOCK_ALL);
    for (int i = 0; i < WORDS; i++) first.added[i] += second.added[i];
    check_sums(&w, first.added);
    window_close(&w);
}

// A lease of one window is recalled for an accumulate through another.
static void windows_overlap(void) {
    window w = window_open(ON_MALLOC, BYTES), other = w;
    int64_t added[WORDS] = {0}, added_there[WORDS] = {0};
    MPI_Win_create(w.base, BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &other.win);
    epoch_begin(w.win, BY_LOCK_ALL);
    epoch_begin(other.win, BY_LOCK_ALL);
    rank % 2 ? mix(&w, added, &seed) : mix(&other, added_there, &seed);
    epoch_end(other.win, BY_LOCK_ALL);
    epoch_end(w.win, BY_LOCK_ALL);
    for (int i = 0; i < WORDS; i++) added[i] += added_there[i];
    check_sums(&w, added);
    MPI_Win_free(&other.win);
    window_close(&w);
}

// Nothing is flushed in between, so only the orderings make each result what it is.
static void orderings_hold_across_routes(flavor kind) {
    enum { STEPS = 40 };
    window w = window_open(kind, BYTES);
    MPI_Aint place = at(&w, OWNER, 2 * rank * WORD);
    int64_t value = 0;
    epoch_begin(w.win, BY_LOCK_ALL);
    for (long round = 0; round < rounds / 2; round++) {
        int64_t operands[STEPS][2] = {0}, got[STEPS][2], expected[STEPS];
        for (int step = 0; step < STEPS; step++) {
            bool is_pair = test_random(&seed) % 16 == 0, replaces = test_random(&seed) % 16 == 0;
            operands[step][0] = (int64_t)(test_random(&seed) % 1000);
            MPI_Get_accumulate(operands[step], 1 + is_pair, MPI_INT64_T, got[step], 1 + is_pair,
                               MPI_INT64_T, OWNER, place, 1 + is_pair, MPI_INT64_T,
                               replaces ? MPI_REPLACE : MPI_SUM, w.win);
            expected[step] = value;
            value = operands[step][0] + (replaces ? 0 : value);
        }
        MPI_Win_flush(OWNER, w.win);
        for (int step = 0; step < STEPS; step++) CHECK_EQUAL(got[step][0], expected[step]);
        usleep(3000);
    }
    epoch_end(w.win, BY_LOCK_ALL);
    window_close(&w);
}

// The others add as fast as they can until they see the bit, which a loop of swaps might never set.
static void a_rare_op_is_not_outrun(int setter) {
    const int64_t stop = INT64_C(1) << 60;
    window w = window_open(ALLOCATED, BYTES);
    epoch_begin(w.win, BY_LOCK_ALL);
    for (int64_t seen = 0, limit = rank == setter ? 100 : stop; seen < limit;) {
        for (int i = 0; i < 16; i++)
            MPI_Accumulate(&(int64_t){1}, 1, MPI_INT64_T, OWNER, 0, 1, MPI_INT64_T, MPI_SUM, w.win);
        seen = fetch_and_flush(&w, OWNER, 0, MPI_NO_OP, 0);
    }
    if (rank == setter) CHECK(fetch_and_flush(&w, OWNER, 0, MPI_BOR, stop) < stop);
    epoch_end(w.win, BY_LOCK_ALL);
    window_close(&w);
}

typedef union {
    int64_t integer;
    double real;
} word_value;

static word_value draw_operand(MPI_Datatype type) {
    int64_t small = (int64_t)(test_random(&seed) % 7) - 3;
    return type == MPI_DOUBLE ? (word_value){.real = (double)small / 2} : (word_value){small};
}

// Negative operands tell the signed from the unsigned, and both from floating point.
static void each_op_agrees_with_the_cpu(MPI_Datatype type) {
    enum { STEPS = 120, OPS = 12, OPS_ON_REALS = 6 };
    const MPI_Op ops[OPS] = {MPI_SUM,  MPI_MIN, MPI_MAX,  MPI_PROD, MPI_REPLACE, MPI_NO_OP,
                             MPI_BAND, MPI_BOR, MPI_BXOR, MPI_LAND, MPI_LOR,     MPI_LXOR};
    window w = window_open(ON_MALLOC, BYTES);
    word_value expected = {0}, got;
    epoch_begin(w.win, BY_LOCK_ALL);
    for (int step = 0; step < STEPS; step++) {
        MPI_Op op = ops[test_random(&seed) % (type == MPI_DOUBLE ? OPS_ON_REALS : OPS)];
        word_value operand = draw_operand(type);
        MPI_Fetch_and_op(&operand, &got, type, right, 0, op, w.win);
        MPI_Win_flush(right, w.win);
        CHECK(type == MPI_DOUBLE ? got.real == expected.real : got.integer == expected.integer);
        if (op == MPI_REPLACE)
            expected = operand;
        else if (op != MPI_NO_OP)
            MPI_Reduce_local(&operand, &expected, 1, type, op);
    }
    epoch_end(w.win, BY_LOCK_ALL);
    window_close(&w);
}

// The same address comes back with another key.
static void detaching_ends_a_lease(void) {
    window w = window_open(DYNAMIC, BYTES);
    int64_t added[WORDS] = {0};
    MPI_Win_lock_all(0, w.win);
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 40; i++) act(&w, FETCH_ADD, 0, added);
        settle(w.win);
        MPI_Win_detach(w.win, w.base);
        MPI_Win_attach(w.win, w.base, BYTES);
        settle(w.win);
    }
    MPI_Win_unlock_all(w.win);
    check_sums(&w, added);
    window_close(&w);
}

int main(int argc, char **argv) {
    cases_start(argc, argv, MPI_THREAD_MULTIPLE);
    rounds = test_setting("TEST_ROUNDS", 16);
    seed = (uint64_t)test_setting("TEST_SEED", 1) << 8 | rank;
    for (flavor kind = ALLOCATED; kind < WORD_MODE; kind++) RUN_CASE(no_update_is_lost, kind);
    RUN_CASE(threads_share_leases);
    RUN_CASE(windows_overlap);
    RUN_CASE(orderings_hold_across_routes, ALLOCATED);
    RUN_CASE(orderings_hold_across_routes, DYNAMIC);
    RUN_CASE(a_rare_op_is_not_outrun, OWNER);
    RUN_CASE(a_rare_op_is_not_outrun, ranks - 1);
    RUN_CASE(each_op_agrees_with_the_cpu, MPI_INT64_T);
    RUN_CASE(each_op_agrees_with_the_cpu, MPI_UINT64_T);
    RUN_CASE(each_op_agrees_with_the_cpu, MPI_DOUBLE);
    RUN_CASE(detaching_ends_a_lease);
    return cases_finish();
}

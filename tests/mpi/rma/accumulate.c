// Accumulates are exact on every kind of type, atomic against each other, and stay in order.
// ranks: 3
// routes: all hostile hostile-mixed roce-ucx
#include "windows.h"

#include <complex.h>
#include <float.h>
#include <stddef.h>

enum { N = 300, WINDOW_BYTES = 256 * 1024 };

static void clear(const window *w) {
    MPI_Barrier(MPI_COMM_WORLD);
    memset(w->base, 0, WINDOW_BYTES);
}

typedef struct {
    long double fine[N];
    double complex plane[N];
    struct {
        double value;
        int index;
    } highest[N];
    struct {
        short value;
        int index;
    } lowest[N];
    float product[N];
    uint8_t bits[N];
    char letters[N];
} assorted;

#define ACCUMULATE(member, type, op)                                                               \
    MPI_Accumulate(mine.member, N, type, 0, at(w, 0, offsetof(assorted, member)), N, type, op,     \
                   w->win)

static void exact_on_awkward_types(const window *w) {
    static assorted mine;
    assorted *all = (assorted *)w->base;
    const long double fine = 1 + 16 * LDBL_EPSILON; // a double would round it to 1
    memset(&mine, 0x5a, sizeof mine);               // padding that must not arrive
    for (int i = 0; i < N; i++) {
        mine.fine[i] = fine;
        mine.plane[i] = i + rank * I;
        mine.highest[i].value = 1 + (rank + i) % ranks;
        mine.highest[i].index = rank;
        mine.lowest[i].value = (short)(-1 - i);
        mine.lowest[i].index = 100 + rank;
        mine.product[i] = 2;
        all->product[i] = 1;
        mine.bits[i] = (uint8_t)(1 << rank);
        mine.letters[i] = 2;
    }
    epoch_begin(w->win, BY_FENCE);
    ACCUMULATE(fine, MPI_LONG_DOUBLE, MPI_SUM);
    ACCUMULATE(plane, MPI_C_DOUBLE_COMPLEX, MPI_SUM);
    ACCUMULATE(highest, MPI_DOUBLE_INT, MPI_MAXLOC);
    ACCUMULATE(lowest, MPI_SHORT_INT, MPI_MINLOC);
    ACCUMULATE(product, MPI_REAL, MPI_PROD);
    ACCUMULATE(bits, MPI_BYTE, MPI_BXOR);
    ACCUMULATE(letters, MPI_CHAR, MPI_SUM);
    epoch_end(w->win, BY_FENCE);
    for (int i = 0, rank_sum = ranks * (ranks - 1) / 2; rank == 0 && i < N; i++) {
        CHECK(all->fine[i] == ranks * fine && all->plane[i] == ranks * i + rank_sum * I);
        CHECK(all->highest[i].value == ranks && (all->highest[i].index + i) % ranks == ranks - 1);
        CHECK(all->lowest[i].value == -1 - i && all->lowest[i].index == 100);
        CHECK(((char *)&all->highest[i])[12] == 0 && ((char *)&all->lowest[i])[2] == 0);
        CHECK(all->product[i] == (float)(1 << ranks) && all->bits[i] == (1 << ranks) - 1);
        CHECK_EQUAL(all->letters[i], 2 * ranks);
    }
}

// The elements straddle a boundary of the accumulate lock's stripes, and may be misaligned.
static void long_and_single_updates_mix(const window *w, size_t skew) {
    enum { COUNT = 16, ROUNDS = 25 };
    size_t offset = 65536 - (uintptr_t)w->base % 32768 - 64 + skew;
    MPI_Bcast(&offset, sizeof offset, MPI_BYTE, 0, MPI_COMM_WORLD);
    int64_t ones[COUNT], seen[ROUNDS], total[COUNT];
    for (int i = 0; i < COUNT; i++) ones[i] = 1;
    epoch_begin(w->win, BY_LOCK_ALL);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Accumulate(ones, COUNT, MPI_INT64_T, 0, at(w, 0, offset), COUNT, MPI_INT64_T, MPI_SUM,
                       w->win);
        MPI_Fetch_and_op(ones, &seen[round], MPI_INT64_T, 0, at(w, 0, offset + 56), MPI_SUM,
                         w->win);
    }
    epoch_end(w->win, BY_LOCK_ALL);
    for (int round = 1; round < ROUNDS; round++) CHECK(seen[round] >= seen[round - 1] + 2);
    if (rank > 0) return;
    memcpy(total, w->base + offset, sizeof total);
    for (int i = 0; i < COUNT; i++) CHECK_EQUAL(total[i], ranks * ROUNDS * (i == 7 ? 2 : 1));
}

static void compare_and_swap_counts(const window *w) {
    enum { EACH = 20 };
    epoch_begin(w->win, BY_LOCK_ALL);
    int64_t guess = 0, old;
    for (int won = 0; won < EACH; guess = old) {
        int64_t next = guess + 1;
        MPI_Compare_and_swap(&next, &guess, &old, MPI_INT64_T, 0, at(w, 0, 0), w->win);
        MPI_Win_flush(0, w->win);
        won += old == guess;
    }
    char letter = (char)('a' + rank), nobody = 0, first;
    MPI_Compare_and_swap(&letter, &nobody, &first, MPI_CHAR, 0, at(w, 0, 9), w->win);
    epoch_end(w->win, BY_LOCK_ALL);
    int winners = first == 0;
    MPI_Allreduce(MPI_IN_PLACE, &winners, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQUAL(winners, 1);
    if (rank == 0)
        CHECK(*(int64_t *)w->base == ranks * EACH && w->base[8] == 0 && w->base[10] == 0);
}

// No flush separates these, and the operand's buffer is reused at once.
static void one_origin_keeps_its_order(const window *w) {
    int count = w->kind == WORD_MODE ? 40 : 20000;
    int64_t *many = must_allocate(8 * (size_t)count), *before = must_allocate(8 * (size_t)count),
            operand, seen[3];
    for (int i = 0; i < count; i++) many[i] = i;
    MPI_Aint start = at(w, right, 0), last = at(w, right, 8 * (size_t)(count - 1));
    MPI_Request request;
    epoch_begin(w->win, BY_LOCK_ALL);
    MPI_Accumulate_c(many, count, MPI_INT64_T, right, start, count, MPI_INT64_T, MPI_REPLACE,
                     w->win);
    operand = 3;
    MPI_Accumulate(&operand, 1, MPI_INT64_T, right, last, 1, MPI_INT64_T, MPI_PROD, w->win);
    if (test_is_hostile()) MPI_Win_flush_local(right, w->win);
    operand = 5;
    MPI_Fetch_and_op(&operand, &seen[0], MPI_INT64_T, right, last, MPI_SUM, w->win);
    MPI_Rget_accumulate(many, count, MPI_INT64_T, before, count, MPI_INT64_T, right, start, count,
                        MPI_INT64_T, MPI_SUM, w->win, &request);
    MPI_Fetch_and_op(NULL, &seen[1], MPI_INT64_T, right, last, MPI_NO_OP, w->win);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int i = 0; i < count; i++) CHECK_EQUAL(before[i], i < count - 1 ? i : 3 * i + 5);
    seen[2] = -1; // one buffer as operand and result
    MPI_Fetch_and_op(&seen[2], &seen[2], MPI_INT64_T, right, last, MPI_REPLACE, w->win);
    epoch_end(w->win, BY_LOCK_ALL);
    CHECK(seen[0] == 3 * (count - 1) && seen[1] == 4 * (count - 1) + 5 && seen[2] == seen[1]);
    CHECK_EQUAL(((int64_t *)w->base)[count - 1], -1);
    free(many);
    free(before);
}

// Long ones may be copied by the kernel. A sum that met a replacement would bring an old value
// back, and a short sum that a read overtook would be missing.
static void long_replacements_and_reads_are_atomic(flavor kind) {
    enum { COUNT = 6000, TURNS = 60, STEP = 1000000 };
    window w = window_open(kind, COUNT * sizeof(int64_t));
    int64_t *values = must_allocate(sizeof(int64_t[COUNT])), half = STEP / 2;
    int count = kind == WORD_MODE ? 8 : COUNT, last = ranks - 1;
    MPI_Aint start = at(&w, last, 0);
    epoch_begin(w.win, BY_LOCK_ALL);
    for (int64_t turn = 1; turn <= TURNS; turn++) {
        for (int i = 0; i < count; i++) values[i] = rank == 0 ? turn * STEP : 1;
        MPI_Accumulate(values, count, MPI_INT64_T, last, start, count, MPI_INT64_T,
                       rank == 0 ? MPI_REPLACE : MPI_SUM, w.win);
        MPI_Win_flush(last, w.win);
        if (rank > 0) continue;
        if (turn % 2)
            MPI_Accumulate(&half, 1, MPI_INT64_T, last, start, 1, MPI_INT64_T, MPI_SUM, w.win);
        MPI_Get_accumulate(NULL, 0, MPI_INT64_T, values, count, MPI_INT64_T, last, start, count,
                           MPI_INT64_T, MPI_NO_OP, w.win);
        MPI_Win_flush(last, w.win);
        CHECK_EQUAL(values[0] / half, 2 * turn + turn % 2);
        for (int i = 1; i < count; i++) CHECK_EQUAL(values[i] / half, 2 * turn);
    }
    epoch_end(w.win, BY_LOCK_ALL);
    window_close(&w);
    free(values);
}

static void short_origin_fetches_the_whole_target(const window *w) {
    int *mine = (int *)w->base, ten = 10, old[3];
    for (int i = 0; i < 3; i++) mine[i] = i + 1;
    epoch_begin(w->win, BY_FENCE);
    MPI_Get_accumulate(&ten, 1, MPI_INT, old, 3, MPI_INT, right, at(w, right, 0), 3, MPI_INT,
                       MPI_SUM, w->win);
    epoch_end(w->win, BY_FENCE);
    CHECK(old[0] == 1 && old[1] == 2 && old[2] == 3 && mine[0] == 11 && mine[1] == 2 &&
          mine[2] == 3);
}

// The part that is only fetched is long, so it may go another way than the part that changes.
static void a_request_covers_all_that_a_short_origin_fetches(flavor kind) {
    enum { COUNT = 1 << 18 };
    window w = window_open(kind, COUNT * sizeof(int));
    int *mine = (int *)w.base, *old = calloc(COUNT, sizeof *old), ten = 10, wrong = 0;
    for (int i = 0; i < COUNT; i++) mine[i] = i + 1;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Request request;
    MPI_Win_lock(MPI_LOCK_SHARED, right, 0, w.win);
    MPI_Rget_accumulate(&ten, 1, MPI_INT, old, COUNT, MPI_INT, right, at(&w, right, 0), COUNT,
                        MPI_INT, MPI_SUM, w.win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int i = COUNT; i-- > 0;) wrong += old[i] != i + 1;
    CHECK_EQUAL(wrong, 0);
    MPI_Win_unlock(right, w.win);
    free(old);
    window_close(&w);
}

int main(void) {
    test_start();
    for (flavor kind = 0; kind < FLAVORS; kind++) {
        window w = window_open(kind, WINDOW_BYTES);
        exact_on_awkward_types(&w);
        for (size_t skew = 0; skew <= 3; skew += 3) {
            clear(&w);
            long_and_single_updates_mix(&w, skew);
        }
        clear(&w);
        compare_and_swap_counts(&w);
        clear(&w);
        one_origin_keeps_its_order(&w);
        short_origin_fetches_the_whole_target(&w);
        window_close(&w);
        a_request_covers_all_that_a_short_origin_fetches(kind);
        long_replacements_and_reads_are_atomic(kind);
    }
    return test_finish();
}

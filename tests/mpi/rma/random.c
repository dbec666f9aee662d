// Random epochs, operations and datatypes, against a sequential model that every rank runs alike.
// TEST_SEED picks another sequence, and TEST_ROUNDS a longer one.
// ranks: 4
// routes: all hostile hostile-mixed
#include "shapes.h"

// In an epoch each slot of a window has one user: an origin's put or get, a chain of one origin's
// accumulates, or sums from all origins. So the outcome does not depend on timing.
enum { SLOTS = 6, SLOT_WORDS = 12000, WORDS = SLOTS * SLOT_WORDS, MAX_PENDING = 512, RECENT = 8 };

static uint64_t model[MAX_RANKS][WORDS];

typedef enum { PUT, GET, ACCUMULATE, GET_ACCUMULATE, COMPARE_AND_SWAP } verb;

// The buffers of this rank's operations in the current epoch.
static struct pending {
    uint64_t origin[SLOT_WORDS], result[SLOT_WORDS], expected[SLOT_WORDS];
    MPI_Request request;
} * pending[MAX_PENDING];
static size_t pending_count;

static const MPI_Op ops[] = {MPI_SUM, MPI_PROD, MPI_BXOR, MPI_MAX, MPI_REPLACE, MPI_NO_OP};

static uint64_t combine(MPI_Op op, uint64_t old, uint64_t operand) {
    if (op == MPI_SUM) return old + operand;
    if (op == MPI_PROD) return old * operand;
    if (op == MPI_BXOR) return old ^ operand;
    if (op == MPI_MAX) return old > operand ? old : operand;
    return op == MPI_REPLACE ? operand : old;
}

static void call(verb what, struct pending *mine, const shape sides[3], int target, MPI_Aint start,
                 MPI_Op op, MPI_Win win, bool tracked) {
    shape o = sides[0], r = sides[1], t = sides[2];
    uint64_t *from = mine->origin, *into = mine->result;
    MPI_Request *request = &mine->request;
#define EITHER(plain, with_request, ...)                                                           \
    (tracked ? with_request(__VA_ARGS__, win, request) : plain(__VA_ARGS__, win))
    if (what == PUT)
        EITHER(MPI_Put, MPI_Rput, from, o.copies, o.type, target, start, t.copies, t.type);
    if (what == GET)
        EITHER(MPI_Get, MPI_Rget, into, r.copies, r.type, target, start, t.copies, t.type);
    if (what == ACCUMULATE)
        EITHER(MPI_Accumulate, MPI_Raccumulate, from, o.copies, o.type, target, start, t.copies,
               t.type, op);
    if (what == GET_ACCUMULATE)
        EITHER(MPI_Get_accumulate, MPI_Rget_accumulate, from, o.copies, o.type, into, r.copies,
               r.type, target, start, t.copies, t.type, op);
    if (what == COMPARE_AND_SWAP)
        MPI_Compare_and_swap(from + sides[0].places[0], from + SLOT_WORDS - 1,
                             into + sides[1].places[0], MPI_UINT64_T, target,
                             start + 8 * sides[2].places[0], win);
}

// The shapes of an origin, a result and a target. Some are used again, and the others are freed
// while their operations may still be under way.
static shape recent[RECENT][3];

static void forget(shape sides[3]) {
    for (int side = 0; side < 3 && sides[side].words; side++) shape_free(&sides[side]);
}

static const shape *draw_sides(int most_words) {
    shape *sides = recent[below(RECENT)];
    if (sides->words && sides->words <= most_words && !below(3)) return sides;
    forget(sides);
    int words = 1 + below(most_words);
    if (words > 24 && below(2)) words -= words % 24; // many divisors make for deep types
    for (int side = 0; side < 3; side++) sides[side] = draw_shape(words, SLOT_WORDS - 1);
    return sides;
}

static void operate(const window *w, bool is_passive, int origin, int target, int slot, verb what,
                    MPI_Op op) {
    static const int limits[] = {1, 1, 8, 8, 100, 500, SLOT_WORDS / 3};
    const shape *sides = draw_sides(
        what == COMPARE_AND_SWAP ? 1 : limits[below(w->kind == WORD_MODE ? 4 : LENGTH(limits))]);
    struct pending *mine = origin == rank ? must_allocate(sizeof *mine) : NULL;
    bool matches = what != COMPARE_AND_SWAP || below(2), tracked = is_passive && below(2),
         flushes = is_passive && !below(8);
    for (int i = 0; i < sides->words; i++) {
        uint64_t *word = &model[target][slot * SLOT_WORDS + sides[2].places[i]],
                 operand = test_random(&random_state);
        if (mine) mine->origin[sides[0].places[i]] = operand;
        if (mine && what == COMPARE_AND_SWAP) mine->origin[SLOT_WORDS - 1] = *word + !matches;
        if (mine && what != PUT && what != ACCUMULATE) mine->expected[sides[1].places[i]] = *word;
        if (matches) *word = combine(op, *word, operand);
    }
    if (!mine) return;
    CHECK(pending_count < MAX_PENDING);
    pending[pending_count++] = mine;
    mine->request = MPI_REQUEST_NULL;
    call(what, mine, sides, target, at(w, target, 8 * (size_t)slot * SLOT_WORDS), op, w->win,
         tracked);
    if (!flushes) return;
    MPI_Win_flush_local(target, w->win);
    CHECK(memcmp(mine->result, mine->expected, sizeof mine->result) == 0);
    memset(mine->origin, 0, sizeof mine->origin);
}

static void use_slot(const window *w, bool is_passive, int target, int slot) {
    int origin = below(ranks), use = below(5);
    if (use == 0) operate(w, is_passive, origin, target, slot, PUT, MPI_REPLACE);
    if (use == 1) operate(w, is_passive, origin, target, slot, GET, MPI_NO_OP);
    for (int each = 0; use == 2 && each < ranks; each++)
        operate(w, is_passive, each, target, slot, ACCUMULATE, MPI_SUM);
    for (int length = use == 3 ? 1 + below(5) : 0; length > 0; length--) {
        verb what = ACCUMULATE + below(3);
        MPI_Op op = what == COMPARE_AND_SWAP
                        ? MPI_REPLACE
                        : ops[below((int)(sizeof ops / sizeof(MPI_Op)) - (what == ACCUMULATE))];
        operate(w, is_passive, origin, target, slot, what, op);
    }
}

static void run_epoch(const window *w) {
    epoch_kind kind = below(EPOCH_KINDS);
    epoch_begin(w->win, kind);
    for (int slot = 0; slot < SLOTS; slot++)
        for (int target = 0; target < ranks; target++) use_slot(w, kind >= BY_LOCK, target, slot);
    epoch_end(w->win, kind);
    while (pending_count > 0) {
        struct pending *done = pending[--pending_count];
        MPI_Wait(&done->request, MPI_STATUS_IGNORE);
        CHECK(memcmp(done->result, done->expected, sizeof done->result) == 0);
        free(done);
    }
    CHECK(memcmp(w->base, model[rank], sizeof model[rank]) == 0);
}

int main(void) {
    test_start();
    long seed = test_setting("TEST_SEED", 1), rounds = test_setting("TEST_ROUNDS", 6);
    random_state = (uint64_t)seed;
    for (flavor kind = 0; kind < FLAVORS; kind++) {
        window w = window_open(kind, sizeof model[0]);
        memset(model, 0, (size_t)ranks * sizeof model[0]);
        for (long round = 0; round < rounds; round++) {
            char context[96];
            snprintf(context, sizeof context, "%s, seed %ld, epoch %ld", flavor_names[kind], seed,
                     round);
            test_context = context;
            run_epoch(&w);
            test_context = "";
        }
        window_close(&w);
    }
    for (int i = 0; i < RECENT; i++) forget(recent[i]);
    return test_finish();
}

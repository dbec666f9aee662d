// A large operation on memory that is not mapped can go in several ways, and each kind tries them
// all now and then. So every kind is repeated here with new data, and every result is compared.
// ranks: 2 3
// routes: default no-cma mapped
#include "windows.h"

enum { ELEMENTS = 20 * 1024, ROOM = 2 * ELEMENTS, ROUNDS = 110, UNTOUCHED = -7 };

// Blocks of `length` ints, each followed by as large a gap. Listed ones come in falling order.
typedef struct {
    int length;
    bool is_listed;
} shape;

static const shape shapes[] = {{ELEMENTS}, {2048}, {2048, true}, {64}, {16, true}, {1}};

typedef struct {
    bool sends, fetches, is_atomic;
    MPI_Op op;
} action;

typedef struct {
    const window *w;
    action work;
    shape ours, theirs;
    MPI_Datatype our_type, their_type;
} trial;

static int operands[ROOM], results[ROOM];

static int place_in(shape blocks, int element) {
    int block = element / blocks.length, last = ELEMENTS / blocks.length - 1;
    return 2 * blocks.length * (blocks.is_listed ? last - block : block) + element % blocks.length;
}

static MPI_Datatype type_of(shape blocks) {
    static int starts[ELEMENTS];
    int count = ELEMENTS / blocks.length;
    for (int i = 0; i < count; i++) starts[i] = place_in(blocks, i * blocks.length);
    MPI_Datatype type;
    MPI_Type_create_indexed_block(count, blocks.length, starts, MPI_INT, &type);
    MPI_Type_commit(&type);
    return type;
}

static int operand(int round, int element) { return 1000 * element + round; }
static int content(int round, int element) { return 3 * element - round; }

static int outcome(const trial *t, int round, int element) {
    if (!t->work.sends) return content(round, element);
    return operand(round, element) + (t->work.op == MPI_SUM ? content(round, element) : 0);
}

static void fill(int *memory, shape blocks, int (*value)(int, int), int round) {
    for (int i = 0; i < ROOM; i++) memory[i] = UNTOUCHED;
    for (int i = 0; value && i < ELEMENTS; i++) memory[place_in(blocks, i)] = value(round, i);
}

// Checks an element, and makes it look like a gap.
static void take(int *element, int expected) {
    if (*element != expected) CHECK_EQUAL(*element, expected);
    *element = UNTOUCHED;
}

static void check_gaps(int *memory) {
    for (int i = 0; i < ROOM; i++) take(&memory[i], UNTOUCHED);
}

static void issue(const trial *t) {
    MPI_Aint where = at(t->w, right, 0);
    MPI_Datatype ours = t->our_type, theirs = t->their_type;
    MPI_Win win = t->w->win;
    if (t->work.is_atomic && t->work.fetches)
        MPI_Get_accumulate(operands, 1, ours, results, 1, ours, right, where, 1, theirs, t->work.op,
                           win);
    else if (t->work.is_atomic)
        MPI_Accumulate(operands, 1, ours, right, where, 1, theirs, t->work.op, win);
    else if (t->work.fetches)
        MPI_Get(results, 1, ours, right, where, 1, theirs, win);
    else
        MPI_Put(operands, 1, ours, right, where, 1, theirs, win);
}

// In some rounds the odd ranks leave MPI, so that their origins have to take an offer back.
static void run_round(const trial *t, int round) {
    int *memory = (int *)t->w->base;
    fill(memory, t->theirs, content, round);
    fill(operands, t->ours, operand, round);
    fill(results, t->ours, NULL, round);
    settle(t->w->win);
    if (round % 5 == 4 && rank % 2) usleep(300);
    issue(t);
    MPI_Win_flush_local(right, t->w->win);
    fill(operands, t->ours, NULL, round);
    for (int i = 0; t->work.fetches && i < ELEMENTS; i++)
        take(&results[place_in(t->ours, i)], content(round, i));
    check_gaps(results);
    settle(t->w->win);
    for (int i = 0; i < ELEMENTS; i++) take(&memory[place_in(t->theirs, i)], outcome(t, round, i));
    check_gaps(memory);
}

// Each way is tried for only a few operations in a row, so the shapes change with every round.
static void try_action(const window *w, action work, size_t first_shape) {
    for (size_t round = 0; round < ROUNDS * LENGTH(shapes); round++) {
        shape theirs = shapes[(first_shape + round) % LENGTH(shapes)];
        shape ours = round % 7 < 5 ? shapes[0] : shapes[round / 7 % LENGTH(shapes)];
        trial t = {w, work, ours, theirs, type_of(ours), type_of(theirs)};
        run_round(&t, (int)round);
        MPI_Type_free(&t.our_type);
        MPI_Type_free(&t.their_type);
    }
}

int main(void) {
    test_start();
    const action actions[] = {
        {true, false, false, MPI_REPLACE}, {false, true, false, MPI_NO_OP},
        {true, false, true, MPI_SUM},      {true, false, true, MPI_REPLACE},
        {false, true, true, MPI_NO_OP},    {true, true, true, MPI_SUM},
        {true, true, true, MPI_REPLACE},
    };
    window w = window_open(ON_MALLOC, sizeof operands);
    MPI_Win_lock_all(0, w.win);
    for (size_t i = 0; i < LENGTH(actions); i++) try_action(&w, actions[i], i);
    MPI_Win_unlock_all(w.win);
    window_close(&w);
    return test_finish();
}

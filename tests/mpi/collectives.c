// ranks: 1 2 5 11
// routes: default mixed ofi-tcp ofi-opx
// Random collectives, in random forms, sizes, layouts and roots, against their definitions.
#include "check.h"

enum { MOST_RANKS = 16, LARGE = 2100, ROOM = 2 * MOST_RANKS * (LARGE + 2) };

// The choices of one round, the same on every rank.
static struct {
    MPI_Comm comm;
    int rank, size, root, count;
    int form; // blocking, nonblocking, persistent
    bool in_place, ordered;
    int step; // between a buffer's values
    MPI_Datatype type;
    MPI_Op op;
} now;

static uint64_t seed, output[ROOM], input[ROOM];
static MPI_Datatype spaced;
static MPI_Op composition;

#define RUN(name, nonblocking_name, ...)                                                           \
    do {                                                                                           \
        MPI_Request request = MPI_REQUEST_NULL;                                                    \
        test_context = #name;                                                                      \
        if (now.form == 0) MPI_##name(__VA_ARGS__, now.comm);                                      \
        if (now.form == 1) MPI_##nonblocking_name(__VA_ARGS__, now.comm, &request);                \
        if (now.form == 2) MPI_##name##_init(__VA_ARGS__, now.comm, MPI_INFO_NULL, &request);      \
        finish(request);                                                                           \
    } while (0)

static void finish(MPI_Request request) {
    if (now.form == 2) MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (now.form == 2) MPI_Request_free(&request);
}

static int below(int limit) { return (int)(test_random(&seed) % (uint64_t)limit); }

static uint64_t value(int from, int index) {
    return test_random(&(uint64_t){(uint64_t)from << 32 | (uint64_t)index}) | (uint64_t)1 << 32;
}

// Composes maps x -> high * x + low, which is associative but not commutative.
static uint64_t compose(uint64_t a, uint64_t b) {
    return (a >> 32) * (b >> 32) << 32 | (uint32_t)((b >> 32) * a + b);
}

static void compose_all(void *in, void *inout, int *count, MPI_Datatype *type) {
    uint64_t *a = in, *b = inout;
    int step = *type == spaced ? 2 : 1;
    for (int i = 0; i < *count * step; i += step) b[i] = compose(a[i], b[i]);
}

static void fill(uint64_t *buffer, int at, int first, int count) {
    for (int i = 0; i < count; i++) buffer[(at + i) * now.step] = value(now.rank, first + i);
}

// The `count` values from `at` on must combine those from `first` on of the ranks `from` to `to`.
static void expect(int at, int first, int count, int from, int to) {
    for (int i = 0; i < count; i++) {
        uint64_t total = value(from, first + i);
        for (int next = from + 1; next <= to; next++)
            total = now.ordered ? compose(total, value(next, first + i))
                                : total + value(next, first + i);
        CHECK_EQUAL(input[(at + i) * now.step], total);
    }
}

// Returns the send buffer. In place, the values go to position `at` of the receive buffer.
static const void *source(bool may_be_in_place, int at, int count) {
    bool in_place = now.in_place && may_be_in_place;
    fill(in_place ? input : output, in_place ? at : 0, 0, count);
    return in_place ? MPI_IN_PLACE : output;
}

static void uniform_move(void) {
    int n = now.count, me = now.rank, root = now.root, kind = below(5);
    MPI_Datatype type = now.type;
    if (kind == 0) {
        fill(input, 0, 0, n);
        RUN(Bcast, Ibcast, input, n, type, root);
        expect(0, 0, n, root, root);
        fill(input, 0, 0, n * now.size);
        RUN(Bcast, Ibcast, input, n * now.size, type, root);
        expect(0, 0, n * now.size, root, root);
    } else if (kind == 1) {
        RUN(Gather, Igather, source(me == root, me * n, n), n, type, input, n, type, root);
        for (int from = 0; me == root && from < now.size; from++)
            expect(from * n, 0, n, from, from);
    } else if (kind == 2) {
        RUN(Scatter, Iscatter, source(false, 0, n * now.size), n, type, input, n, type, root);
        expect(0, me * n, n, root, root);
    } else if (kind == 3) {
        RUN(Allgather, Iallgather, source(true, me * n, n), n, type, input, n, type);
        for (int from = 0; from < now.size; from++) expect(from * n, 0, n, from, from);
    } else {
        RUN(Alltoall, Ialltoall, source(true, 0, n * now.size), n, type, input, n, type);
        for (int from = 0; from < now.size; from++) expect(from * n, me * n, n, from, from);
    }
}

static void varying(void) {
    int counts[MOST_RANKS] = {0}, starts[MOST_RANKS] = {0}, total = 0, kind = below(4);
    int me = now.rank, root = now.root;
    MPI_Datatype type = now.type;
    for (int i = 0; i < now.size; total += counts[i++]) {
        counts[i] = now.count + below(3);
        starts[i] = total;
    }
    int n = counts[me];
    if (kind == 0) {
        RUN(Gatherv, Igatherv, source(me == root, starts[me], n), n, type, input, counts, starts,
            type, root);
    } else if (kind == 1) {
        RUN(Allgatherv, Iallgatherv, source(true, starts[me], n), n, type, input, counts, starts,
            type);
    } else if (kind == 2) {
        RUN(Scatterv, Iscatterv, source(false, 0, total), counts, starts, type, input, n, type,
            root);
        expect(0, starts[me], n, root, root);
    } else {
        RUN(Reduce_scatter, Ireduce_scatter, source(true, 0, total), input, counts, type, now.op);
        expect(0, starts[me], n, 0, now.size - 1);
    }
    for (int from = 0; (kind == 1 || (kind == 0 && me == root)) && from < now.size; from++)
        expect(starts[from], 0, counts[from], from, from);
}

static void reduction(void) {
    int n = now.count * now.size + below(2), me = now.rank, last = now.size - 1, kind = below(5);
    MPI_Datatype type = now.type;
    if (kind == 0) {
        RUN(Reduce, Ireduce, source(me == now.root, 0, n), input, n, type, now.op, now.root);
        if (me == now.root) expect(0, 0, n, 0, last);
    } else if (kind == 1) {
        RUN(Allreduce, Iallreduce, source(true, 0, n), input, n, type, now.op);
        expect(0, 0, n, 0, last);
    } else if (kind == 2) {
        RUN(Scan, Iscan, source(true, 0, n), input, n, type, now.op);
        expect(0, 0, n, 0, me);
    } else if (kind == 3) {
        RUN(Exscan, Iexscan, source(true, 0, n), input, n, type, now.op);
        if (me > 0) expect(0, 0, n, 0, me - 1);
    } else {
        RUN(Reduce_scatter_block, Ireduce_scatter_block, source(true, 0, n), input, now.count, type,
            now.op);
        expect(0, me * now.count, now.count, 0, last);
    }
}

static void random_round(void) {
    now.root = below(now.size);
    now.count = below(6) ? below(5) : LARGE;
    now.form = below(3);
    now.in_place = below(2);
    now.ordered = below(3) == 0;
    now.op = now.ordered ? composition : MPI_SUM;
    now.step = 1 + below(2);
    now.type = now.step == 1 ? MPI_UINT64_T : spaced;
    memset(input, 0, (size_t)(2 * now.size * (now.count + 2)) * sizeof *input);
    void (*const families[])(void) = {uniform_move, varying, reduction};
    families[below(LENGTH(families))]();
}

// Enough of them that the communicator moves on to shared memory.
static void small_reductions_repeat(void) {
    test_context = "repeated";
    for (int round = 0; round < 30; round++) {
        struct {
            double value;
            int rank;
        } best[2] = {{(now.rank + round) % now.size, now.rank}, {0, now.rank}};
        MPI_Allreduce(MPI_IN_PLACE, best, 2, MPI_DOUBLE_INT, MPI_MINLOC, now.comm);
        CHECK(best[0].value == 0 && (best[0].rank + round) % now.size == 0 && best[1].rank == 0);
        if (round % 3 == 0) MPI_Barrier(now.comm);
    }
}

static void bad_arguments_are_named(void) {
    MPI_Comm_set_errhandler(now.comm, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Bcast(input, 1, MPI_INT, now.size, now.comm), MPI_ERR_ROOT);
    CHECK_ERROR(MPI_Allreduce(output, input, 1, MPI_DOUBLE, MPI_BOR, now.comm), MPI_ERR_OP);
    CHECK_ERROR(MPI_Allreduce(input, input, 1, MPI_INT, MPI_SUM, now.comm), MPI_ERR_BUFFER);
    CHECK_ERROR(MPI_Allgather(output, 2, MPI_INT, input, 1, MPI_INT, now.comm), MPI_ERR_TRUNCATE);
}

int main(void) {
    test_start();
    CHECK(ranks <= MOST_RANKS);
    seed = (uint64_t)test_setting("SEED", ranks);
    MPI_Type_create_resized(MPI_UINT64_T, 0, 2 * sizeof(uint64_t), &spaced);
    MPI_Type_commit(&spaced);
    MPI_Op_create(compose_all, false, &composition);
    // In this order, neighbours are on different nodes.
    MPI_Comm_split(MPI_COMM_WORLD, 0, rank % ((ranks + 1) / 2), &now.comm);
    MPI_Comm_rank(now.comm, &now.rank);
    MPI_Comm_size(now.comm, &now.size);
    small_reductions_repeat();
    for (long round = test_setting("ROUNDS", 150); round > 0; round--) random_round();
    bad_arguments_are_named();
    MPI_Comm_free(&now.comm);
    MPI_Op_free(&composition);
    MPI_Type_free(&spaced);
    return test_finish();
}

#include "measure.h"

#include "boot/boot.h"
#include "first_rank.h"
#include "watchdog.h"

enum {
    SMALL_BYTES = 8,
    // The parts of each rank's window. Gets read a part that no put touches, so that a faulty get
    // can be told from a faulty put.
    CONSTANT_AT = 0,
    SCRATCH_AT = LARGE_BYTES,
    COUNTER_AT = 2 * LARGE_BYTES,
    WINDOW_BYTES = COUNTER_AT + sizeof(uint64_t),
    // Sampling ends early on a slow link.
    FEWEST_SAMPLES = 3,
    MOST_SMALL_SAMPLES = 200,
    MOST_LARGE_SAMPLES = 10,
    ENOUGH_NS = 20000000,
};

static MPI_Win window;
static unsigned char *buffer; // of LARGE_BYTES

typedef struct {
    int node, rank;
} target;

// ---- Patterns

// Each word depends on its place and on the seed, so that misplaced and stale data both show.
static uint64_t pattern_word(uint64_t seed, size_t offset) {
    return (seed * LARGE_BYTES + offset + 1) * 0x9e3779b97f4a7c15;
}

// Inverted, it differs from the pattern in every byte.
static void fill(unsigned char *memory, size_t bytes, uint64_t seed, bool inverted) {
    for (size_t offset = 0; offset < bytes; offset += sizeof(uint64_t)) {
        uint64_t word = inverted ? ~pattern_word(seed, offset) : pattern_word(seed, offset);
        memcpy(memory + offset, &word, sizeof word);
    }
}

static bool buffer_holds(size_t bytes, uint64_t seed) {
    for (size_t offset = 0; offset < bytes; offset += sizeof(uint64_t))
        if (memcmp(buffer + offset, &(uint64_t){pattern_word(seed, offset)}, sizeof(uint64_t)) != 0)
            return false;
    return true;
}

// ---- Operations. Each is complete on return, and gives its time in nanoseconds.

static uint64_t begin(const char *activity, target to) {
    watch_link(activity, to.node);
    return fs_now_ns();
}

static uint64_t complete(target to, uint64_t began_ns) {
    watchdog_check(MPI_Win_flush(to.rank, window));
    return fs_now_ns() - began_ns;
}

static uint64_t put(target to, int bytes) {
    uint64_t began_ns = begin("a put", to);
    watchdog_check(MPI_Put(buffer, bytes, MPI_BYTE, to.rank, SCRATCH_AT, bytes, MPI_BYTE, window));
    return complete(to, began_ns);
}

static uint64_t get(target to, MPI_Aint at, int bytes) {
    uint64_t began_ns = begin("a get", to);
    watchdog_check(MPI_Get(buffer, bytes, MPI_BYTE, to.rank, at, bytes, MPI_BYTE, window));
    return complete(to, began_ns);
}

static uint64_t increment(target to, uint64_t *previous) {
    static const uint64_t one = 1;
    uint64_t began_ns = begin("an atomic", to);
    watchdog_check(
        MPI_Fetch_and_op(&one, previous, MPI_UINT64_T, to.rank, COUNTER_AT, MPI_SUM, window));
    return complete(to, began_ns);
}

// ---- Tests. Each returns whether the data was right.

// The best sample is the one that the rest of the machine has disturbed least.
typedef struct {
    int count;
    uint64_t total_ns, best_ns;
} samples;

static bool wants_more(const samples *taken, int bytes) {
    int most = bytes == SMALL_BYTES ? MOST_SMALL_SAMPLES : MOST_LARGE_SAMPLES;
    return taken->count < FEWEST_SAMPLES || (taken->count < most && taken->total_ns < ENOUGH_NS);
}

// The first pays for the connection and the target's key, so it does not count towards the total.
static void add_sample(samples *taken, uint64_t ns) {
    bool is_first = taken->count++ == 0;
    taken->best_ns = is_first ? ns : FS_MIN(taken->best_ns, ns);
    if (!is_first) taken->total_ns += ns;
}

static bool reads_pattern(target to, MPI_Aint at, int bytes, uint64_t seed) {
    fill(buffer, (size_t)bytes, seed, true);
    get(to, at, bytes);
    return buffer_holds((size_t)bytes, seed);
}

static bool test_get(target to, int bytes, samples *taken) {
    while (wants_more(taken, bytes)) add_sample(taken, get(to, CONSTANT_AT, bytes));
    return reads_pattern(to, CONSTANT_AT, bytes, (uint64_t)to.rank);
}

static bool test_put(target to, int bytes, samples *taken) {
    uint64_t seed;
    fs_random_bytes(&seed, sizeof seed);
    fill(buffer, (size_t)bytes, seed, true);
    add_sample(taken, put(to, bytes));
    fill(buffer, (size_t)bytes, seed, false);
    while (wants_more(taken, bytes)) add_sample(taken, put(to, bytes));
    return reads_pattern(to, SCRATCH_AT, bytes, seed);
}

static bool test_atomic(target to, int bytes, samples *taken) {
    uint64_t first = 0, previous = 0;
    add_sample(taken, increment(to, &first));
    while (wants_more(taken, bytes)) {
        uint64_t expected = first + (uint64_t)taken->count;
        add_sample(taken, increment(to, &previous));
        if (previous != expected) return false;
    }
    return true;
}

// Puts are checked by gets, so gets come first.
static const struct test {
    measure measure;
    bool (*run)(target to, int bytes, samples *taken);
    int bytes;
    const char *fault;
} tests[MEASURES] = {
    {GET_LATENCY, test_get, SMALL_BYTES, "a small get returned wrong bytes"},
    {LARGE_GET, test_get, LARGE_BYTES, "a get of 1 MiB returned wrong bytes"},
    {PUT_LATENCY, test_put, SMALL_BYTES, "a small put stored wrong bytes"},
    {LARGE_PUT, test_put, LARGE_BYTES, "a put of 1 MiB stored wrong bytes"},
    {ATOMIC_LATENCY, test_atomic, SMALL_BYTES, "a fetch-and-add returned a wrong count"},
};

// It works on a copy, because a thread that takes over may read the link while this one is watched.
void measure_link(link_facts *link) {
    target to = {link->to, link->to == fs_job.node ? fs_job.size - 1 : first_rank_of(link->to)};
    link_facts result = *link;
    result.state = LINK_CHECKED;
    for (const struct test *test = tests; test < tests + MEASURES; test++) {
        samples taken = {0};
        if (!test->run(to, test->bytes, &taken)) {
            result.state = LINK_CORRUPTS;
            COPY_TEXT(result.cause, test->fault);
            break;
        }
        double ns = (double)FS_MAX(taken.best_ns, 1), *best = &result.best_ns[test->measure];
        if (result.measurements == 0 || ns < *best) *best = ns;
    }
    result.measurements++;
    watch_nothing();
    *link = result;
}

// ---- The window

// The hint lets atomics use the card's own, where it has them.
static unsigned char *allocate_window(void) {
    MPI_Info hints;
    unsigned char *base;
    watchdog_check(MPI_Info_create(&hints));
    watchdog_check(MPI_Info_set(hints, "mpi_accumulate_granularity", "8"));
    watchdog_check(MPI_Win_allocate(WINDOW_BYTES, 1, hints, MPI_COMM_WORLD, &base, &window));
    watchdog_check(MPI_Info_free(&hints));
    watchdog_check(MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN));
    return base;
}

void measure_open(char component[WORD_BYTES]) {
    watch_collective("the creation of a window");
    unsigned char *base = allocate_window();
    watchdog_check(MPI_Win_lock_all(MPI_MODE_NOCHECK, window));
    if (fs_job.node_index == 0 || fs_job.rank == fs_job.size - 1)
        fill(base + CONSTANT_AT, LARGE_BYTES, (uint64_t)fs_job.rank, false);
    memset(base + COUNTER_AT, 0, sizeof(uint64_t));
    watchdog_check(MPI_Win_sync(window));
    if (fs_job.node_index == 0) watchdog_check(MPI_Alloc_mem(LARGE_BYTES, MPI_INFO_NULL, &buffer));

    MPI_Info used;
    char name[WORD_BYTES] = "";
    watchdog_check(MPI_Win_get_info(window, &used));
    watchdog_check(MPI_Info_get_string(used, "farside_osc", &(int){WORD_BYTES}, name, &(int){0}));
    watchdog_check(MPI_Info_free(&used));
    watch_nothing();
    memcpy(component, name, sizeof name);
}

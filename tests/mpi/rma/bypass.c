// What each common operation costs on RDMA once it is warm, with no hint and on memory from malloc;
// and which of them complete while the target's process is stopped. A test that needs the target
// hangs. Soft-RoCE counts packets, and the double counts work requests and registrations.
// routes: double roce-verbs
// env: DOUBLE_PROFILE=connectx6
#include "devices.h"
#include "windows.h"

#include <signal.h>

enum { ORIGIN, TARGET };
enum {
    MIB = 1 << 20,
    TABLE = 4096,
    TABLE_WORDS = 32768,
    REALS = MIB / 2,
    BULK = MIB,
    BYTES = 2 * MIB
};

static window w;
static char *buffer;
static uint64_t seed = 1;

static void flush(void) { MPI_Win_flush(TARGET, w.win); }

static void put(int bytes) {
    MPI_Put(buffer, bytes, MPI_BYTE, TARGET, at(&w, TARGET, BULK), bytes, MPI_BYTE, w.win);
    flush();
}

static void get(int bytes) {
    MPI_Get(buffer, bytes, MPI_BYTE, TARGET, at(&w, TARGET, BULK), bytes, MPI_BYTE, w.win);
    flush();
}

static void put_adjacent_words(int count) {
    for (int i = 0; i < count; i++)
        MPI_Put(buffer, 8, MPI_BYTE, TARGET, at(&w, TARGET, BULK + 8 * i), 8, MPI_BYTE, w.win);
    flush();
}

static void put_column(int count) {
    MPI_Datatype column;
    MPI_Type_vector(count, 1, 2, MPI_DOUBLE, &column);
    MPI_Type_commit(&column);
    MPI_Put(buffer, count, MPI_DOUBLE, TARGET, at(&w, TARGET, BULK), 1, column, w.win);
    MPI_Type_free(&column);
    flush();
}

static void fetch_add(int words) {
    size_t offset = words == 1 ? 0 : TABLE + 8 * (test_random(&seed) % words);
    fetch_and_flush(&w, TARGET, offset, MPI_SUM, 1);
}

static void read_word(int offset) { fetch_and_flush(&w, TARGET, offset, MPI_NO_OP, 0); }

static void fetch_add_int(int offset) {
    int old;
    MPI_Fetch_and_op(&offset, &old, MPI_INT, TARGET, at(&w, TARGET, offset), MPI_SUM, w.win);
    flush();
}

static void compare_and_swap(int offset) {
    int64_t zero = 0, old;
    MPI_Compare_and_swap(&zero, &zero, &old, MPI_INT64_T, TARGET, at(&w, TARGET, offset), w.win);
    flush();
}

static void accumulate(int count) {
    MPI_Accumulate(buffer, count, MPI_DOUBLE, TARGET, at(&w, TARGET, REALS), count, MPI_DOUBLE,
                   MPI_SUM, w.win);
    flush();
}

static void message(int bytes) {
    if (rank == ORIGIN)
        MPI_Ssend(buffer, bytes, MPI_BYTE, TARGET, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(buffer, bytes, MPI_BYTE, ORIGIN, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

// Of both ranks for soft-RoCE, and of the origin for the double.
typedef struct {
    double packets, sends, requests, doorbells, registrations;
} bill;

static const struct row {
    const char *name;
    void (*run)(int argument);
    int argument, repeats;
    bill most;
} rows[] = {
    {"a small put", put, 8, 20, {4, 0, 2, 2}},
    {"a small get", get, 8, 20, {2, 0, 1, 1}},
    {"adjacent puts", put_adjacent_words, 64, 5, {16, 0, 6, 2}},
    {"a large put", put, MIB, 2, {264, 0, 2, 2}},
    {"a large get", get, MIB, 2, {258, 0, 1, 1}},
    {"a column", put_column, 1024, 5, {10, 2, 1, 1}},
    {"fetch-and-add", fetch_add, 1, 40, {2, 0, 1, 1}},
    {"an atomic read", read_word, 0, 20, {2, 0, 1, 1}},
    {"a hash table", fetch_add, TABLE_WORDS, 200, {2.2, 0.1, 1.1, 1.1}},
    {"a narrow atomic", fetch_add_int, 256, 20, {4, 2, 1, 1}},
    {"compare-and-swap", compare_and_swap, 128, 100, {2, 0, 1, 1}},
    {"a long accumulate", accumulate, 8192, 5, {28, 3, 1, 1}},
    {"a large message", message, MIB, 2, {268, 3.5, 1, 1}},
};

static double hardware_counter(const char *name) {
    char path[256], text[32] = "";
    snprintf(path, sizeof path, "/sys/class/infiniband/%s/ports/1/hw_counters/%s",
             getenv("FARSIDE_RDMA_DEVICE"), name);
    FILE *file = fopen(path, "re");
    CHECK(file && fgets(text, sizeof text, file));
    fclose(file);
    return strtod(text, NULL);
}

static bill read_bill(void) {
    const double_traffic *posted = symbol_of_double("double_posted");
    const atomic_size_t *registrations = symbol_of_double("double_registrations");
    if (posted)
        return (bill){0, (double)posted->sends, (double)posted->requests, (double)posted->doorbells,
                      (double)*registrations};
    usleep(50000); // for the last acknowledgement, and because the kernel caches the counters
    return (bill){hardware_counter("sent_pkts"), hardware_counter("rdma_recvs")};
}

static void repeat(const struct row *row) {
    for (int i = 0; i < row->repeats; i++) row->run(row->argument);
}

static bool is_stopped(int pid) {
    char path[64], text[256] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    FILE *file = fopen(path, "re");
    CHECK(file && fgets(text, sizeof text, file));
    fclose(file);
    return strstr(text, ") T ");
}

static void run_on_stopped_target(const struct row *row, int pid) {
    kill(pid, SIGSTOP);
    while (!is_stopped(pid)) usleep(1000);
    row->run(row->argument);
    kill(pid, SIGCONT);
}

#define CHECK_WITHIN(item)                                                                         \
    if (after.item - before.item > row->most.item * row->repeats)                                  \
    test_fail(__FILE__, __LINE__, "%g " #item " for each, not %g",                                 \
              (after.item - before.item) / row->repeats, row->most.item)

static void measure(const struct row *row, int target_pid) {
    test_context = row->name;
    repeat(row);
    usleep(10000); // a range that was just recalled rests for a moment
    repeat(row);
    bill before = read_bill();
    repeat(row);
    bill after = read_bill();
    CHECK_WITHIN(packets);
    CHECK_WITHIN(sends);
    CHECK_WITHIN(requests);
    CHECK_WITHIN(doorbells);
    CHECK_WITHIN(registrations);
    if (row->most.sends == 0) run_on_stopped_target(row, target_pid);
}

static void check_flavor(flavor kind, int target_pid) {
    w = window_open(kind, BYTES);
    epoch_begin(w.win, BY_LOCK_ALL);
    for (const struct row *row = rows; row < rows + LENGTH(rows); row++) {
        if (kind != ON_MALLOC && row->run != fetch_add && row->run != compare_and_swap) continue;
        if (rank == ORIGIN) measure(row, target_pid);
        for (int i = 0; rank == TARGET && row->run == message && i < 3; i++) repeat(row);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    epoch_end(w.win, BY_LOCK_ALL);
    window_close(&w);
}

// The message leaves the connection busy, since nothing polls for its completion.
static void check_lone_put(const double_traffic *posted) {
    w = window_open(ON_MALLOC, BULK + 8);
    test_context = "a lone put";
    epoch_begin(w.win, BY_LOCK_ALL);
    if (rank == ORIGIN) {
        put(8);
        MPI_Send(NULL, 0, MPI_BYTE, TARGET, 0, MPI_COMM_WORLD);
        long before = posted->rdma_bytes[0];
        MPI_Put(buffer, 8, MPI_BYTE, TARGET, 0, 8, MPI_BYTE, w.win);
        CHECK_EQUAL(posted->rdma_bytes[0] - before, 8);
    } else {
        message(0);
    }
    epoch_end(w.win, BY_LOCK_ALL);
    window_close(&w);
}

// With the hint, the first atomic is already the NIC's. Without orderings, a burst of them on one
// word shares a doorbell.
static void check_hints(const double_traffic *posted) {
    enum { BURST = 16 };
    int64_t one = 1, old[BURST];
    w = window_open(ALLOCATED, 8);
    MPI_Info info = info_with("accumulate_ops", "same_op");
    MPI_Info_set(info, "accumulate_ordering", "none");
    MPI_Win_set_info(w.win, info);
    MPI_Info_free(&info);
    test_context = "hints";
    MPI_Win_fence(0, w.win);
    long atomics = posted->atomics, doorbells = 0;
    for (int i = 0; rank == ORIGIN && i < BURST; i++) {
        MPI_Fetch_and_op(&one, &old[i], MPI_INT64_T, TARGET, 0, MPI_SUM, w.win);
        if (i == 0) doorbells = posted->doorbells;
    }
    if (rank == ORIGIN) CHECK(posted->doorbells - doorbells <= 1);
    MPI_Win_fence(0, w.win);
    CHECK_EQUAL(rank == ORIGIN ? posted->atomics - atomics : *(int64_t *)w.base, BURST);
    window_close(&w);
}

int main(void) {
    test_start();
    if (!system_allows_a_cache())
        return test_skip("this system denies userfaultfd, so nothing is cached");
    int target_pid = getpid();
    MPI_Bcast(&target_pid, 1, MPI_INT, TARGET, MPI_COMM_WORLD);
    buffer = must_allocate(MIB);
    check_flavor(ON_MALLOC, target_pid);
    check_flavor(DYNAMIC, target_pid);
    check_flavor(ALLOCATED, target_pid);
    const double_traffic *posted = symbol_of_double("double_posted");
    if (posted) check_lone_put(posted);
    if (posted) check_hints(posted);
    free(buffer);
    return test_finish();
}

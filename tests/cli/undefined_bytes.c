// undefined_bytes [FILE]: a correct program for memcheck. It receives into memory that it never
// wrote and branches on what came, and it sends undefined bytes, as any padded structure does. With
// a FILE it does so only through that file. Bytes that nothing wrote must stay undefined.
#include "../mpi/rma/windows.h"

#include <mpi-ext.h>
#include <valgrind/memcheck.h>

enum { LARGEST = 600 * 1024, SPARE = 64, BYTES = LARGEST + SPARE };
// Each is past a size at which some route changes its method.
static const int sizes[] = {8, 3000, 40000, LARGEST};

static char *undefined(void) {
    char *memory = malloc(BYTES);
    CHECK(memory);
    return memory;
}

static char *filled(int value) { return memset(undefined(), value, BYTES); }

static void check_holds(const char *memory, int bytes, int value) {
    CHECK(VALGRIND_CHECK_MEM_IS_DEFINED(memory, bytes) == 0);
    CHECK(memory[0] == value && memory[bytes - 1] == value);
}

// The answer is 0 on a rank that runs without memcheck.
static void check_undefined(const char *byte) {
    unsigned char bits = 0;
    CHECK(VALGRIND_GET_VBITS(byte, &bits, 1) == 0 || bits == 0xff);
}

// Undefined bytes go first, and leave their mark in every buffer on the way.
static void messages(int bytes, int to, int from) {
    char *nothing = undefined(), *given = filled(7), *got = undefined();
    for (int round = 0; round < 4; round++) {
        VALGRIND_MAKE_MEM_UNDEFINED(got, BYTES);
        MPI_Sendrecv(round % 2 ? given : nothing, bytes, MPI_BYTE, to, 0, got, BYTES, MPI_BYTE,
                     from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (round % 2) check_holds(got, bytes, 7);
        check_undefined(got + bytes);
    }
    free(nothing), free(given), free(got);
}

// A communicator that is used this often gets shared memory, which later serves other things.
static void collectives(void) {
    MPI_Comm comm;
    char *data = undefined();
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    for (int round = 0; round < 24; round++) {
        long double *one = (long double *)data, sum;
        VALGRIND_MAKE_MEM_UNDEFINED(data, BYTES);
        MPI_Bcast(data, 48, MPI_BYTE, round % ranks, comm);
        *one = 1;
        MPI_Allreduce(one, &sum, 1, MPI_LONG_DOUBLE, MPI_SUM, comm);
        CHECK(sum == ranks);
    }
    MPI_Comm_free(&comm);
    free(data);
}

static void put(const window *w, const char *data, int bytes, epoch_kind epoch) {
    epoch_begin(w->win, epoch);
    MPI_Put(data, bytes, MPI_BYTE, right, at(w, right, 0), bytes, MPI_BYTE, w->win);
    epoch_end(w->win, epoch);
    MPI_Win_sync(w->win);
}

static void get(const window *w, char *data, int bytes, epoch_kind epoch) {
    VALGRIND_MAKE_MEM_UNDEFINED(data, BYTES);
    epoch_begin(w->win, epoch);
    MPI_Get(data, bytes, MPI_BYTE, right, at(w, right, 0), bytes, MPI_BYTE, w->win);
    epoch_end(w->win, epoch);
    check_undefined(data + bytes);
}

static void transfers(const window *w, int bytes, epoch_kind epoch) {
    char *nothing = undefined(), *given = filled(7), *got = undefined();
    put(w, given, bytes, epoch);
    check_holds(w->base, bytes, 7);
    put(w, nothing, bytes, epoch);
    get(w, got, bytes, epoch);
    if (w->kind != DYNAMIC) {
        memset(w->base, 5, bytes);
        get(w, got, bytes, epoch);
        check_holds(got, bytes, 5);
        memcpy(w->base, nothing, bytes);
    }
    put(w, given, bytes, epoch);
    check_holds(w->base, bytes, 7);
    get(w, got, bytes, epoch);
    check_holds(got, bytes, 7);
    free(nothing), free(given), free(got);
}

static void atomics(const window *w) {
    int64_t one = 1, old[2];
    MPI_Aint word = at(w, right, 0);
    MPI_Win_lock_all(0, w->win);
    MPI_Accumulate(&one, 1, MPI_INT64_T, right, word, 1, MPI_INT64_T, MPI_REPLACE, w->win);
    MPI_Fetch_and_op(&one, &old[0], MPI_INT64_T, right, word, MPI_SUM, w->win);
    MPI_Compare_and_swap(&one, &(int64_t){2}, &old[1], MPI_INT64_T, right, word, w->win);
    MPIX_Put_notify(&one, 1, MPI_INT64_T, right, word + 8, 1, MPI_INT64_T, 0, w->win);
    MPIX_Win_notify_wait(0, 1, w->win);
    CHECK(((int64_t *)w->base)[1] == 1);
    MPI_Win_unlock_all(w->win);
    CHECK(old[0] == 1 && old[1] == 2);
}

static window open_undefined(flavor kind) {
    window w = {.kind = kind};
    if (kind != ON_MALLOC && kind != DYNAMIC) return window_open(kind, BYTES);
    test_context = flavor_names[kind];
    w.base = undefined();
    if (kind == ON_MALLOC) {
        MPI_Win_create(w.base, BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &w.win);
        return w;
    }
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &w.win);
    MPI_Win_attach(w.win, w.base, BYTES);
    MPI_Allgather(&w.base, 1, MPI_AINT, w.starts, 1, MPI_AINT, MPI_COMM_WORLD);
    return w;
}

static void windows(flavor kind) {
    window w = open_undefined(kind);
    for (size_t i = 0; i < LENGTH(sizes); i++) transfers(&w, sizes[i], (i + kind) % EPOCH_KINDS);
    atomics(&w);
    bool has_device =
        window_reports(w.win, "farside_osc", "rdma") || window_reports(w.win, "farside_osc", "ucx");
    if ((kind == ON_MALLOC || kind == DYNAMIC) && !has_device) check_undefined(w.base + LARGEST);
    window_close(&w);
}

static void read_in_the_background(const char *path) {
    MPI_File file;
    MPI_Request request;
    char *given = filled(7), *got = undefined();
    int mode = MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE;
    CHECK_ERROR(MPI_File_open(MPI_COMM_WORLD, path, mode, MPI_INFO_NULL, &file), MPI_SUCCESS);
    MPI_File_write_at(file, 0, given, LARGEST, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_iread_at(file, 0, got, BYTES, MPI_BYTE, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_holds(got, LARGEST, 7);
    check_undefined(got + LARGEST);
    MPI_File_close(&file);
    free(given), free(got);
}

static void save_an_unwritten_window(const char *path) {
    window w = open_undefined(ON_MALLOC);
    MPIX_Win_save(w.win, path);
    CHECK(remove(path) == 0);
    window_close(&w);
}

int main(int argc, char **argv) {
    test_start();
    if (argc > 1) {
        read_in_the_background(argv[1]);
        save_an_unwritten_window(argv[1]);
        return test_finish();
    }
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        messages(sizes[i], rank, rank);
        messages(sizes[i], right, left);
    }
    collectives();
    const flavor kinds[] = {ALLOCATED, ON_MALLOC, DYNAMIC, WORD_MODE};
    for (size_t i = 0; i < LENGTH(kinds); i++) windows(kinds[i]);
    return test_finish();
}

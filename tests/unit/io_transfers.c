// File transfers go on through short counts and interruptions, with any number of vectors.
#include "unit.h"

#include "core/wait.h"
#include "fbtl/fbtl.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PIECES = 3 * IOV_MAX + 5, PIECE = 7, STRIDE = 10, BYTES = PIECES * PIECE };
static const off_t FAR = (off_t)5 << 30;

// These two stand in for the C library's. While `is_awkward`, calls take turns to be interrupted,
// to move part of the first vector, and to move a few vectors.
static bool is_awkward;

static ssize_t awkwardly(long number, int descriptor, const struct iovec *vectors, int count,
                         off_t offset) {
    static unsigned calls;
    struct iovec part = {vectors->iov_base, (vectors->iov_len + 1) / 2};
    switch (is_awkward ? calls++ % 3 : 3) {
    case 0: errno = EINTR; return -1;
    case 1: return syscall(number, descriptor, &part, 1, offset, 0);
    case 2: return syscall(number, descriptor, vectors, FS_MIN(count, 5), offset, 0);
    default: return syscall(number, descriptor, vectors, count, offset, 0);
    }
}

ssize_t preadv(int descriptor, const struct iovec *vectors, int count, off_t offset) {
    return awkwardly(SYS_preadv, descriptor, vectors, count, offset);
}

ssize_t pwritev(int descriptor, const struct iovec *vectors, int count, off_t offset) {
    return awkwardly(SYS_pwritev, descriptor, vectors, count, offset);
}

static bool has_landed;
static void land(FS_UNUSED fs_completion *completion) { has_landed = true; }

// Returns how many bytes were moved.
static off_t move(const fs_fbtl_file *file, bool writes, bool blocking, char *memory) {
    static struct iovec vectors[PIECES];
    for (size_t i = 0; i < PIECES; i++) vectors[i] = (struct iovec){memory + i * STRIDE, PIECE};
    fs_completion landed = {land};
    fs_fbtl_transfer transfer = {file, writes, 0, FAR, vectors, PIECES, &landed};
    has_landed = blocking;
    (blocking ? fs_fbtl_run : fs_fbtl_start)(&transfer, 1);
    assert_true(has_landed == blocking);
    FS_WAIT_UNTIL(has_landed);
    assert_int_equal(transfer.failure, 0);
    assert_true((transfer.count == 0) == (transfer.offset == FAR + BYTES));
    return transfer.offset - FAR;
}

static void round_trip(const char *component, bool blocking) {
    static char given[PIECES * STRIDE], taken[PIECES * STRIDE], packed[BYTES];
    fs_fbtl_file file;
    assert_int_equal(fs_setting_assign(FS_SETTING_FBTL, component), MPI_SUCCESS);
    if (fs_fbtl_open("/tmp", O_TMPFILE | O_RDWR, 0600, &file) != MPI_SUCCESS) {
        assert_non_null(strstr(fs_error_cause(), "forces uring, which cannot run"));
        print_message("%s\n", fs_error_cause());
        skip();
    }
    for (size_t i = 0; i < sizeof given; i++)
        given[i] = (char)(i % STRIDE < PIECE ? 1 + i % 101 : 0);
    memset(taken, 0, sizeof taken);

    assert_int_equal(move(&file, true, blocking, given), BYTES);
    assert_int_equal(fs_fbtl_read(&file, FAR, packed, BYTES), MPI_SUCCESS);
    for (size_t i = 0; i < PIECES; i++)
        assert_memory_equal(packed + i * PIECE, given + i * STRIDE, PIECE);
    assert_int_equal(move(&file, false, blocking, taken), BYTES);
    assert_memory_equal(given, taken, sizeof given);

    assert_int_equal(fs_fbtl_resize(&file, FAR + BYTES / 2), MPI_SUCCESS);
    assert_int_equal(move(&file, false, blocking, taken), BYTES / 2);
    assert_int_equal(fs_fbtl_read(&file, FAR, packed, BYTES), MPI_ERR_IO);
    assert_int_equal(fs_fbtl_close(&file), MPI_SUCCESS);
}

static void posix_takes_any_number_of_vectors(FS_UNUSED void **state) {
    round_trip("posix", true);
    round_trip("posix", false);
}

static void uring_takes_any_number_of_vectors(FS_UNUSED void **state) {
    round_trip("uring", false);
}

static void short_and_interrupted_calls_are_continued(FS_UNUSED void **state) {
    is_awkward = true;
    round_trip("posix", true);
    round_trip("posix", false);
    is_awkward = false;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(posix_takes_any_number_of_vectors),
        cmocka_unit_test(uring_takes_any_number_of_vectors),
        cmocka_unit_test(short_and_interrupted_calls_are_continued),
    };
    MPI_Init(NULL, NULL);
    fs_engine_enter();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    fs_engine_leave();
    MPI_Finalize();
    return failures;
}

// routes: default mixed
// Saving and loading windows, and every way in which a file can be wrong for one.
#include "files.h"

#include <mpi-ext.h>
#include <sys/stat.h>

enum { LARGE = 700000, SMALL = 11 };
static unsigned char memory[LARGE];

static MPI_Win expose(MPI_Aint bytes, MPI_Comm comm) {
    MPI_Win win;
    MPI_Win_create(memory, bytes, 1, MPI_INFO_NULL, comm, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    return win;
}

// Operations that are still under way count, and a rank may have no memory.
static void round_trip(void) {
    static unsigned char given[LARGE];
    for (size_t i = 0; i < LARGE; i++) given[i] = i % 251;
    MPI_Win win = expose(rank == 1 ? LARGE : 0, MPI_COMM_WORLD);
    MPI_Win_lock_all(0, win);
    if (rank == 0) MPI_Put(given, LARGE, MPI_BYTE, 1, 0, LARGE, MPI_BYTE, win);
    CHECK_ERROR(MPIX_Win_save(win, path), MPI_SUCCESS);
    memset(memory, 0, LARGE);
    CHECK_ERROR(MPIX_Win_load(win, path), MPI_SUCCESS);
    CHECK(rank != 1 || memcmp(memory, given, LARGE) == 0);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

static void check_refused(MPI_Win win, int error_class, const char *cause) {
    memset(memory, '?', SMALL);
    CHECK_ERROR(MPIX_Win_load(win, path), error_class);
    CHECK(strstr(last_error(error_class), path) && strstr(last_error(error_class), cause));
    for (int i = 0; i < SMALL; i++) CHECK_EQUAL(memory[i], '?');
}

static void replace_file(const unsigned char *bytes, ssize_t count) {
    if (rank != 0) return;
    int descriptor = open(path, O_WRONLY);
    CHECK(write(descriptor, bytes, count) == count && ftruncate(descriptor, count) == 0);
    close(descriptor);
}

static void damage_changes_no_byte(void) {
    unsigned char whole[200] = {0};
    MPI_Win win = expose(SMALL, MPI_COMM_WORLD);
    memset(memory, 'a' + rank, SMALL);
    CHECK(chmod(path, 0600) == 0);
    CHECK_ERROR(MPIX_Win_save(win, path), MPI_SUCCESS);
    struct stat facts;
    CHECK(stat(path, &facts) == 0 && (facts.st_mode & 0777) == 0600);
    ssize_t size = peek(0, whole, sizeof whole);
    MPI_Barrier(MPI_COMM_WORLD);
    for (ssize_t at = 0; at < size; at++) {
        for (int bit = 0; bit < 8; bit++) {
            whole[at] ^= 1 << bit;
            replace_file(whole, size);
            check_refused(win, MPI_ERR_IO, "damaged");
            whole[at] ^= 1 << bit;
        }
        replace_file(whole, at);
        check_refused(win, MPI_ERR_IO, "");
    }
    replace_file(whole, size + 1);
    check_refused(win, MPI_ERR_IO, "should have");
    replace_file(whole, size);
    CHECK_ERROR(MPIX_Win_load(win, path), MPI_SUCCESS);
    CHECK_EQUAL(memory[SMALL - 1], 'a' + rank);
    MPI_Win_free(&win);
}

static void other_windows_are_refused(void) {
    MPI_Win win = expose(SMALL, MPI_COMM_SELF);
    check_refused(win, MPI_ERR_SIZE, "holds 2 ranks");
    MPI_Win_free(&win);
    win = expose(SMALL + rank, MPI_COMM_WORLD);
    check_refused(win, MPI_ERR_SIZE, "11 bytes for rank 1");
    if (rank == 0) unlink(path);
    check_refused(win, MPI_ERR_NO_SUCH_FILE, "");
    CHECK_ERROR(MPIX_Win_save(win, rank ? NULL : path), MPI_ERR_ARG);
    CHECK_ERROR(MPIX_Win_save(win, rank ? "another" : path), MPI_ERR_NOT_SAME);
    MPI_Win_free(&win);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPIX_Win_save(win, path), MPI_ERR_RMA_FLAVOR);
    MPI_Win_free(&win);
}

// The sample stands for the files that users keep: never write it again.
static void version_1_still_loads(void) {
    const char *text = rank == 0 ? "one-sided" : "means one-sided";
    MPI_Win win = expose((MPI_Aint)strlen(text), MPI_COMM_WORLD);
    CHECK_ERROR(MPIX_Win_load(win, "tests/mpi/io/version-1.checkpoint"), MPI_SUCCESS);
    CHECK(memcmp(memory, text, strlen(text)) == 0);
    MPI_Win_free(&win);
}

int main(void) {
    test_start();
    const char *obstacle = files_start();
    if (obstacle) return test_skip(obstacle);
    round_trip();
    damage_changes_no_byte();
    other_windows_are_refused();
    version_1_still_loads();
    return test_finish();
}

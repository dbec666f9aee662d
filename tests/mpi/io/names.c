// What a file's name leads to: ROMIO's prefixes, symbolic links, and files that are not regular.
#include "files.h"

#include <mpi-ext.h>
#include <sys/stat.h>

static char memory[8];
static MPI_Win win;

// Rank 0 does it, between barriers.
#define ONCE(condition)                                                                            \
    do {                                                                                           \
        MPI_Barrier(MPI_COMM_WORLD);                                                               \
        CHECK(rank != 0 || (condition));                                                           \
        MPI_Barrier(MPI_COMM_WORLD);                                                               \
    } while (0)

static mode_t type_of(const char *name) {
    struct stat facts;
    return lstat(name, &facts) == 0 ? facts.st_mode & S_IFMT : 0;
}

static int try_open(const char *name, int mode) {
    MPI_File file;
    int code = MPI_File_open(MPI_COMM_WORLD, name, mode, MPI_INFO_NULL, &file);
    return code == MPI_SUCCESS ? MPI_File_close(&file) : code;
}

static void check_round_trip(const char *saved_as, const char *loaded_as) {
    static char turn;
    memory[0] = ++turn;
    CHECK_ERROR(MPIX_Win_save(win, saved_as), MPI_SUCCESS);
    memory[0] = 0;
    CHECK_ERROR(MPIX_Win_load(win, loaded_as), MPI_SUCCESS);
    CHECK_EQUAL(memory[0], turn);
}

static void check_names(const char *name, const char *file) {
    test_context = name;
    CHECK_ERROR(try_open(name, MPI_MODE_RDWR | MPI_MODE_CREATE), MPI_SUCCESS);
    ONCE(type_of(file) == S_IFREG);
    CHECK_ERROR(try_open(name, MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE), MPI_SUCCESS);
    ONCE(!type_of(file));
    check_round_trip(name, name);
    ONCE(type_of(file) == S_IFREG && MPI_File_delete(name, MPI_INFO_NULL) == MPI_SUCCESS &&
         !type_of(file));
    test_context = "";
}

static void prefixes(void) {
    char absolute[sizeof path + 16];
    snprintf(absolute, sizeof absolute, "gpfs:%s/data", path);
    check_names(absolute, "data");
    check_names("ufs:data", "data");
    check_names("LUSTRE:data", "data");
    check_names("nfs:12:30", "12:30");
    check_names("ufs:nfs:data", "nfs:data");
    check_names("./ufs:data", "ufs:data");
    check_names("run:1", "run:1");
    check_names("ufs", "ufs");
    CHECK_ERROR(try_open("ufs:", MPI_MODE_RDWR | MPI_MODE_CREATE), MPI_ERR_BAD_FILE);
}

static void links(void) {
    char absolute[sizeof path + 16];
    snprintf(absolute, sizeof absolute, "%s/far/second", path);
    ONCE(!mkdir("far", 0700) && !symlink(absolute, "first") && !symlink("state", "far/second"));
    for (int exists = false; exists <= true; exists++) {
        check_round_trip("first", "far/state");
        ONCE(type_of("first") == S_IFLNK && type_of("far/second") == S_IFLNK);
    }
    ONCE(!unlink("first") && !unlink("far/second") && !unlink("far/state") && !rmdir("far"));

    ONCE(!symlink("loop", "loop") && !symlink("missing/state", "astray"));
    CHECK_ERROR(MPIX_Win_save(win, "loop"), MPI_ERR_BAD_FILE);
    CHECK_ERROR(MPIX_Win_save(win, "astray"), MPI_ERR_NO_SUCH_FILE);
    ONCE(type_of("loop") == S_IFLNK && !unlink("loop") && !unlink("astray"));
}

// Nobody has the FIFO open, so opening it would wait for ever.
static void special_files(void) {
    const char *const names[] = {"fifo", "link", "socket", "folder"};
    ONCE(!mkfifo("fifo", 0600) && !symlink("fifo", "link") &&
         !mknod("socket", S_IFSOCK | 0600, 0) && !mkdir("folder", 0700));
    for (size_t i = 0; i < LENGTH(names); i++) {
        CHECK_ERROR(MPIX_Win_load(win, names[i]), MPI_ERR_BAD_FILE);
        CHECK(strstr(last_error(MPI_ERR_BAD_FILE), names[i]));
        CHECK_ERROR(MPIX_Win_save(win, names[i]), MPI_ERR_BAD_FILE);
        CHECK_ERROR(try_open(names[i], MPI_MODE_RDONLY), MPI_ERR_BAD_FILE);
        CHECK_ERROR(try_open(names[i], MPI_MODE_WRONLY), MPI_ERR_BAD_FILE);
    }
    CHECK_ERROR(MPIX_Win_load(win, "/dev/zero"), MPI_ERR_BAD_FILE);
    for (size_t i = 0; i < LENGTH(names); i++)
        ONCE(type_of(names[i]) != S_IFREG && !remove(names[i]));
}

int main(void) {
    test_start();
    const char *obstacle = files_start();
    if (obstacle) return test_skip(obstacle);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
    ONCE(!mkdir(path, 0700));
    CHECK(!chdir(path) && getcwd(path, sizeof path));
    MPI_Win_create(memory, sizeof memory, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    prefixes();
    links();
    special_files();
    MPI_Win_free(&win);
    ONCE(!rmdir(path)); // so nothing was left behind
    return test_finish();
}

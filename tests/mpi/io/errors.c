// ranks: 3
// routes: files
// Each failure has its own class and names the path, and one rank's failure hangs no other.
#include "files.h"

#include <sys/fsuid.h>
#include <sys/stat.h>

#define CHECK_NAMES(call, error_class, name)                                                       \
    do {                                                                                           \
        CHECK_ERROR(call, error_class);                                                            \
        CHECK(strstr(last_error(error_class), name));                                              \
    } while (0)

static int data[1000];

static int try_open(const char *name, int mode) {
    MPI_File file;
    int code = MPI_File_open(MPI_COMM_WORLD, name, mode, MPI_INFO_NULL, &file);
    CHECK(file == MPI_FILE_NULL);
    return code;
}

static void opening(void) {
    CHECK_NAMES(try_open(path, MPI_MODE_RDWR), MPI_ERR_NO_SUCH_FILE, path);
    CHECK_NAMES(MPI_File_delete(path, MPI_INFO_NULL), MPI_ERR_NO_SUCH_FILE, path);
    CHECK_NAMES(try_open("/dev", MPI_MODE_RDONLY), MPI_ERR_BAD_FILE, "/dev");
    CHECK_ERROR(try_open(path, MPI_MODE_RDONLY | MPI_MODE_CREATE), MPI_ERR_AMODE);
    CHECK_ERROR(try_open(path, MPI_MODE_RDONLY | MPI_MODE_RDWR), MPI_ERR_AMODE);
    CHECK_ERROR(try_open(path, MPI_MODE_RDWR | MPI_MODE_SEQUENTIAL), MPI_ERR_AMODE);
    CHECK_ERROR(try_open(path, rank ? MPI_MODE_RDWR : MPI_MODE_RDONLY), MPI_ERR_NOT_SAME);
    CHECK_ERROR(try_open(rank ? NULL : path, MPI_MODE_RDONLY), MPI_ERR_ARG);
    CHECK_NAMES(try_open(rank ? path : "/dev/null", MPI_MODE_RDONLY), MPI_ERR_NO_SUCH_FILE, path);

    MPI_File file = open_scratch();
    CHECK_NAMES(try_open(path, MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL),
                MPI_ERR_FILE_EXISTS, path);
    CHECK(chmod(path, 0) == 0);
    int user = setfsuid(65534); // root is denied nothing
    CHECK_NAMES(try_open(path, MPI_MODE_RDONLY), MPI_ERR_ACCESS, path);
    setfsuid(user);
    MPI_File_close(&file);
}

static void a_full_disk(void) {
    MPI_File file = open_path("/dev/full", MPI_MODE_WRONLY);
    MPI_Request request;
    CHECK_NAMES(MPI_File_write(file, data, 9, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_NO_SPACE,
                "/dev/full");
    MPI_File_iwrite(file, data, 9, MPI_INT, &request);
    CHECK_NAMES(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_NO_SPACE, "/dev/full");
    // Only rank 0 touches the file.
    set_hint(file, "cb_nodes", "1");
    set_view(file, 4 * rank, MPI_INT, every(ranks, MPI_INT), "native");
    CHECK_NAMES(MPI_File_write_all(file, data, LENGTH(data), MPI_INT, MPI_STATUS_IGNORE),
                MPI_ERR_NO_SPACE, "/dev/full");
    MPI_File_close(&file);
}

static void modes(void) {
    MPI_File file = open_path("/dev/null", MPI_MODE_RDONLY);
    CHECK_ERROR(MPI_File_write(file, data, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_READ_ONLY);
    CHECK_ERROR(MPI_File_set_size(file, 0), MPI_ERR_READ_ONLY);
    MPI_File_close(&file);
    file = open_path("/dev/null", MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL);
    CHECK_ERROR(MPI_File_read_shared(file, data, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_ACCESS);
    CHECK_ERROR(MPI_File_write(file, data, 1, MPI_INT, MPI_STATUS_IGNORE),
                MPI_ERR_UNSUPPORTED_OPERATION);
    MPI_File_close(&file);
}

static int try_view(MPI_File file, int second_displacement) {
    MPI_Datatype type;
    MPI_Type_indexed(2, (int[]){2, 1}, (int[]){2, second_displacement}, MPI_INT, &type);
    MPI_Type_commit(&type);
    int code = MPI_File_set_view(file, 0, MPI_INT, type, "native", MPI_INFO_NULL);
    MPI_Type_free(&type);
    return code;
}

static void misuse(void) {
    MPI_File file = open_scratch();
    CHECK_NAMES(try_view(file, -1), MPI_ERR_IO, "negative");
    CHECK_NAMES(try_view(file, 0), MPI_ERR_IO, "decrease");
    CHECK_NAMES(try_view(file, rank ? 3 : 4), MPI_ERR_IO, "overlaps");
    CHECK_ERROR(MPI_File_set_view(file, 0, MPI_INT, MPI_SHORT, "native", MPI_INFO_NULL),
                MPI_ERR_TYPE);
    CHECK_NAMES(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "xdr", MPI_INFO_NULL),
                MPI_ERR_UNSUPPORTED_DATAREP, "xdr");
    CHECK_ERROR(try_view(file, 9), MPI_SUCCESS);

    CHECK_ERROR(MPI_File_write(file, data, 3, MPI_BYTE, MPI_STATUS_IGNORE), MPI_ERR_TYPE);
    CHECK_ERROR(MPI_File_write(file, NULL, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_BUFFER);
    const MPI_Offset outside[] = {-1, INT64_MAX / 5, INT64_MAX};
    for (size_t i = 0; i < LENGTH(outside); i++)
        CHECK_ERROR(MPI_File_read_at(file, outside[i], data, 1, MPI_INT, MPI_STATUS_IGNORE),
                    MPI_ERR_ARG);
    CHECK_ERROR(MPI_File_seek(file, -1, MPI_SEEK_CUR), MPI_ERR_ARG);
    CHECK_ERROR(MPI_File_seek(file, 0, SEEK_SET), MPI_ERR_ARG);
    CHECK_ERROR(MPI_File_seek_shared(file, rank, MPI_SEEK_SET), MPI_ERR_NOT_SAME);
    CHECK_ERROR(MPI_File_set_size(file, rank), MPI_ERR_NOT_SAME);

    CHECK_ERROR(MPI_File_read_all_end(file, data, MPI_STATUS_IGNORE), MPI_ERR_REQUEST);
    MPI_File_read_all_begin(file, data, 1, MPI_INT);
    CHECK_ERROR(MPI_File_read_all_begin(file, data, 1, MPI_INT), MPI_ERR_FILE_IN_USE);
    CHECK_ERROR(MPI_File_close(&file), MPI_ERR_FILE_IN_USE);
    CHECK_ERROR(MPI_File_write_all_end(file, data, MPI_STATUS_IGNORE), MPI_ERR_REQUEST);
    CHECK_ERROR(MPI_File_read_all_end(file, data, MPI_STATUS_IGNORE), MPI_SUCCESS);

    MPI_File stale = file;
    MPI_File_close(&file);
    CHECK_ERROR(MPI_File_sync(stale), MPI_ERR_FILE);
}

// The rank with the bad argument is also an aggregator.
static void one_rank_errs_in_a_collective(void) {
    MPI_File file = open_scratch();
    MPI_Request request = MPI_REQUEST_NULL;
    int given[] = {1, 2, 3}, taken[3] = {0};
    set_view(file, 4 * rank, MPI_INT, every(ranks, MPI_INT), "native");
    CHECK_ERROR(MPI_File_write_at_all(file, rank ? 0 : -1, given, 3, MPI_INT, MPI_STATUS_IGNORE),
                rank ? MPI_SUCCESS : MPI_ERR_ARG);
    CHECK_ERROR(MPI_File_read_ordered(file, data, rank ? 1 : -1, MPI_INT, MPI_STATUS_IGNORE),
                rank ? MPI_SUCCESS : MPI_ERR_COUNT);
    CHECK_ERROR(MPI_File_iread_all(file, rank ? taken : NULL, 3, MPI_INT, &request),
                rank ? MPI_SUCCESS : MPI_ERR_BUFFER);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(rank == 0 || memcmp(given, taken, sizeof given) == 0);
    MPI_File_close(&file);
}

static MPI_File blamed;
static void note_file(MPI_File *file, __attribute__((unused)) int *code, ...) { blamed = *file; }

static void handlers(void) {
    MPI_Errhandler handler;
    MPI_File_create_errhandler(note_file, &handler);
    MPI_File_set_errhandler(MPI_FILE_NULL, handler);
    MPI_Errhandler_free(&handler);
    try_open(path, MPI_MODE_RDONLY);
    CHECK(blamed == MPI_FILE_NULL);
    MPI_File file = open_scratch();
    MPI_File_seek(file, -1, MPI_SEEK_SET);
    CHECK(blamed == file && MPI_File_f2c(MPI_File_c2f(file)) == file);
    MPI_File_close(&file);
}

int main(void) {
    test_start();
    const char *obstacle = files_start();
    if (obstacle) return test_skip(obstacle);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
    opening();
    a_full_disk();
    modes();
    misuse();
    one_rank_errs_in_a_collective();
    handlers();
    return test_finish();
}

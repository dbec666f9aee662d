// What the tests of files share: a scratch file, and a way to see it without MPI.
#ifndef FS_TESTS_IO_FILES_H
#define FS_TESTS_IO_FILES_H

#include "../check.h"

#include <fcntl.h>
#include <unistd.h>

static char path[4096];

static inline const char *last_error(int code) {
    static char text[MPI_MAX_ERROR_STRING];
    MPI_Error_string(code, text, &(int){0});
    return text;
}

// Returns why the forced component cannot run, or NULL. From here on, errors on files are fatal.
static inline const char *files_start(void) {
    const char *folder = getenv("TMPDIR");
    snprintf(path, sizeof path, "%s/farside-test-%d", folder ? folder : "/tmp", getpid());
    MPI_Bcast(path, sizeof path, MPI_CHAR, 0, MPI_COMM_WORLD);
    MPI_File file;
    int code = MPI_File_open(MPI_COMM_WORLD, "/dev/null", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    if (code != MPI_SUCCESS) {
        CHECK(strstr(last_error(code), "forces uring, which cannot run"));
        return last_error(code);
    }
    MPI_File_close(&file);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    return NULL;
}

static inline MPI_File open_path(const char *name, int mode) {
    MPI_File file;
    CHECK_ERROR(MPI_File_open(MPI_COMM_WORLD, name, mode, MPI_INFO_NULL, &file), MPI_SUCCESS);
    return file;
}

static inline MPI_File open_scratch(void) {
    return open_path(path,
                     MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE);
}

// Returns how many bytes there were.
static inline ssize_t peek(off_t offset, void *into, size_t bytes) {
    int descriptor = open(path, O_RDONLY);
    ssize_t count = pread(descriptor, into, bytes, offset);
    close(descriptor);
    return count;
}

static inline int count_of(const MPI_Status *status, MPI_Datatype type) {
    int count;
    MPI_Get_count(status, type, &count);
    return count;
}

// Takes over a derived `filetype`.
static inline void set_view(MPI_File file, MPI_Offset displacement, MPI_Datatype etype,
                            MPI_Datatype filetype, const char *datarep) {
    MPI_Type_commit(&filetype);
    CHECK_ERROR(MPI_File_set_view(file, displacement, etype, filetype, datarep, MPI_INFO_NULL),
                MPI_SUCCESS);
    if (filetype != etype) MPI_Type_free(&filetype);
}

// One `element` of every `period`.
static inline MPI_Datatype every(int period, MPI_Datatype element) {
    MPI_Aint lb, extent;
    MPI_Datatype spaced;
    MPI_Type_get_extent(element, &lb, &extent);
    MPI_Type_create_resized(element, 0, period * extent, &spaced);
    return spaced;
}

static inline void set_hint(MPI_File file, const char *key, const char *value) {
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    MPI_File_set_info(file, info);
    MPI_Info_free(&info);
}

#endif

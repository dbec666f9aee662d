// Opening a file under a component, and everything done to it as a whole.
#include "fbtl/component.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const fs_framework fs_fbtl_framework = {
    "fbtl",
    FS_SETTING_FBTL,
    {&fs_fbtl_posix.base,
     FS_COMPONENT_IF(FS_HAVE_URING, &fs_fbtl_uring.base, "uring", "liburing")}};

// Evaluates a system call that may take long, outside the engine, to 0 or its errno.
#define FAILURE_OF(call)                                                                           \
    ({                                                                                             \
        unsigned depth = fs_engine_suspend();                                                      \
        int call_failure = TEMP_FAILURE_RETRY(call) < 0 ? errno : 0;                               \
        fs_engine_resume(depth);                                                                   \
        call_failure;                                                                              \
    })

static int outcome(int failure, const char *verb, const fs_fbtl_file *file) {
    return failure ? fs_fbtl_error(failure, verb, file->path) : MPI_SUCCESS;
}

static int start(const fs_component *candidate, FS_UNUSED void *subject) {
    const fs_fbtl_component *component = FS_CONTAINER(candidate, fs_fbtl_component, base);
    if (component->watch->files == 0) FS_TRY(component->open());
    component->watch->files++;
    return MPI_SUCCESS;
}

static int choose_component(fs_fbtl_file *file, int flags) {
    struct stat facts;
    struct statfs file_system;
    if (fstat(file->descriptor, &facts) != 0 || fstatfs(file->descriptor, &file_system) != 0)
        return outcome(errno, "examine", file);
    if (S_ISDIR(facts.st_mode) && !(flags & O_DIRECTORY)) return outcome(EISDIR, "open", file);
    const fs_component *winner;
    FS_TRY(fs_select(&fs_fbtl_framework, &(fs_selection){&file_system, .start = start}, &winner));
    file->component = FS_CONTAINER(winner, fs_fbtl_component, base);
    return MPI_SUCCESS;
}

// Opening a FIFO waits for its other end, so it has to be refused beforehand.
static int refuse_stream(const char *path) {
    struct stat facts;
    if (FAILURE_OF(stat(path, &facts)) || !(S_ISFIFO(facts.st_mode) || S_ISSOCK(facts.st_mode)))
        return MPI_SUCCESS;
    return fs_error(MPI_ERR_BAD_FILE, "cannot open %s: a FIFO or a socket has no offsets", path);
}

int fs_fbtl_open(const char *path, int flags, mode_t permissions, fs_fbtl_file *out) {
    FS_TRY(refuse_stream(path));
    fs_fbtl_file file = {0};
    int failure = FAILURE_OF(file.descriptor = open(path, flags | O_CLOEXEC, permissions));
    if (failure) return fs_fbtl_error(failure, "open", path);
    file.path = fs_duplicate(path);
    int status = choose_component(&file, flags);
    if (status == MPI_SUCCESS)
        *out = file;
    else
        fs_fbtl_close(&file);
    return status;
}

int fs_fbtl_close(fs_fbtl_file *file) {
    if (!file->path) return MPI_SUCCESS;
    if (file->component && --file->component->watch->files == 0) file->component->close();
    // Linux frees the descriptor even if the call is interrupted.
    int status = outcome(close(file->descriptor) != 0 && errno != EINTR ? errno : 0, "close", file);
    free(file->path);
    file->path = NULL;
    return status;
}

const char *fs_fbtl_component_name(const fs_fbtl_file *file) { return file->component->base.name; }

int fs_fbtl_size(const fs_fbtl_file *file, off_t *out) {
    off_t size = lseek(file->descriptor, 0, SEEK_END); // unlike fstat, it knows block devices
    if (size >= 0) *out = size;
    return outcome(size < 0 ? errno : 0, "measure", file);
}

int fs_fbtl_resize(const fs_fbtl_file *file, off_t bytes) {
    return outcome(FAILURE_OF(ftruncate(file->descriptor, bytes)), "resize", file);
}

// Where the file system cannot reserve space, the C library writes to each block instead.
int fs_fbtl_preallocate(const fs_fbtl_file *file, off_t bytes) {
    if (bytes == 0) return MPI_SUCCESS;
    int failure = FAILURE_OF((errno = posix_fallocate(file->descriptor, 0, bytes)) ? -1 : 0);
    return outcome(failure, "preallocate", file);
}

// EINVAL is the answer of a file that has no storage, such as /dev/null.
int fs_fbtl_sync(const fs_fbtl_file *file) {
    int failure = FAILURE_OF(fsync(file->descriptor));
    return outcome(failure == EINVAL ? 0 : failure, "sync", file);
}

int fs_fbtl_lock(const fs_fbtl_file *file, short type, off_t offset, off_t bytes) {
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = offset, .l_len = bytes};
    return outcome(FAILURE_OF(fcntl(file->descriptor, F_OFD_SETLKW, &range)), "lock", file);
}

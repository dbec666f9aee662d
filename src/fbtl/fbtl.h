// File bytes: open files, and vectored transfers on them that block or run in the background.
#ifndef FS_FBTL_FBTL_H
#define FS_FBTL_FBTL_H

#include "core/select.h"

#include <sys/queue.h>
#include <sys/types.h>
#include <sys/uio.h>

extern const fs_framework fs_fbtl_framework;

typedef struct {
    char *path; // NULL unless it is open
    int descriptor;
    const struct fs_fbtl_component *component;
} fs_fbtl_file;

// Takes the flags of open(2), and selects a component by the file's file system.
int fs_fbtl_open(const char *path, int flags, mode_t permissions, fs_fbtl_file *out);
// Accepts a file that is not open. None of its transfers may be under way.
int fs_fbtl_close(fs_fbtl_file *file);
const char *fs_fbtl_component_name(const fs_fbtl_file *file);

int fs_fbtl_size(const fs_fbtl_file *file, off_t *out);
// These give up the engine lock.
int fs_fbtl_resize(const fs_fbtl_file *file, off_t bytes);
int fs_fbtl_preallocate(const fs_fbtl_file *file, off_t bytes);
int fs_fbtl_sync(const fs_fbtl_file *file);
// Sets a lock of type F_RDLCK, F_WRLCK or F_UNLCK on a range, against other opens of the file.
int fs_fbtl_lock(const fs_fbtl_file *file, short type, off_t offset, off_t bytes);

// Describes an errno value as "cannot VERB PATH: ...", and returns its error class.
int fs_fbtl_error(int failure, const char *verb, const char *path) __attribute__((cold));

// One range of a file, and any number of pieces of memory, none empty. The transfer uses up its
// vectors: those left at its end lay beyond the end of the file, or beyond a failure.
typedef struct fs_fbtl_transfer {
    const fs_fbtl_file *file;
    bool writes;
    int failure; // an errno value, or 0
    off_t offset;
    struct iovec *vectors;
    size_t count;
    fs_completion *completion; // of one in the background
    STAILQ_ENTRY(fs_fbtl_transfer) link;
} fs_fbtl_transfer;

// Runs them in order, as far as the first that fails. Gives up the engine lock.
void fs_fbtl_run(fs_fbtl_transfer *transfers, size_t count);
// Starts `count` (> 0) of one file. They finish in any order, and not before this returns.
void fs_fbtl_start(fs_fbtl_transfer *transfers, size_t count);
// Describes the failure of a transfer that has ended, if it had one.
static inline int fs_fbtl_outcome(const fs_fbtl_transfer *transfer) {
    if (FS_LIKELY(!transfer->failure)) return MPI_SUCCESS;
    return fs_fbtl_error(transfer->failure, transfer->writes ? "write" : "read",
                         transfer->file->path);
}

// Blocking, for one piece of memory. Meeting the end of the file is an error.
int fs_fbtl_read(const fs_fbtl_file *file, off_t offset, void *into, size_t bytes);
int fs_fbtl_write(const fs_fbtl_file *file, off_t offset, const void *from, size_t bytes);

#endif

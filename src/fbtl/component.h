// What a component adds to the system calls: a way to run transfers in the background. A caller
// that waits anyway is served best by its own preadv or pwritev, so all components share those.
#ifndef FS_FBTL_COMPONENT_H
#define FS_FBTL_COMPONENT_H

#include "core/progress.h"
#include "fbtl/fbtl.h"

#include <limits.h>
#include <sys/vfs.h>

typedef STAILQ_HEAD(, fs_fbtl_transfer) fs_fbtl_queue;

// How finished transfers are noticed. The source is listed only while some are under way.
typedef struct {
    fs_source source; // calls fs_fbtl_finish
    int descriptor;   // readable while the source has work
    size_t files, transfers;
} fs_fbtl_watch;

typedef struct fs_fbtl_component {
    fs_component base; // the subject is the file's struct statfs
    fs_fbtl_watch *watch;
    // Before its first file, and after its last.
    int (*open)(void);
    void (*close)(void);
    // Empties `transfers`.
    void (*start)(fs_fbtl_queue *transfers);
} fs_fbtl_component;

extern const fs_fbtl_component fs_fbtl_posix, fs_fbtl_uring;

// How many of a transfer's vectors one system call takes.
static inline int fs_fbtl_vectors_at_once(const fs_fbtl_transfer *transfer) {
    return (int)FS_MIN(transfer->count, IOV_MAX);
}

// Takes in one call's result, bytes or a negated errno, and returns whether the transfer has ended.
// This and fs_fbtl_move need no lock.
bool fs_fbtl_advance(fs_fbtl_transfer *transfer, ssize_t result);
// Carries a transfer to its end, with blocking calls.
void fs_fbtl_move(fs_fbtl_transfer *transfer);
// Hands background transfers that have ended back to their owners.
void fs_fbtl_finish(const fs_fbtl_queue *ended);

#endif

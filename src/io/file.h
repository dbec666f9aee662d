// Open files, as the API sees them. A collective call with a `status` takes the outcome of the
// caller's checks, and fails on every rank or on none.
#ifndef FS_IO_FILE_H
#define FS_IO_FILE_H

#include "comm/comm.h"
#include "comm/request.h"
#include "fbtl/fbtl.h"
#include "io/view.h"

// Rank 0's, on every rank.
typedef struct {
    bool aggregates;
    int aggregators;
    size_t buffer_bytes; // of each
} fs_file_hints;

typedef enum { FS_AT_OFFSET, FS_AT_OWN_POINTER, FS_AT_SHARED_POINTER } fs_file_place;

// Which of the standard's data access routines is meant, apart from how it completes.
typedef struct {
    bool writes, collective;
    fs_file_place place;
} fs_file_routine;

typedef struct {
    fs_comm *comm; // a private duplicate
    fs_fbtl_file bytes;
    int mode;
    fs_file_hints hints;
    fs_view view;
    MPI_Offset pointer;     // this rank's own, in etypes
    struct fs_win *counter; // the shared pointer: one MPI_Offset at rank 0
    bool is_atomic;
    bool is_locking; // a thread is in an atomic access
    bool is_dirty;   // changed by this rank since its last sync
    size_t accesses; // under way; the view outlasts them
    fs_request *split;
    fs_file_routine split_routine;
} fs_file;

// ---- file.c

int fs_file_open(fs_comm *comm, int status, const char *path, int mode, const fs_info *info,
                 fs_file **out);
// Fails if a split collective has begun and not ended.
int fs_file_check_idle(const fs_file *file);
// Returns when no rank uses the file any more. Closing then destroys it, even if that fails.
int fs_file_prepare_close(fs_file *file);
int fs_file_close(fs_file *file);
int fs_file_delete(const char *path);

int fs_file_sync(fs_file *file);
int fs_file_resize(fs_file *file, MPI_Offset size, bool preallocates);
int fs_file_set_atomicity(fs_file *file, bool atomic);
// `view` has its first four members set.
int fs_file_set_view(fs_file *file, int status, fs_view view);

// Each fails if the file's mode forbids that.
int fs_file_check_direction(const fs_file *file, bool writes);
int fs_file_check_seekable(const fs_file *file);

// ---- hints.c

mode_t fs_file_permissions(const fs_info *info);
// Both are collective.
int fs_file_default_hints(fs_file *file);
int fs_file_set_hints(fs_file *file, const fs_info *info);
// The hints in force, in a table that the caller owns.
fs_info *fs_file_hints_used(const fs_file *file);

// ---- pointer.c

// Collective. Both pointers start at `start`.
int fs_file_create_pointers(fs_file *file, MPI_Offset start);
int fs_file_destroy_pointers(fs_file *file);
// Each gives the pointer's value, and moves it on by `etypes`. The second is collective: the ranks
// take their turns in order.
int fs_file_claim_shared(fs_file *file, MPI_Offset etypes, MPI_Offset *out);
int fs_file_claim_ordered(fs_file *file, MPI_Offset etypes, MPI_Offset *out);
int fs_file_seek(fs_file *file, MPI_Offset offset, int whence);
// Collective.
int fs_file_seek_shared(fs_file *file, MPI_Offset offset, int whence);
int fs_file_rewind(fs_file *file);

// ---- access.c

typedef struct {
    fs_file_routine routine;
    MPI_Offset offset; // for FS_AT_OFFSET
    fs_buffer data;
    int status; // of the caller's checks. A call that fails still takes part, with no data
} fs_file_call;

// `status` may be NULL.
int fs_file_access(fs_file *file, const fs_file_call *call, MPI_Status *status);
int fs_file_start(fs_file *file, const fs_file_call *call, fs_request **out);
int fs_file_begin_split(fs_file *file, const fs_file_call *call);
int fs_file_end_split(fs_file *file, fs_file_routine routine, MPI_Status *status);

#endif

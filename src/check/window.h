// What the checker keeps for a window, and for each target that this rank uses there. Engine lock.
#ifndef FS_CHECK_WINDOW_H
#define FS_CHECK_WINDOW_H

#include "check/memory/access.h"
#include "core/map.h"
#include "core/text.h"
#include "osc/osc.h"

// Bytes of a rank's part of a window, from a displacement on.
typedef struct {
    ptrdiff_t displacement, low, high;
} fs_window_range;

#define FS_WHOLE_WINDOW ((fs_window_range){0, 0, PTRDIFF_MAX})

typedef struct fs_checked_target {
    struct fs_checked_window *window;
    int rank, job_rank;

    // ---- calls/completion.c. Each pair is by fs_completion_kind.
    fs_stamp shared_ends[2]; // of the operations that only a flush completes; 0 if there are none
    fs_stamp own_ends[2];    // the last that was given to a single operation
    fs_stamp notice_ends[FS_OSC_COUNTERS][2]; // the last on each counter
    fs_clock due[2];  // the ends that are past once such a flush, or a stronger, returns
    fs_clock ordered; // what every later operation comes after, in whichever thread
    bool is_used;     // since the last flush of all targets
    LIST_ENTRY(fs_checked_target) in_used;
    LIST_HEAD(, fs_pending_fetch) fetches;
    TAILQ_HEAD(fs_loan_list, fs_loan) loans;

    // A run of accumulates between which nothing has been learnt
    struct {
        fs_clock known;
        size_t length;
        fs_stamp end, deposited;
    } burst;

    // ---- calls/passive.c
    const fs_site *lock_site; // NULL unless this rank holds its lock
    fs_access_form lock_form;
    fs_clock lock_began;
    LIST_ENTRY(fs_checked_target) in_locked;

    // ---- calls/active.c
    bool awaits_post;
} fs_checked_target;

typedef struct fs_checked_window {
    fs_win *win;
    fs_map targets; // by rank
    LIST_ENTRY(fs_checked_window) link;

    // ---- As an origin
    fs_epoch_kind fence_epoch; // that the last fence began
    fs_clock due[2];           // those of all targets
    LIST_HEAD(, fs_checked_target) used, locked;
    const fs_site *lock_all_site; // NULL outside that epoch
    bool lock_all_is_unchecked;
    struct {
        const fs_site *site;
        bool is_unchecked;
        fs_clock known;
    } start;
    const fs_site *fenced_operation; // one that the next fence will complete, if any

    // ---- As a target
    // This rank has used MPI_Win_sync or fetched a word here, and may so be watching its own words.
    bool has_flags;
    char lock;                             // only its address matters
    const fs_site *no_put[FS_EPOCH_KINDS]; // the call that asserted MPI_MODE_NOPUT for the epoch
    fs_group *posted;                      // the origins of its exposure epoch, or NULL
    fs_clock unlocked[2];  // what the holders of its lock knew: [1] the exclusive ones
    fs_clock updates;      // what the origins of atomic updates knew
    fs_clock everywhere;   // what any fetch learns: from bursts, and from its own MPI_Win_sync
    fs_clock synchronised; // what this rank knew at its last synchronisation call here
    fs_map mailboxes;      // order/letters.c
} fs_checked_window;

typedef LIST_HEAD(, fs_checked_window) fs_checked_window_list;
extern FS_INTERNAL fs_checked_window_list fs_checked_windows;

fs_checked_window *fs_checked_window_create(fs_win *win);
void fs_checked_window_destroy(fs_checked_window *window);
// NULL if there is none, as for the library's own windows.
fs_checked_window *fs_checked_window_named(uint64_t name);

static inline fs_checked_window *fs_checked_window_of(const fs_win *win) {
    return fs_checked_window_named(win->name);
}

fs_checked_target *fs_checked_target_at(fs_checked_window *window, int rank);
void fs_checked_target_mark_used(fs_checked_target *target);

// This rank's address for a displacement. Returns false if there can be none.
bool fs_checked_window_resolve(const fs_checked_window *window, ptrdiff_t displacement,
                               uintptr_t *address);

fs_text fs_checked_window_label(const fs_checked_window *window);

#endif

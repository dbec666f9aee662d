// Every kind of lock behind one interface, which also checks what the lock excludes. The first word
// of each rank's window counts who is using that rank.
#ifndef FS_TESTS_CLAIMS_H
#define FS_TESTS_CLAIMS_H

#include "flags.h"

typedef enum { SHARED, EXCLUSIVE, LOCK_ALL } lock_kind;

// A lock, and the consecutive ranks that its holder uses.
typedef struct {
    lock_kind kind;
    int first, count;
} claim;

enum { ONE_READER = 1, ONE_WRITER = 1 << 16 };

static inline claim shared_on(int target) { return (claim){SHARED, target, 1}; }
static inline claim exclusive_on(int target) { return (claim){EXCLUSIVE, target, 1}; }
static inline claim lock_all_using(int target) { return (claim){LOCK_ALL, target, 1}; }

static inline int64_t weight_of(claim c) { return c.kind == EXCLUSIVE ? ONE_WRITER : ONE_READER; }

// MPI_Win_lock may return before the lock is granted. This does not.
static inline void claim_take(const window *w, claim c) {
    if (c.kind == LOCK_ALL) MPI_Win_lock_all(0, w->win);
    for (int target = c.first; c.kind != LOCK_ALL && target < c.first + c.count; target++)
        MPI_Win_lock(c.kind == SHARED ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, target, 0, w->win);
    for (int target = c.first; target < c.first + c.count; target++) {
        int64_t others = fetch_and_flush(w, target, 0, MPI_SUM, weight_of(c));
        int64_t writers = others / ONE_WRITER, readers = others % ONE_WRITER;
        CHECK_EQUAL(writers, 0);
        if (c.kind == EXCLUSIVE) CHECK_EQUAL(readers, 0);
    }
}

static inline void claim_release(const window *w, claim c) {
    for (int target = c.first; target < c.first + c.count; target++) {
        fetch_and_flush(w, target, 0, MPI_SUM, -weight_of(c));
        if (c.kind != LOCK_ALL) MPI_Win_unlock(target, w->win);
    }
    if (c.kind == LOCK_ALL) MPI_Win_unlock_all(w->win);
}

static inline void claim_briefly(const window *w, claim c) {
    claim_take(w, c);
    claim_release(w, c);
}

// Long enough for a rank that is about to ask for a lock to be waiting for it. A test must also
// pass if it is not.
static inline void let_others_start_waiting(void) { usleep(20000); }

static inline void send_word_to(int target) {
    MPI_Send(NULL, 0, MPI_INT, target, 0, MPI_COMM_WORLD);
}

static inline void await_word_from(int source) {
    MPI_Recv(NULL, 0, MPI_INT, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

#endif

// Accesses to memory, and the rules that say which of them may meet.
#ifndef FS_CHECK_MEMORY_ACCESS_H
#define FS_CHECK_MEMORY_ACCESS_H

#include "check/site.h"

typedef enum {
    // By the program itself. These never conflict with one another: that is a thread checker's job.
    FS_ACCESS_LOAD,
    FS_ACCESS_POLL, // a load by which the program watches for an atomic update
    FS_ACCESS_STORE,
    // By an operation.
    FS_ACCESS_READ,
    FS_ACCESS_WRITE,
    FS_ACCESS_ATOMIC,
    // A lock's epoch is an access to a byte that stands for the lock.
    FS_ACCESS_SHARED_LOCK,
    FS_ACCESS_EXCLUSIVE_LOCK,
} fs_access_kind;

// What an access does, in a form that can be sent.
typedef struct {
    uint8_t kind;
    uint8_t op, element; // of an atomic: an fs_op, and the index of a predefined type
    uint8_t phase;       // of an atomic: where its elements start, modulo their size
    bool is_at_origin;   // in an operation's origin or result buffer
    bool is_one_element; // an atomic that can serve as a flag
    bool is_unchecked;   // a lock with MPI_MODE_NOCHECK
    // A burst's end is known before all of its accesses have been recorded, so one of those may
    // come to the history after an access that follows it.
    bool is_in_burst, follows_burst;
    uint8_t epoch; // an fs_epoch_kind
} fs_access_form;

// Fence epochs alternate, so that a target can tell the next one's accesses from this one's.
typedef enum {
    FS_EPOCH_PASSIVE,
    FS_EPOCH_STARTED,
    FS_EPOCH_EVEN_FENCE,
    FS_EPOCH_ODD_FENCE,
    FS_EPOCH_KINDS,
} fs_epoch_kind;

typedef struct {
    fs_stamp end; // 0 for an access that is checked, but not remembered
    const fs_site *site;
    uint64_t window; // the name of an operation's
    fs_access_form form;
} fs_access;

typedef enum {
    FS_MAY_MEET,
    FS_MIXED_OPS,     // the standard leaves these two undefined, but Farside keeps them atomic
    FS_MIXED_WINDOWS, //
    FS_MIXED_ELEMENTS,
    FS_FALSE_NOCHECK,
    FS_DATA_RACE,
} fs_conflict;

static inline bool fs_access_is_programs(const fs_access *access) {
    return access->form.kind <= FS_ACCESS_STORE;
}

bool fs_access_writes(const fs_access *access);

// What it means if two accesses share a byte and nothing orders them.
fs_conflict fs_access_conflict(const fs_access *one, const fs_access *other);
// Whether whatever conflicts with `earlier` also conflicts with `later`.
bool fs_access_subsumes(const fs_access *later, const fs_access *earlier);
// Whether they differ at most in their ends.
bool fs_access_repeats(const fs_access *one, const fs_access *other);

#endif

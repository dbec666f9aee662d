// The history of this rank's memory: for each byte, the accesses that a later one might meet.
//
// It relies on one invariant: an access is here before anyone but its maker can know its end. So of
// two accesses, only the one that came first can be the earlier, and only ends need be kept.
// Bursts are the one exception; see access.h. Engine lock.
#ifndef FS_CHECK_MEMORY_HISTORY_H
#define FS_CHECK_MEMORY_HISTORY_H

#include "check/memory/access.h"
#include "check/memory/bytes.h"
#include "core/span.h"

typedef struct {
    fs_access earlier;
    fs_conflict conflict;
    fs_span bytes; // from the first that they share to the last
} fs_clash;

// An access while its bytes are being entered. Set the first two members, and zero the rest.
typedef struct {
    fs_access access;
    const fs_clock *known; // what lay in the past when it began
    // The result: the first few accesses that it is not allowed to meet, one for each site.
    fs_clash clashes[8];
    size_t clash_count;

    uintptr_t block;
    fs_byte_set gathered; // in that block
} fs_history_entry;

void fs_history_add(fs_history_entry *entry, fs_span bytes);
void fs_history_finish(fs_history_entry *entry);

// The site of a store, a receive or a get into these bytes that `known` does not have, or NULL.
const fs_site *fs_history_find_store(fs_span bytes, const fs_clock *known);

// For memory that has been freed.
void fs_history_erase(fs_span bytes);
// Every thread of every rank knows `clock`, so nothing can meet the accesses in it any more.
void fs_history_settle(const fs_clock *clock);
// Whether it has dropped an access that might yet have mattered, to stay within its bound.
bool fs_history_has_forgotten(void);

enum { FS_HISTORY_MIB = 128 };
void fs_history_open(size_t most_bytes);
void fs_history_close(void);

#endif

// Records of windows, which outlast them.
#ifndef FS_OSC_MONITOR_LEDGER_H
#define FS_OSC_MONITOR_LEDGER_H

#include "osc/monitor/counts.h"

// It holds no pointer, so it can be sent. Its texts come from the lowest rank that has them.
typedef struct fs_win_record {
    uint64_t context;
    int flavor, ranks;
    bool has_nic_atomics;
    bool has_word_mode, asks_for_mapping; // on any rank
    uint64_t bytes;                       // at creation
    char name[MPI_MAX_OBJECT_NAME], component[16], unmapped_because[128];
    fs_counts counts;
} fs_win_record;

// A full ledger keeps the lowest contexts. Every member of a window ranks it alike, so a record
// that survives the merging of all ledgers was in each member's, and is complete.
enum { FS_LEDGER_CAPACITY = 256 };

typedef struct {
    fs_win_record *records[FS_LEDGER_CAPACITY]; // owned, in order of context
    size_t count;
    uint64_t windows; // with those that did not fit; each is counted by its rank 0
} fs_ledger;

// Takes over `record`, from fs_allocate, and merges it with any other of the same window.
void fs_ledger_enter(fs_ledger *ledger, fs_win_record *record);
void fs_ledger_clear(fs_ledger *ledger);

// Closes the records of the windows that remain, and copies all that this rank has.
fs_ledger fs_osc_copy_ledger(void);

void fs_win_open_record(fs_win *win);
// Accepts a window that has none.
void fs_win_close_record(fs_win *win);

#endif

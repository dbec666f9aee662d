// Records of windows, which outlast them.
#ifndef FS_OSC_MONITOR_LEDGER_H
#define FS_OSC_MONITOR_LEDGER_H

#include "core/map.h"
#include "core/source_line.h"
#include "osc/monitor/evidence.h"

// Of one window, or of a group: those that have one site, flavor and name. Its texts come from the
// lowest rank that has them. A record from fs_osc_copy_ledger holds no pointer, so it can be sent.
typedef struct fs_win_record {
    uint64_t context; // the lowest
    uint64_t site;
    bool is_group;
    int flavor, ranks;    // of the largest
    uint64_t windows;     // each is counted by its rank 0
    uint64_t memberships; // each is counted by all of its ranks
    bool has_nic_atomics;
    bool has_word_mode, asks_for_mapping; // on any rank
    uint64_t bytes;                       // at creation
    fs_code made_at;                      // on a window's rank 0, until it is turned into `place`
    char place[sizeof(fs_source_line){0}.place];
    char name[MPI_MAX_OBJECT_NAME], component[16], unmapped_because[128];
    fs_counts counts;
    fs_evidence evidence;
} fs_win_record;

// The first windows keep records of their own, so that a name which only one rank gave reaches the
// others' counts. Later ones join their groups at once. When the names are too many, new ones are
// dropped, which leaves their windows to the site's unnamed group.
enum { FS_LEDGER_SINGLES = 256, FS_LEDGER_NAMED = 1024, FS_LEDGER_CAPACITY = 2048 };

typedef struct {
    fs_win_record *records[FS_LEDGER_CAPACITY]; // owned
    size_t count;
    fs_map by_key;
    uint64_t windows; // with those that did not fit
} fs_ledger;

// Takes over `record`, from fs_allocate, and merges it with any other of its window or group.
void fs_ledger_enter(fs_ledger *ledger, fs_win_record *record);
// For the job's ledger: leaves one group for each line of source, flavor and name, by context.
void fs_ledger_group_by_line(fs_ledger *ledger);
void fs_ledger_clear(fs_ledger *ledger);

// Closes the records of the windows that remain, and copies all that this rank has.
void fs_osc_copy_ledger(fs_ledger *copy);

void fs_win_open_record(fs_win *win);
// Accepts a window that has none.
void fs_win_close_record(fs_win *win);

#endif

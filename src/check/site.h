// Sites: the places in the program that make calls, loads and stores. There is one object for each,
// which lasts as long as the process. Engine lock.
#ifndef FS_CHECK_SITE_H
#define FS_CHECK_SITE_H

#include "check/notes.h"
#include "core/callers.h"

enum { FS_SITE_FRAMES = 4 };

typedef struct {
    int rank; // in the job
    uint32_t number;
    const char *action; // an MPI call's name, or a phrase such as "a load"
    size_t depth;
    fs_code frames[FS_SITE_FRAMES]; // innermost first
} fs_site;

// Of the MPI call that this thread is in. In both, `action` is static.
const fs_site *fs_site_of_call(const char *action);
const fs_site *fs_site_of_instruction(const char *action, uintptr_t return_address);

// Names one of this rank's sites in a note that is to go to `rank`.
void fs_note_put_site(fs_note *note, int rank, const fs_site *site);
const fs_site *fs_note_take_site(fs_note_reader *reader);

void fs_sites_open(void);

#endif

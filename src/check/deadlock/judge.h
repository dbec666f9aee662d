// Rank 0 hears from each rank that waits long, and ends the job if they wait for each other.
// Engine lock.
#ifndef FS_CHECK_DEADLOCK_JUDGE_H
#define FS_CHECK_DEADLOCK_JUDGE_H

#include "check/deadlock/graph.h"
#include "check/site.h"

// `signature` changes whenever the wait does. `cause` is a phrase that begins with "for".
void fs_judge_tell(uint64_t signature, const fs_site *site, const char *cause,
                   const fs_wait_state *wait);

void fs_judge_open(void);
void fs_judge_close(void);

#endif

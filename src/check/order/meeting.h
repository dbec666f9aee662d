// Order that passes through a collective. Every member sends its clock to one of them, the hub, and
// gets back those of the members that it cannot leave without. Engine lock.
#ifndef FS_CHECK_ORDER_MEETING_H
#define FS_CHECK_ORDER_MEETING_H

#include "check/site.h"

// Members by their indices, of which `high` is one past the last.
typedef struct {
    int low, high;
} fs_member_range;

// What the members of one meeting should agree on.
typedef struct {
    int kind, root;
    int assertions;
    unsigned position; // among the communicator's collectives
} fs_meeting_terms;

typedef struct {
    uint64_t meeting, context;
    uint64_t previous_meeting; // of this thread, if both are blocking; or 0
    int members, index;
    fs_meeting_terms terms;
} fs_arrival;

// It waits only for receipts. The answer is the others' clocks.
void fs_meeting_arrive(int hub, const fs_arrival *arrival, const fs_site *site,
                       const fs_member_range *needed, size_t range_count, fs_question *question);

void fs_meetings_open(void);
void fs_meetings_close(void);

#endif

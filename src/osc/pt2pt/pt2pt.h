// The requests that the engine sends in any window, in order with the link's operations.
#ifndef FS_OSC_PT2PT_PT2PT_H
#define FS_OSC_PT2PT_PT2PT_H

#include "osc/component.h"
#include "osc/wire.h"

// Sends a request that has an answer, which lands in `answer` unless that is NULL. Returns its
// ticket.
uint64_t fs_osc_pt2pt_ask(fs_osc_link *link, fs_wire_kind kind, uint64_t argument, void *answer,
                          size_t answer_bytes);

// Asks for the target's lock without waiting: the request travels with the operations after it.
void fs_osc_pt2pt_lock(fs_osc_link *link, bool exclusive);
// Gives it up in the same way: the request leaves with the next flush or push.
void fs_osc_pt2pt_unlock(fs_osc_link *link, bool exclusive);

// Raises one of the target's counters after the link's operations, and sends them all on their way.
void fs_osc_pt2pt_notify(fs_osc_link *link, unsigned counter);

// Whether the target may still be reading its window for a request that it has already served.
bool fs_osc_pt2pt_is_streaming(fs_osc_link *link);

// Counts the link's requests as complete, if they are sure to take effect as they arrive and need
// no reply. The caller follows them with a message, and nothing may rely on them until it is heard.
void fs_osc_pt2pt_waive_reply(fs_osc_link *link);

// Sends, at once, a message that is neither answered nor counted.
void fs_osc_pt2pt_tell(const fs_osc_link *link, fs_wire_kind kind, uint64_t argument);

void fs_osc_pt2pt_take_reply(fs_osc_link *link, const fs_mtl_message *message);

#endif

// What the engine asks of a node's link, besides operations.
#ifndef FS_OSC_SM_SM_H
#define FS_OSC_SM_SM_H

#include "core/choice.h"
#include "osc/component.h"

// From now on this rank carries out its neighbours' batches while it waits in MPI; and after the
// second, also while it computes, if they ask its agent to.
void fs_osc_sm_take_offers(void);
int fs_osc_sm_take_offers_by_agent(void);

// For an operation on mapped memory, of `least` bytes or more. If its target is waiting anyway and
// could help, the first returns the choice between copying alone and sharing; otherwise NULL. The
// second may then give the target the operation's end, and returns how many bytes. That is a
// quarter, since the target needs the kernel's slower copy.
fs_choice *fs_osc_sm_sharing(fs_osc_link *link, const fs_osc_operation *operation, size_t least);
size_t fs_osc_sm_share_mapped(fs_osc_link *link, const fs_osc_operation *operation);

// Adds one to a counter in shared memory after the link's operations, of which there are some. It
// is then complete as they are.
void fs_osc_sm_raise(fs_osc_link *link, _Atomic uint64_t *counter, uintptr_t owners_address);

#endif

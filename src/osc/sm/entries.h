// Writing operations into a link's batches. The link has its queue. Each call may wait for room.
#ifndef FS_OSC_SM_ENTRIES_H
#define FS_OSC_SM_ENTRIES_H

#include "osc/component.h"

void fs_entries_add_with_data(fs_osc_link *link, const fs_osc_operation *operation);

// These entries leave the data in the origin's buffer, where the target reads or writes it by
// cross-memory attach. They cover the operation from `position` on, and are offered at once.
bool fs_entries_can_refer(const fs_osc_link *link, const fs_osc_operation *operation);
void fs_entries_add_references(fs_osc_link *link, const fs_osc_operation *operation,
                               size_t position);

fs_osc_put_function fs_entries_add_small_put;
fs_osc_small_function fs_entries_add_small;
void fs_entries_add_raise(fs_osc_link *link, _Atomic uint64_t *counter, uintptr_t owners_address);

#endif

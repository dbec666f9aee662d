#include "osc/access/access.h"

#include "osc/access/fast.h"

fs_osc_listener *fs_osc_on_operation;

void fs_peer_prepare_fast_paths(fs_osc_peer *peer) {
    const fs_window_descriptor *descriptor = &peer->memory.descriptor;
    const fs_region *whole = &peer->memory.whole;
    peer->access.is_prepared = true;
    if (!peer->is_local || fs_span_bytes(whole->mapped) == 0 ||
        descriptor->unit > FS_OSC_FAST_UNIT_MAX)
        return;
    fs_osc_target *target = peer->target;
    uintptr_t address = whole->extent.address;
    target->address = (uint32_t)address;
    target->base = address + whole->shift;
    target->lead = whole->mapped.low - address;
    target->unit = descriptor->unit;
    target->locks = &fs_node.mailboxes[peer->node_index];
    target->has_words = descriptor->word_mode && !peer->win->endpoints.capabilities.has_atomics;
    peer->access.open_bytes = whole->mapped.high - address;
    peer->access.accumulate_bytes = descriptor->word_mode ? 0 : peer->access.open_bytes;
}

// A link's state: this rank as the peer's origin, and as its target.
#ifndef FS_OSC_PT2PT_CHANNEL_H
#define FS_OSC_PT2PT_CHANNEL_H

#include "osc/component.h"
#include "osc/pt2pt/list_cache.h"

typedef struct {
    uint64_t asked,
        confirmed;   // the sequence numbers of the last request with a reply, and the last reply
    uint64_t pushed; // what `asked` was at the last flush that sent a packet
    uint64_t holdable, large_get, atomic; // the sequence numbers of the last of each
    STAILQ_HEAD(, fs_awaited_reply) replies;
    fs_list_cache lists; // that the target has
} fs_origin_half;

typedef struct fs_target_half {
    fs_osc_link *link;
    STAILQ_HEAD(, fs_held_request) held_up;
    LIST_ENTRY(fs_target_half) in_held_up;
    fs_list_cache lists;
    int fault; // for the next reply
} fs_target_half;

typedef struct {
    fs_origin_half origin;
    fs_target_half target;
} fs_pt2pt_channel;

static inline fs_pt2pt_channel *fs_pt2pt_channel_of(fs_osc_link *link) {
    if (FS_UNLIKELY(!link->state)) {
        fs_pt2pt_channel *made = link->state = FS_NEW(fs_pt2pt_channel);
        made->target.link = link;
        STAILQ_INIT(&made->origin.replies);
        STAILQ_INIT(&made->target.held_up);
    }
    return link->state;
}

#endif

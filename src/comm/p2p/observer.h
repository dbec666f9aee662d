// Hears of messages, for the race checker. Engine lock.
#ifndef FS_COMM_P2P_OBSERVER_H
#define FS_COMM_P2P_OBSERVER_H

#include "comm/p2p/queues.h"
#include "datatype/datatype.h"

typedef struct {
    // Before a transfer starts, in any lane. They may wait only for the program's own messages.
    void (*sending)(const fs_envelope *to, const fs_buffer *buffer);
    void (*receiving)(const fs_envelope *from);
    // Perhaps on the agent. The first gives the message a mark. The second comes before the sender
    // hears that a receive has matched its offer.
    uint64_t (*arriving)(const fs_envelope *from);
    void (*accepting)(const fs_envelope *from);
    // When the program is told: of a message, of its data too, and of a synchronous send's match.
    // They may wait.
    void (*seen)(uint64_t mark);
    void (*received)(uint64_t mark, const fs_buffer *buffer, size_t bytes);
    void (*acknowledged)(const fs_envelope *to);
} fs_p2p_observer;

extern FS_INTERNAL const fs_p2p_observer *fs_message_observer; // usually NULL

#define FS_OBSERVE_MESSAGE(event, ...)                                                             \
    (FS_UNLIKELY(fs_message_observer) ? fs_message_observer->event(__VA_ARGS__) : (void)0)

#endif

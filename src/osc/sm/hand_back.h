// Readying shared memory that one rank has read for the other to write again.
//
// Between the dies of some processors, a cache line that its reader has stored to returns to the
// writer four to eight times as fast as one that was only read. Elsewhere that store is wasted. So
// an origin now and then sends a probe along with a batch, to learn which holds for its target.
#ifndef FS_OSC_SM_HAND_BACK_H
#define FS_OSC_SM_HAND_BACK_H

#include "core/base.h"

// Changes no byte, but nobody else may be writing there.
static inline void fs_hand_back(void *start, size_t bytes) {
    volatile char *memory = start;
    for (size_t at = 0; at < bytes; at += FS_CACHE_LINE) memory[at] = memory[at];
}

typedef struct {
    char handed_back[32 * FS_CACHE_LINE], only_read[32 * FS_CACHE_LINE];
} fs_hand_back_probe;

// In this order: by the origin, by the target, and by the origin.
void fs_hand_back_probe_write(fs_hand_back_probe *probe);
void fs_hand_back_probe_read(fs_hand_back_probe *probe);
bool fs_hand_back_pays(fs_hand_back_probe *probe);

#endif

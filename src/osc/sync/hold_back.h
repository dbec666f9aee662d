// When a waiter holds back the newcomers that would keep it out.
//
// Holding them back until its turn would deadlock holders that wait for each other, such as two
// readers that exchange a message. So the wait is cut into periods that double in length. Each
// holds newcomers back for all of its first half, which sooner or later outlasts the holders, and
// for every other slice of its second half.
#ifndef FS_OSC_SYNC_HOLD_BACK_H
#define FS_OSC_SYNC_HOLD_BACK_H

#include "core/base.h"

enum { FS_FIRST_HOLD_BACK_NS = 2000000 };

static inline bool fs_holds_back(uint64_t waited_ns) {
    enum { SLICE_BITS = 4, SLICES = 1 << SLICE_BITS, TICK_NS = 2 * FS_FIRST_HOLD_BACK_NS / SLICES };
    uint64_t ticks = SLICES + waited_ns / TICK_NS;
    uint64_t slice = (ticks >> (63 - __builtin_clzl(ticks) - SLICE_BITS)) % SLICES;
    return slice < SLICES / 2 || slice % 2 == 1;
}

#endif

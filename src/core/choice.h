// A choice among a few ways to move bytes, where the fastest depends on the machine, and on where
// the two processes happen to run. Now and then each way has a few timed trials.
#ifndef FS_CORE_CHOICE_H
#define FS_CORE_CHOICE_H

#include "core/base.h"

enum { FS_CHOICE_WAYS = 3 };

// A zeroed one is new.
typedef struct {
    unsigned ways, fastest;
    bool has_decided;
    unsigned uses_left; // before the next trials
    struct fs_choice_round {
        unsigned way, warm_ups, trials;
        bool is_warm;
        uintptr_t first_place;
    } round;
    // In nanoseconds for a byte: of this round's trials, and of each way's last.
    double best, second_best[FS_CHOICE_WAYS];
} fs_choice;

typedef struct {
    unsigned way;
    bool is_trial;
} fs_turn;

// The way for the next transfer, whose address is `place`. If that is a trial, the caller times it
// and reports. Until the first trials it is the `usual` one. `ways` has a bit for each way that is
// open, as way 0 always is, and is the same in every call.
fs_turn fs_choice_next(fs_choice *choice, unsigned ways, unsigned usual, uintptr_t place);
void fs_choice_report(fs_choice *choice, unsigned way, uint64_t ns, size_t bytes);

// Transfers that differ fourfold in size have different choices. This numbers them, for sizes from
// `least` on.
enum { FS_CHOICE_SIZES = 6 };
static inline unsigned fs_choice_size(size_t bytes, size_t least) {
    unsigned doublings = 63 - (unsigned)__builtin_clzl(bytes / least);
    return FS_MIN(doublings / 2, FS_CHOICE_SIZES - 1);
}

#endif

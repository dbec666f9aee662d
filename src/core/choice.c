#include "core/choice.h"

#include <math.h>

enum {
    // A way finds the caches as the last left them. So its trials begin once the program has come
    // round to the place of its first transfer, or shows no sign of that.
    MOST_WARM_UPS = 16,
    // The middle one counts: one may be interrupted, and one may be lucky to find a busy peer idle.
    TRIALS = 3,
    // The period grows with what the slower ways lose, so that trying them costs a few percent at
    // most.
    USES_PER_TRY = 16,
    // A trial also disturbs the peer. The first ones wait this long too, by when the program has
    // warmed up.
    SHORTEST_PERIOD_PER_LOSER = 192,
    LONGEST_PERIOD = 1024,
};

fs_turn fs_choice_next(fs_choice *choice, unsigned ways, unsigned usual, uintptr_t place) {
    if (!choice->ways) *choice = (fs_choice){ways, .uses_left = SHORTEST_PERIOD_PER_LOSER};
    if (choice->uses_left > 0) {
        choice->uses_left--;
        return (fs_turn){choice->has_decided ? choice->fastest : usual};
    }
    struct fs_choice_round *round = &choice->round;
    if (round->warm_ups == 0) {
        round->first_place = place;
        choice->best = choice->second_best[round->way] = INFINITY;
    } else if (place == round->first_place || round->warm_ups == MOST_WARM_UPS) {
        round->is_warm = true;
    }
    round->warm_ups += !round->is_warm;
    return (fs_turn){round->way, round->is_warm};
}

// After the last open way comes way 0.
static unsigned way_after(const fs_choice *choice, unsigned way) {
    do way = (way + 1) % FS_CHOICE_WAYS;
    while (!(choice->ways & 1U << way));
    return way;
}

static void decide(fs_choice *choice) {
    const double *cost = choice->second_best;
    double in_all = cost[0];
    unsigned fastest = 0;
    for (unsigned way = way_after(choice, 0); way != 0; way = way_after(choice, way)) {
        in_all += cost[way];
        if (cost[way] < cost[fastest]) fastest = way;
    }
    double loss = in_all / cost[fastest] - 1;
    choice->has_decided = true;
    choice->fastest = fastest;
    double period = fmax(USES_PER_TRY * (choice->round.warm_ups + TRIALS) * loss,
                         SHORTEST_PERIOD_PER_LOSER * (__builtin_popcount(choice->ways) - 1));
    choice->uses_left = (unsigned)fmin(period, LONGEST_PERIOD);
}

void fs_choice_report(fs_choice *choice, unsigned way, uint64_t ns, size_t bytes) {
    struct fs_choice_round *round = &choice->round;
    if (way != round->way || !round->is_warm) return; // other threads have ended its round
    double cost = (double)ns / (double)bytes;
    choice->second_best[way] = fmin(choice->second_best[way], fmax(choice->best, cost));
    choice->best = fmin(choice->best, cost);
    if (++round->trials < TRIALS) return;
    unsigned next = way_after(choice, way);
    if (next == 0) decide(choice);
    *round = (struct fs_choice_round){next};
}

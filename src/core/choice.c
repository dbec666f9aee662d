#include "core/choice.h"

#include <math.h>

enum {
    // A way finds the caches as the other left them. So its trials begin once the program has come
    // round to the place of its first transfer, or shows no sign of that.
    MOST_WARM_UPS = 16,
    // The middle one counts: one may be interrupted, and one may be lucky to find a busy peer idle.
    TRIALS = 3,
    // The period grows with what the slower way loses, so that trying it costs a few percent at
    // most.
    USES_PER_TRY = 16,
    LONGEST_PERIOD = 1024,
};

fs_turn fs_choice_next(fs_choice *choice, uintptr_t place) {
    if (choice->uses_left > 0) {
        choice->uses_left--;
        return (fs_turn){choice->second_best[1] < choice->second_best[0]};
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

static unsigned period_after(const fs_choice *choice) {
    const double *cost = choice->second_best;
    double loss = fmax(cost[0], cost[1]) / fmin(cost[0], cost[1]);
    return (unsigned)fmin(USES_PER_TRY * (choice->round.warm_ups + TRIALS) * loss, LONGEST_PERIOD);
}

void fs_choice_report(fs_choice *choice, unsigned way, uint64_t ns, size_t bytes) {
    struct fs_choice_round *round = &choice->round;
    if (way != round->way || !round->is_warm) return; // other threads have ended its round
    double cost = (double)ns / (double)bytes;
    choice->second_best[way] = fmin(choice->second_best[way], fmax(choice->best, cost));
    choice->best = fmin(choice->best, cost);
    if (++round->trials < TRIALS) return;
    if (way == 1) choice->uses_left = period_after(choice);
    *round = (struct fs_choice_round){!way};
}

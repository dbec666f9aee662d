#include "core/choice.h"

#include <math.h>

// A way's first trial finds the caches as the other left them. The period grows with what the
// slower way loses, so that the trials cost a few percent at most.
enum { TRIALS = 3, SHORTEST_PERIOD = 64, LONGEST_PERIOD = 1024 };

fs_turn fs_choice_next(fs_choice *choice) {
    double *cost = choice->ns_per_byte;
    if (choice->uses == choice->period) {
        *choice = (fs_choice){0, SHORTEST_PERIOD, {INFINITY, INFINITY}};
    } else if (choice->uses == SHORTEST_PERIOD / 2) {
        double loss = fmax(cost[0], cost[1]) / fmin(cost[0], cost[1]);
        choice->period = (unsigned)fmin(SHORTEST_PERIOD * loss, LONGEST_PERIOD);
    }
    unsigned use = choice->uses++;
    return use < 2 * TRIALS ? (fs_turn){use / TRIALS, true} : (fs_turn){cost[1] < cost[0]};
}

void fs_choice_report(fs_choice *choice, unsigned way, uint64_t ns, size_t bytes) {
    choice->ns_per_byte[way] = fmin(choice->ns_per_byte[way], (double)ns / (double)bytes);
}

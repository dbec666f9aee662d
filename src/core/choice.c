#include "core/choice.h"

#include <math.h>

// A way is judged by its second-best trial. The first finds the caches as the other way left them,
// one may be interrupted, and one may be lucky to find a busy peer idle. The period grows with what
// the slower way loses, so that the trials cost a few percent at most.
enum { TRIALS = 4, SHORTEST_PERIOD = 96, LONGEST_PERIOD = 1024 };

fs_turn fs_choice_next(fs_choice *choice) {
    const double *cost = choice->second_best;
    if (choice->uses == choice->period) {
        *choice = (fs_choice){0, SHORTEST_PERIOD, {INFINITY, INFINITY}, {INFINITY, INFINITY}};
    } else if (choice->uses == SHORTEST_PERIOD / 2) {
        double loss = fmax(cost[0], cost[1]) / fmin(cost[0], cost[1]);
        choice->period = (unsigned)fmin(SHORTEST_PERIOD * loss, LONGEST_PERIOD);
    }
    unsigned use = choice->uses++;
    return use < 2 * TRIALS ? (fs_turn){use / TRIALS, true} : (fs_turn){cost[1] < cost[0]};
}

void fs_choice_report(fs_choice *choice, unsigned way, uint64_t ns, size_t bytes) {
    double cost = (double)ns / (double)bytes;
    choice->second_best[way] = fmin(choice->second_best[way], fmax(choice->best[way], cost));
    choice->best[way] = fmin(choice->best[way], cost);
}

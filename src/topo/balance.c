// The most even factors of a number: those whose largest and smallest differ least. A tie goes to
// those that are larger, from the smallest up. A pruned search over the divisors finds them.
#include "topo/topo.h"

#include <limits.h>
#include <string.h>

// No int has more divisors, or as many prime factors.
enum { MOST_DIVISORS = 1600, MOST_FACTORS = 31 };

typedef struct {
    int divisors[MOST_DIVISORS], divisor_count; // ascending
    int count;                                  // of factors
    int trial[MOST_FACTORS], *best;
    int spread; // of the best
} search;

static int list_divisors(int number, int *divisors) {
    int count = 0;
    for (int divisor = 1; divisor <= number / divisor; divisor++)
        if (number % divisor == 0) divisors[count++] = divisor;
    for (int i = count - 1; i >= 0; i--)
        if (number / divisors[i] != divisors[i]) divisors[count++] = number / divisors[i];
    return count;
}

// Exact up to INT_MAX, and otherwise just larger than that.
static int64_t power(int base, int exponent) {
    int64_t result = 1;
    while (exponent-- > 0 && result <= INT_MAX) result *= base;
    return result;
}

static void keep_if_better(search *state) {
    int last = state->count - 1, spread = state->trial[0] - state->trial[last];
    while (last > 0 && state->trial[last] == state->best[last]) last--;
    if (spread == state->spread ? state->trial[last] < state->best[last] : spread > state->spread)
        return;
    state->spread = spread;
    memcpy(state->best, state->trial, (size_t)state->count * sizeof *state->best);
}

// Tries each way to make `rest` of the factors from `position` on.
static void extend(search *state, int position, int rest) {
    int *trial = state->trial, left = state->count - position;
    if (left == 0) {
        keep_if_better(state);
        return;
    }
    int largest = position > 0 ? FS_MIN(trial[position - 1], rest) : rest;
    for (int i = 0; i < state->divisor_count && state->divisors[i] <= largest; i++) {
        int factor = trial[position] = state->divisors[i];
        if (rest % factor != 0 || power(factor, left) < rest) continue;
        int smallest = FS_MAX(trial[0] - state->spread, 1); // that could match the best
        if (factor < smallest || power(smallest, left - 1) > rest / factor) return;
        extend(state, position + 1, rest / factor);
    }
}

void fs_grid_balance(int product, int count, int *factors) {
    for (int i = 0; i < count; i++) factors[i] = 1;
    search state = {.count = FS_MIN(count, MOST_FACTORS), .best = factors, .spread = INT_MAX};
    state.divisor_count = list_divisors(product, state.divisors);
    if (count > 0) extend(&state, 0, product);
}

// A round-robin tournament by the circle method. An odd number of nodes sit on a circle, and each
// round pairs them by reflection about one of them. That one takes the node left over, if any.
#include "schedule.h"

enum { SAMPLED_ROUNDS = 8 };

static int circle_size(int nodes) { return nodes % 2 ? nodes : nodes - 1; }

int schedule_rounds(int nodes) {
    return nodes <= MOST_NODES_FOR_ALL_PAIRS ? circle_size(nodes) : SAMPLED_ROUNDS;
}

// Reflections about two neighbours connect the whole circle. The others are spread around it.
static int pivot_of(int nodes, int round) {
    if (nodes <= MOST_NODES_FOR_ALL_PAIRS || round < 2) return round;
    return round * circle_size(nodes) / SAMPLED_ROUNDS;
}

int schedule_partner(int nodes, int round, int node) {
    if (nodes == 1) return node;
    int circle = circle_size(nodes), pivot = pivot_of(nodes, round);
    if (node == circle) return pivot;
    if (node == pivot) return circle < nodes ? circle : NOBODY;
    return (2 * pivot - node + circle) % circle;
}

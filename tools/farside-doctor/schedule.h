// Which nodes test each other. In each round a node has at most one partner. The rounds cover all
// pairs of a small job, and in a large one a sample that connects all nodes.
#ifndef DOCTOR_SCHEDULE_H
#define DOCTOR_SCHEDULE_H

#include "facts.h"

enum { MOST_NODES_FOR_ALL_PAIRS = 16, MOST_ROUNDS = MOST_NODES_FOR_ALL_PAIRS - 1 };

int schedule_rounds(int nodes);
// NOBODY if the node sits this round out. The only node of a job is its own partner.
int schedule_partner(int nodes, int round, int node);

#endif

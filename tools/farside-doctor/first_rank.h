// A node's first rank speaks for the node, and tests its links.
#ifndef DOCTOR_FIRST_RANK_H
#define DOCTOR_FIRST_RANK_H

int first_rank_of(int node);

#endif

// Finding out which partners answer at all, with messages that can be left unfinished.
#ifndef DOCTOR_REACH_H
#define DOCTOR_REACH_H

#include "facts.h"

// For a node's first rank, at the same time as its partners. Tries all links at once, for no longer
// than the timeout, and sets their states. Returns whether all are reachable.
bool reach_partners(link_facts *links, int count);

#endif

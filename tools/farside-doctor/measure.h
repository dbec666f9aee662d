// Checked and timed puts, gets and atomics, on one window over the whole job.
#ifndef DOCTOR_MEASURE_H
#define DOCTOR_MEASURE_H

#include "facts.h"

// Collective. Makes the window, which is never freed, and gives the name of its component.
void measure_open(char component[WORD_BYTES]);

// Checks a link from this rank, and lowers its best times. The target takes no part, and must have
// no other origin meanwhile.
void measure_link(link_facts *link);

#endif

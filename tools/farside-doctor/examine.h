// The steps of the examination. After each step that uses the network, the ranks agree through the
// launcher whether to go on. So a rank that gets stuck knows where the others will wait for it.
#ifndef DOCTOR_EXAMINE_H
#define DOCTOR_EXAMINE_H

#include "exchange.h"

// Collective, after MPI_Init. Returns when all tests are done, or when one rank cannot go on.
void examine(own_facts *own, job_facts *job);

#endif

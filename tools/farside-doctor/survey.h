// What a rank can learn about itself and its node without the network.
#ifndef DOCTOR_SURVEY_H
#define DOCTOR_SURVEY_H

#include "facts.h"

// From now on, records in `rank` why a verbs component fails to start. Call it before MPI starts.
void survey_record_refusals(rank_facts *rank);

// These need MPI, and add to records that began as zero.
void survey_rank(rank_facts *rank);
void survey_node(node_facts *node);

#endif

// The node's RDMA ports and network interfaces. Callers hold the engine lock.
#ifndef DOCTOR_PORTS_H
#define DOCTOR_PORTS_H

#include "facts.h"

// Fills in the rank's RDMA port and its distance, or why it has none.
void ports_find_own(rank_facts *rank);

// Each adds to the node's ports, as far as there is room.
void ports_list_rdma(node_facts *node);
void ports_list_interfaces(node_facts *node);

#endif

// What choosing the job's network has found besides this rank's port. Private to this folder.
#ifndef FS_FABRIC_VERBS_NETWORK_H
#define FS_FABRIC_VERBS_NETWORK_H

#include "fabric/verbs/port.h"

// A port that is as fast as the chosen one, and reaches other nodes too.
typedef struct {
    const fs_verbs_port *port;
    uint16_t networks; // two ports reach each other if these have a bit in common
} fs_verbs_spare_port;

// Returns how many there are. Without a trial there are none.
size_t fs_verbs_spare_ports(const fs_verbs_spare_port **out);

#endif

// Which of this node's ports reach which of rank 0's, found by datagrams. Private to this folder.
#ifndef FS_FABRIC_VERBS_REACH_H
#define FS_FABRIC_VERBS_REACH_H

#include "fabric/verbs/verbs.h"

enum { FS_VERBS_PROBED_PORTS = 16 };

// What a node's first rank publishes about its usable ports.
typedef struct {
    uint32_t count;
    uint32_t members; // once a network is chosen: a bit for each port that a rank may take
    struct fs_verbs_probed_port {
        char device[IBV_SYSFS_NAME_MAX];
        uint8_t number;
        int megabits;
        fs_verbs_address address;
        uint32_t reaches; // a bit for each of rank 0's ports
    } ports[FS_VERBS_PROBED_PORTS];
} fs_verbs_reach;

// Opens these ports, and lists those that it could open. Rank 0's agent answers probes from now on.
void fs_verbs_reach_begin(const fs_verbs_port *const ports[], size_t count, fs_verbs_reach *own);
// On another node: fills in `reaches`. It takes a while unless every pair of ports can talk.
void fs_verbs_reach_probe(fs_verbs_reach *own, const fs_verbs_reach *root);
// Whether these of the node's own ports, a bit for each, all reach each other.
bool fs_verbs_reach_each_other(const fs_verbs_reach *own, uint32_t ports);
void fs_verbs_reach_end(void);

#endif

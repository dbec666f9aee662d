// This host's RDMA ports: what each can do, and why one cannot be used.
#ifndef FS_FABRIC_VERBS_PORT_H
#define FS_FABRIC_VERBS_PORT_H

#include "core/text.h"

#include <infiniband/verbs.h>

typedef enum {
    FS_PORT_USABLE,
    FS_PORT_CANNOT_BE_OPENED,
    FS_PORT_OTHER_DEVICE_IS_SET,
    FS_PORT_OTHER_PORT_IS_SET,
    FS_PORT_IS_IWARP,
    FS_PORT_HAS_NO_RELIABLE_CONNECTIONS,
    FS_PORT_IS_NOT_ACTIVE,
    FS_PORT_HAS_NO_ADDRESS,
    FS_PORT_HAS_NO_PARTITION,
} fs_verbs_objection;

typedef struct {
    char device[IBV_SYSFS_NAME_MAX];
    uint8_t number; // 0 if the device cannot be opened
    fs_verbs_objection objection;
    int open_failure; // an errno value
    struct ibv_device_attr limits;
    struct ibv_port_attr attributes;
    int distance; // from this rank, in the kernel's NUMA units; or INT_MAX
    // For a usable port.
    union ibv_gid gid;
    uint8_t gid_index;
    bool is_roce_v2;
    int addresses; // how many there were to choose from
    uint16_t pkey, pkey_index;
} fs_verbs_port;

// Surveys the ports on the first call. The list is not empty, and lasts as the process does.
int fs_verbs_ports(const fs_verbs_port **ports, size_t *count);

// Continues "mlx5_0 port 1 ".
const char *fs_verbs_objection_text(const fs_verbs_port *port);

static inline bool fs_verbs_is_roce(const fs_verbs_port *port) {
    return port->attributes.link_layer == IBV_LINK_LAYER_ETHERNET;
}

static inline int fs_verbs_mtu_bytes(const fs_verbs_port *port) {
    return 128 << port->attributes.active_mtu;
}

// The link's nominal rate.
int fs_verbs_megabits(const fs_verbs_port *port);

// A LID, unless that is 0 as it is on RoCE, and otherwise the GID as an IP address.
typedef struct {
    char chars[48];
} fs_verbs_address_text;
fs_verbs_address_text fs_verbs_format_address(const union ibv_gid *gid, uint16_t lid);

void fs_verbs_describe_port(const fs_verbs_port *port, fs_text *out);
// Lists every port, for farside-info.
int fs_verbs_describe(fs_text *out);
// Says why the port has the GID that it has.
const char *fs_verbs_explain_gid(const fs_verbs_port *port);

#endif

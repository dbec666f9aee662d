// The RDMA ports, as the library has surveyed them.
#include "ports.h"

#include "core/select.h"

#if FS_HAVE_VERBS
#include "fabric/verbs/verbs.h"

#include <limits.h>

static port_state state_of(const fs_verbs_port *port) {
    switch (port->objection) {
    case FS_PORT_USABLE: return PORT_USABLE;
    case FS_PORT_CANNOT_BE_OPENED: return PORT_INACCESSIBLE;
    case FS_PORT_OTHER_DEVICE_IS_SET:
    case FS_PORT_OTHER_PORT_IS_SET: return PORT_EXCLUDED;
    case FS_PORT_IS_NOT_ACTIVE: return PORT_DOWN;
    case FS_PORT_HAS_NO_ADDRESS:
    case FS_PORT_HAS_NO_PARTITION: return PORT_UNCONFIGURED;
    default: return PORT_UNSUITABLE;
    }
}

static fs_text name_of(const fs_verbs_port *port) {
    fs_text name = {0};
    fs_text_add(&name, "", "%s", port->device);
    if (port->number) fs_text_add(&name, " ", "port %d", port->number);
    return name;
}

// Only the ports that come nearest to being usable are worth naming.
static void explain_lack(rank_facts *rank) {
    const fs_verbs_port *ports;
    size_t count;
    if (fs_verbs_ports(&ports, &count) != MPI_SUCCESS) {
        COPY_TEXT(rank->why_no_port, fs_error_cause());
        return;
    }
    for (size_t i = 0; i < count; i++)
        rank->best_port_state = FS_MAX(rank->best_port_state, state_of(&ports[i]));
    fs_text reasons = {0};
    for (size_t i = 0; i < count; i++)
        if (state_of(&ports[i]) == rank->best_port_state)
            fs_verbs_describe_port(&ports[i], &reasons);
    COPY_TEXT(rank->why_no_port, reasons.chars);
}

void ports_find_own(rank_facts *rank) {
    const fs_verbs_port *port;
    rank->distance = UNKNOWN_DISTANCE;
    if (fs_verbs_find_port(&port) != MPI_SUCCESS) {
        explain_lack(rank);
        return;
    }
    COPY_TEXT(rank->port, name_of(port).chars);
    if (port->distance != INT_MAX) rank->distance = port->distance;
    if (fs_verbs_priority() == FS_CANNOT_RUN)
        COPY_TEXT(rank->refusal[FOR_MESSAGES], fs_error_cause());
}

static void describe(const fs_verbs_port *port, port_facts *out) {
    out->state = state_of(port);
    COPY_TEXT(out->name, name_of(port).chars);
    if (out->state != PORT_USABLE) {
        COPY_TEXT(out->objection, fs_verbs_objection_text(port));
        return;
    }
    const char *roce = port->is_roce_v2 ? "RoCE v2" : "RoCE v1";
    COPY_TEXT(out->link_layer, fs_verbs_is_roce(port) ? roce : "InfiniBand");
    COPY_TEXT(out->address, fs_verbs_format_address(&port->gid, port->attributes.lid).chars);
    out->megabits = fs_verbs_megabits(port);
    out->mtu = fs_verbs_mtu_bytes(port);
    out->pkey = port->pkey;
}

void ports_list_rdma(node_facts *node) {
    const fs_verbs_port *ports;
    size_t count;
    if (fs_verbs_ports(&ports, &count) != MPI_SUCCESS) return;
    for (size_t i = 0; i < count && node->port_count < MOST_PORTS; i++)
        describe(&ports[i], &node->ports[node->port_count++]);
}

#else

void ports_find_own(rank_facts *rank) {
    rank->distance = UNKNOWN_DISTANCE;
    COPY_TEXT(rank->why_no_port, "Farside was built without libibverbs");
}

void ports_list_rdma(FS_UNUSED node_facts *node) {}

#endif

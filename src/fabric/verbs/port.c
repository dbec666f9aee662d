#include "fabric/verbs/port.h"

#include "affinity/affinity.h"
#include "core/settings.h"
#include "fabric/verbs/library.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { FULL_MEMBER = 0x8000, PARTITION = 0x7fff };

static fs_verbs_port *ports;
static size_t port_count;

static bool is_set(fs_setting_id id) { return *fs_setting_text(id); }

// ---- The address and the partition

// From the worst to the best: those that routers forward come last.
typedef enum { NO_GID, UNROUTED, LINK_LOCAL, GLOBAL_IPV6, IPV4 } gid_merit;

static gid_merit merit_of(const union ibv_gid *gid, bool is_roce_v2) {
    const struct in6_addr *address = (const struct in6_addr *)gid->raw;
    if (!is_roce_v2) return UNROUTED;
    if (IN6_IS_ADDR_V4MAPPED(address)) return IPV4;
    return IN6_IS_ADDR_LINKLOCAL(address) ? LINK_LOCAL : GLOBAL_IPV6;
}

static bool choose_gid(struct ibv_context *context, fs_verbs_port *port) {
    gid_merit best = NO_GID;
    for (int index = 0; index < FS_MIN(port->attributes.gid_tbl_len, UINT8_MAX + 1); index++) {
        union ibv_gid gid;
        bool is_roce_v2;
        if (!fs_verbs_query_gid(context, port->number, index, &gid, &is_roce_v2)) continue;
        port->addresses++;
        if ((is_set(FS_SETTING_RDMA_GID) && index != fs_setting_number(FS_SETTING_RDMA_GID)) ||
            merit_of(&gid, is_roce_v2) <= best)
            continue;
        best = merit_of(&gid, is_roce_v2);
        port->gid = gid;
        port->gid_index = (uint8_t)index;
        port->is_roce_v2 = is_roce_v2;
    }
    return best != NO_GID;
}

const char *fs_verbs_explain_gid(const fs_verbs_port *port) {
    static const char *const reasons[] = {
        [UNROUTED] = "it is RoCE v1, which routers do not forward, and the port has no RoCE v2",
        [LINK_LOCAL] = "it is link-local RoCE v2, and the interface has no other IP address",
        [GLOBAL_IPV6] = "it is the first for RoCE v2 over global IPv6, and there is none over IPv4",
        [IPV4] = "it is the first for RoCE v2 over IPv4"};
    if (is_set(FS_SETTING_RDMA_GID)) return "FARSIDE_RDMA_GID says so";
    return fs_verbs_is_roce(port) ? reasons[merit_of(&port->gid, port->is_roce_v2)]
                                  : "it is the first";
}

// Two limited members of a partition cannot talk to each other.
static bool choose_pkey(struct ibv_context *context, fs_verbs_port *port) {
    int wanted = fs_setting_number(FS_SETTING_RDMA_PKEY) & PARTITION;
    for (uint16_t index = 0; index < port->attributes.pkey_tbl_len; index++) {
        __be16 entry;
        if (fs_ibv.ibv_query_pkey(context, port->number, index, &entry) != 0) continue;
        uint16_t pkey = ntohs(entry);
        if (!(pkey & FULL_MEMBER) || !(pkey & PARTITION) ||
            (wanted && (pkey & PARTITION) != wanted))
            continue;
        port->pkey = pkey;
        port->pkey_index = index;
        return true;
    }
    return false;
}

// ---- The survey

static fs_verbs_objection examine(struct ibv_context *context, fs_verbs_port *port) {
    int wanted_port = fs_setting_number(FS_SETTING_RDMA_PORT);
    if (is_set(FS_SETTING_RDMA_DEVICE) &&
        !fs_text_matches(port->device, fs_setting_text(FS_SETTING_RDMA_DEVICE)))
        return FS_PORT_OTHER_DEVICE_IS_SET;
    if (wanted_port && wanted_port != port->number) return FS_PORT_OTHER_PORT_IS_SET;
    if (context->device->transport_type == IBV_TRANSPORT_IWARP) return FS_PORT_IS_IWARP;
    if (context->device->transport_type != IBV_TRANSPORT_IB || port->limits.max_qp_rd_atom == 0)
        return FS_PORT_HAS_NO_RELIABLE_CONNECTIONS;
    if (port->attributes.state != IBV_PORT_ACTIVE) return FS_PORT_IS_NOT_ACTIVE;
    if (!choose_gid(context, port)) return FS_PORT_HAS_NO_ADDRESS;
    return choose_pkey(context, port) ? FS_PORT_USABLE : FS_PORT_HAS_NO_PARTITION;
}

static fs_verbs_port *add_port(const fs_verbs_port *like) {
    ports = fs_reallocate(ports, port_count + 1, sizeof *ports);
    ports[port_count] = *like;
    return &ports[port_count++];
}

static void survey_device(struct ibv_device *device) {
    fs_verbs_port common = {.objection = FS_PORT_CANNOT_BE_OPENED,
                            .distance = fs_affinity_distance_to(device->ibdev_path)};
    memcpy(common.device, device->name, sizeof common.device);
    struct ibv_context *context = fs_ibv.ibv_open_device(device);
    common.open_failure = context ? fs_ibv.ibv_query_device(context, &common.limits) : errno;
    if (!context || common.limits.phys_port_cnt == 0) add_port(&common);
    while (context && common.number++ < common.limits.phys_port_cnt) {
        fs_verbs_port *port = add_port(&common);
        port->open_failure =
            fs_ibv.ibv_query_port(context, port->number, (void *)&port->attributes);
        if (!port->open_failure) port->objection = examine(context, port);
    }
    if (context) fs_ibv.ibv_close_device(context);
}

// A machine without a device is asked only once.
int fs_verbs_ports(const fs_verbs_port **out, size_t *count) {
    static char *refusal;
    struct ibv_device **devices;
    if (!ports && !refusal) {
        if (fs_verbs_list_devices(&devices) == MPI_SUCCESS) {
            for (struct ibv_device **each = devices; *each; each++) survey_device(*each);
            fs_ibv.ibv_free_device_list(devices);
        } else {
            refusal = fs_duplicate(fs_error_cause());
        }
    }
    if (refusal) return fs_error(MPI_ERR_OTHER, "%s", refusal);
    *out = ports;
    *count = port_count;
    return MPI_SUCCESS;
}

// ---- Descriptions

// Each of the two attributes is one bit, whose position indexes its table.
int fs_verbs_megabits(const fs_verbs_port *port) {
    static const int lanes[] = {1, 4, 8, 12, 2};
    static const int lane_rates[] = {2500, 5000, 10000, 10000, 14000, 25000, 50000, 100000};
    unsigned width = port->attributes.active_width, speed = port->attributes.active_speed;
    if (!width || !speed || width >> FS_LENGTH(lanes)) return 0;
    return lanes[__builtin_ctz(width)] * lane_rates[__builtin_ctz(speed)];
}

fs_verbs_address_text fs_verbs_format_address(const union ibv_gid *gid, uint16_t lid) {
    enum { IPV4_AT = 12 };
    fs_verbs_address_text text;
    if (lid)
        snprintf(text.chars, sizeof text.chars, "LID %u", lid);
    else if (IN6_IS_ADDR_V4MAPPED((const struct in6_addr *)gid->raw))
        inet_ntop(AF_INET, gid->raw + IPV4_AT, text.chars, sizeof text.chars);
    else
        inet_ntop(AF_INET6, gid->raw, text.chars, sizeof text.chars);
    return text;
}

const char *fs_verbs_objection_text(const fs_verbs_port *port) {
    static const char *const texts[] = {
        [FS_PORT_USABLE] = "is usable",
        [FS_PORT_CANNOT_BE_OPENED] = "cannot be opened",
        [FS_PORT_OTHER_DEVICE_IS_SET] = "is not FARSIDE_RDMA_DEVICE",
        [FS_PORT_OTHER_PORT_IS_SET] = "is not FARSIDE_RDMA_PORT",
        [FS_PORT_IS_IWARP] = "is iWARP, which has no datagrams to connect with",
        [FS_PORT_HAS_NO_RELIABLE_CONNECTIONS] = "has no reliable connections",
        [FS_PORT_IS_NOT_ACTIVE] = "is not active",
        [FS_PORT_HAS_NO_ADDRESS] = "has no address (see FARSIDE_RDMA_GID)",
        [FS_PORT_HAS_NO_PARTITION] = "has no full-membership P_Key (see FARSIDE_RDMA_PKEY)"};
    return texts[port->objection];
}

void fs_verbs_describe_port(const fs_verbs_port *port, fs_text *out) {
    if (port->objection == FS_PORT_CANNOT_BE_OPENED)
        fs_text_add(out, "; ", "%s cannot be opened: %s", port->device,
                    strerror(port->open_failure));
    else if (port->objection)
        fs_text_add(out, "; ", "%s port %d %s", port->device, port->number,
                    fs_verbs_objection_text(port));
    else
        fs_text_add(out, "; ", "%s port %d (%s, MTU %d, GID %d), %g Gb/s, at %s", port->device,
                    port->number, fs_verbs_is_roce(port) ? "RoCE" : "InfiniBand",
                    fs_verbs_mtu_bytes(port), port->gid_index, fs_verbs_megabits(port) / 1e3,
                    fs_verbs_format_address(&port->gid, port->attributes.lid).chars);
}

int fs_verbs_describe(fs_text *out) {
    const fs_verbs_port *all;
    size_t count;
    FS_TRY(fs_verbs_ports(&all, &count));
    for (size_t i = 0; i < count; i++) fs_verbs_describe_port(&all[i], out);
    return MPI_SUCCESS;
}

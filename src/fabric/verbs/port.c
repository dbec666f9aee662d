// Finding the RDMA port to use, and its address.
#include "fabric/verbs/device.h"

#include "affinity/affinity.h"
#include "core/log.h"
#include "core/settings.h"

#include <errno.h>
#include <netinet/in.h>
#include <string.h>

enum { MAX_READS = 16 };

struct fs_verbs_library fs_ibv;
fs_verbs_device fs_nic;

static int list_devices(struct ibv_device ***out) {
    static const char *const names[] = {FS_VERBS_FUNCTIONS(FS_LIBRARY_NAME)};
    FS_TRY(fs_library_load("libibverbs.so.1", names, FS_LENGTH(names), &fs_ibv));
    struct ibv_device **devices = fs_ibv.ibv_get_device_list(NULL);
    if (!devices && errno == ENOSYS)
        return fs_error(MPI_ERR_OTHER, "no RDMA device: the kernel has no RDMA support loaded");
    if (!devices) return fs_error(MPI_ERR_OTHER, "no RDMA device: %m");
    if (!devices[0]) {
        fs_ibv.ibv_free_device_list(devices);
        return fs_error(MPI_ERR_OTHER, "no RDMA device");
    }
    *out = devices;
    return MPI_SUCCESS;
}

// Calls `visit` on each port. If it returns true, it has taken over that port's open device.
static int visit_ports(bool (*visit)(fs_verbs_device *port, fs_text *notes), fs_text *notes) {
    struct ibv_device **devices;
    FS_TRY(list_devices(&devices));
    for (struct ibv_device **device = devices; *device; device++) {
        bool taken = false;
        fs_verbs_device each = {.context = fs_ibv.ibv_open_device(*device)};
        if (!each.context || fs_ibv.ibv_query_device(each.context, &each.limits) != 0)
            fs_text_add(notes, "; ", "%s cannot be opened: %m", (*device)->name);
        while (!taken && each.port_number++ < each.limits.phys_port_cnt)
            taken = !fs_ibv.ibv_query_port(each.context, each.port_number, (void *)&each.port) &&
                    visit(&each, notes);
        if (each.context && !taken) fs_ibv.ibv_close_device(each.context);
    }
    fs_ibv.ibv_free_device_list(devices);
    return MPI_SUCCESS;
}

static bool is_roce(const fs_verbs_device *port) {
    return port->port.link_layer == IBV_LINK_LAYER_ETHERNET;
}

// Routable addresses first: RoCE v2 over IPv4, over global IPv6, over link-local IPv6, then others.
static int merit_of(const struct ibv_gid_entry *entry) {
    const struct in6_addr *address = (const struct in6_addr *)entry->gid.raw;
    if (entry->gid_type != IBV_GID_TYPE_ROCE_V2) return 1;
    return IN6_IS_ADDR_V4MAPPED(address) ? 4 : IN6_IS_ADDR_LINKLOCAL(address) ? 2 : 3;
}

static bool choose_gid(fs_verbs_device *port) {
    bool is_set = *fs_setting_text(FS_SETTING_RDMA_GID);
    int best = 0;
    for (int index = 0; index < FS_MIN(port->port.gid_tbl_len, UINT8_MAX + 1); index++) {
        struct ibv_gid_entry entry;
        if ((is_set && index != fs_setting_number(FS_SETTING_RDMA_GID)) ||
            fs_ibv._ibv_query_gid_ex(port->context, port->port_number, (uint32_t)index, &entry, 0,
                                     sizeof entry) ||
            merit_of(&entry) <= best)
            continue;
        best = merit_of(&entry);
        port->gid_index = (uint8_t)index;
        port->address.gid = entry.gid;
    }
    return best > 0;
}

static const char *objection_to(fs_verbs_device *port) {
    const char *wanted = fs_setting_text(FS_SETTING_RDMA_DEVICE);
    int wanted_port = fs_setting_number(FS_SETTING_RDMA_PORT);
    if (*wanted && !fs_text_matches(port->context->device->name, wanted))
        return "is not FARSIDE_RDMA_DEVICE";
    if (wanted_port && wanted_port != port->port_number) return "is not FARSIDE_RDMA_PORT";
    if (port->context->device->transport_type != IBV_TRANSPORT_IB)
        return "is neither InfiniBand nor RoCE";
    if (port->port.state != IBV_PORT_ACTIVE) return "is not active";
    return choose_gid(port) ? NULL : "has no address (see FARSIDE_RDMA_GID)";
}

static bool note(fs_verbs_device *port, fs_text *notes) {
    const char *objection = objection_to(port), *name = port->context->device->name;
    if (objection)
        fs_text_add(notes, "; ", "%s port %d %s", name, port->port_number, objection);
    else
        fs_text_add(notes, "; ", "%s port %d (%s, MTU %d, GID %d)", name, port->port_number,
                    is_roce(port) ? "RoCE" : "InfiniBand", 128 << port->port.active_mtu,
                    port->gid_index);
    return false;
}

// Ranks that choose different ports must still reach each other. So these must have one subnet
// manager, one speed, and one prefix: of 16 bits in IPv4, and otherwise of 64.
static bool share_a_network(const fs_verbs_device *a, const fs_verbs_device *b) {
    const uint8_t *gid = a->address.gid.raw;
    size_t prefix_bytes = IN6_IS_ADDR_V4MAPPED((const struct in6_addr *)gid) ? 14 : 8;
    return is_roce(a) == is_roce(b) && a->port.sm_lid == b->port.sm_lid &&
           a->port.active_speed == b->port.active_speed &&
           a->port.active_width == b->port.active_width &&
           memcmp(gid, b->address.gid.raw, prefix_bytes) == 0;
}

static int distance_to(const fs_verbs_device *port) {
    return fs_affinity_distance_to(port->context->device->ibdev_path);
}

// The first usable port names the network, and the nearest port on it wins.
static bool adopt(fs_verbs_device *port, fs_text *notes) {
    if (objection_to(port)) return note(port, notes);
    if (fs_nic.context) {
        if (!share_a_network(port, &fs_nic) || distance_to(port) >= distance_to(&fs_nic))
            return false;
        fs_ibv.ibv_close_device(fs_nic.context);
    }
    fs_nic = *port;
    fs_nic.address.lid = port->port.lid;
    fs_nic.address.mtu = (uint8_t)port->port.active_mtu;
    fs_nic.address.reads = (uint8_t)FS_MIN(port->limits.max_qp_rd_atom, MAX_READS);
    return true;
}

int fs_verbs_describe(fs_text *out) { return visit_ports(note, out); }

int fs_verbs_open_port(void) {
    fs_text notes = {0}, chosen = {0};
    FS_TRY(visit_ports(adopt, &notes));
    if (!fs_nic.context) return fs_error(MPI_ERR_OTHER, "no usable RDMA port: %s", notes.chars);
    note(&fs_nic, &chosen);
    fs_verbose("verbs", "using %s", chosen.chars);
    return MPI_SUCCESS;
}

const fs_verbs_address *fs_verbs_own_address(void) { return &fs_nic.address; }

bool fs_verbs_has_atomics(void) { return fs_nic.limits.atomic_cap != IBV_ATOMIC_NONE; }

size_t fs_verbs_max_transfer(void) { return fs_nic.port.max_msg_sz; }

#include "fabric/verbs/device.h"

#include "affinity/affinity.h"
#include "core/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_READS = 16,
    HOP_LIMIT = 64,
    // DSCP 26 with ECN, which is the class that RoCE v2 fabrics are usually told to keep lossless.
    ROCE_V2_TRAFFIC_CLASS = 106,
};

fs_verbs_device fs_rails[FS_VERBS_RAILS];
size_t fs_rail_count;

static fs_verbs_address address_of(const fs_verbs_port *port) {
    fs_verbs_address address = {
        port->gid, .lid = port->attributes.lid, .mtu = (uint8_t)port->attributes.active_mtu,
        .max_rd_atomic = (uint8_t)FS_MIN(port->limits.max_qp_rd_atom, MAX_READS)};
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host);
    snprintf(address.name, sizeof address.name, "%.20s port %d on %.*s", port->device, port->number,
             (int)FS_MIN(strcspn(host, "."), 28), host);
    return address;
}

static int open_context(fs_verbs_device *device) {
    struct ibv_device **devices;
    FS_TRY(fs_verbs_list_devices(&devices));
    errno = ENODEV;
    for (struct ibv_device **each = devices; *each && !device->context; each++)
        if (strcmp((*each)->name, device->port->device) == 0)
            device->context = fs_ibv.ibv_open_device(*each);
    int status = device->context
                     ? MPI_SUCCESS
                     : fs_error(MPI_ERR_OTHER, "%s cannot be opened: %m", device->port->device);
    fs_ibv.ibv_free_device_list(devices);
    return status;
}

int fs_verbs_device_open(fs_verbs_device *device, const fs_verbs_port *port, int completions) {
    *device = (fs_verbs_device){port, address_of(port)};
    FS_TRY(open_context(device));
    fs_verbs_prepare_for_fork();
    if (!(device->domain = fs_ibv.ibv_alloc_pd(device->context)) ||
        !(device->channel = fs_ibv.ibv_create_comp_channel(device->context)) ||
        fcntl(device->channel->fd, F_SETFL, O_NONBLOCK) != 0 ||
        fcntl(device->context->async_fd, F_SETFL, O_NONBLOCK) != 0 ||
        !(device->completions =
              fs_ibv.ibv_create_cq(device->context, completions, NULL, device->channel, 0)))
        return fs_error(MPI_ERR_OTHER, "cannot create queues on %s: %m (see ulimit -l)",
                        port->device);
    return MPI_SUCCESS;
}

void fs_verbs_device_close(fs_verbs_device *device) {
    if (device->completions) fs_ibv.ibv_destroy_cq(device->completions);
    if (device->channel) fs_ibv.ibv_destroy_comp_channel(device->channel);
    if (device->domain) fs_ibv.ibv_dealloc_pd(device->domain);
    if (device->context) fs_ibv.ibv_close_device(device->context);
    *device = (fs_verbs_device){0};
}

const fs_verbs_address *fs_verbs_own_address(void) { return &FS_NIC->address; }

bool fs_verbs_has_atomics(void) { return FS_NIC->port->limits.atomic_cap != IBV_ATOMIC_NONE; }

int fs_verbs_register_on(const fs_verbs_device *device, void *base, size_t bytes, unsigned access,
                         struct ibv_mr **out) {
    struct ibv_mr *made = fs_verbs_reg_mr(device->domain, base, bytes, access);
    if (!made)
        return fs_error(MPI_ERR_NO_MEM, "cannot register %zu bytes: %m (see ulimit -l)", bytes);
    *out = made;
    return MPI_SUCCESS;
}

// A buffer of a huge page or more is aligned to one, so that the NIC has few pages to translate.
static void *map_buffer(size_t bytes) {
    size_t slack = bytes >= FS_HUGE_PAGE ? FS_HUGE_PAGE : 0;
    bytes = fs_align_up(bytes, fs_page_size());
    char *start =
        mmap(NULL, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || !slack) return start;
    size_t lead = fs_align_up((uintptr_t)start, FS_HUGE_PAGE) - (uintptr_t)start;
    if (lead) munmap(start, lead);
    munmap(start + lead + bytes, slack - lead);
    return start + lead;
}

int fs_verbs_buffer_create(const fs_verbs_device *device, size_t bytes, unsigned more_access,
                           struct ibv_mr **out) {
    void *memory = map_buffer(bytes);
    if (memory == MAP_FAILED) return fs_error(MPI_ERR_NO_MEM, "cannot map %zu bytes: %m", bytes);
    unsigned access = IBV_ACCESS_LOCAL_WRITE | more_access;
    int status = fs_affinity_place(memory, bytes, FS_PLACE_DEFAULT);
    if (status == MPI_SUCCESS) {
        do status = fs_verbs_register_on(device, memory, bytes, access, out);
        while (status != MPI_SUCCESS && fs_registration_cache_give_way());
    }
    if (status != MPI_SUCCESS) munmap(memory, bytes);
    return status;
}

void fs_verbs_buffer_destroy(struct ibv_mr *buffer) {
    if (!buffer) return;
    struct ibv_mr was = *buffer;
    fs_ibv.ibv_dereg_mr(buffer);
    munmap(was.addr, was.length);
}

static uint8_t traffic_class(const fs_verbs_port *port) {
    if (*fs_setting_text(FS_SETTING_RDMA_TRAFFIC_CLASS))
        return (uint8_t)fs_setting_number(FS_SETTING_RDMA_TRAFFIC_CLASS);
    return port->is_roce_v2 ? ROCE_V2_TRAFFIC_CLASS : 0;
}

struct ibv_ah_attr fs_verbs_path_to(const fs_verbs_device *device,
                                    const fs_verbs_address *address) {
    const fs_verbs_port *port = device->port;
    bool is_global = fs_verbs_is_roce(port) || (port->attributes.flags & IBV_QPF_GRH_REQUIRED) ||
                     address->gid.global.subnet_prefix != port->gid.global.subnet_prefix;
    return (struct ibv_ah_attr){.grh = {.dgid = address->gid,
                                        .sgid_index = port->gid_index,
                                        .hop_limit = HOP_LIMIT,
                                        .traffic_class = traffic_class(port)},
                                .dlid = address->lid,
                                .sl = (uint8_t)fs_setting_number(FS_SETTING_RDMA_SERVICE_LEVEL),
                                .is_global = is_global,
                                .port_num = port->number};
}

int fs_verbs_modify(struct ibv_qp *qp, struct ibv_qp_attr attributes, int mask) {
    errno = fs_ibv.ibv_modify_qp(qp, &attributes, IBV_QP_STATE | mask);
    return errno ? fs_error(MPI_ERR_OTHER, "cannot bring a queue pair to state %d: %m",
                            attributes.qp_state)
                 : MPI_SUCCESS;
}

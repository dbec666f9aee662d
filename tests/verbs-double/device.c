// The devices, their ports and their events.
#include "double.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

nic_state nic = {.lock = PTHREAD_MUTEX_INITIALIZER, .stalled = PTHREAD_COND_INITIALIZER};

static struct ibv_device devices[MAX_DEVICES];
static struct verbs_context contexts[MAX_DEVICES];

static int32_t index_of(const struct ibv_context *context) {
    return (int32_t)(context->device - devices);
}

socklen_t socket_name(int pid, struct sockaddr_un *name) {
    *name = (struct sockaddr_un){AF_UNIX};
    return offsetof(struct sockaddr_un, sun_path) + 1 +
           sprintf(name->sun_path + 1, "verbs-double-%d", pid);
}

static card *map_card(int file) {
    card *mapped = mmap(NULL, sizeof(card), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    REQUIRE(mapped != MAP_FAILED, "cannot map a card: %m");
    return mapped;
}

card *card_of(identity owner) {
    static struct {
        int pid;
        card *card;
    } known[MAX_QPS];
    size_t at = 0;
    while (known[at].card && known[at].pid != owner.pid) at++;
    if (known[at].card) return known[at].card;
    char path[64];
    sprintf(path, "/proc/%d/fd/%d", owner.pid, owner.file);
    int file = open(path, O_RDWR);
    known[at].pid = owner.pid;
    known[at].card = map_card(file);
    close(file);
    return known[at].card;
}

// Ports on different networks have the same first bytes, so that their addresses give no hint.
static union ibv_gid gid_of(identity owner) {
    union ibv_gid gid = {.raw = {0xfd, [8] = (uint8_t)owner.network, (uint8_t)owner.node}};
    uint16_t file = (uint16_t)owner.file;
    memcpy(gid.raw + 10, &file, sizeof file);
    memcpy(gid.raw + 12, &owner.pid, 3);
    gid.raw[15] = (uint8_t)owner.device;
    return gid;
}

identity identity_of(const struct ibv_context *context) {
    return (identity){setup.links[index_of(context)].network, setup.node, nic.pid, nic.file,
                      index_of(context)};
}

uint16_t lid_of(identity owner) {
    return setup.profile.is_infiniband ? (uint16_t)(owner.pid % 0xbfff + 1) : 0;
}

bool can_reach(const struct ibv_context *from, identity to) {
    identity own = identity_of(from);
    if (isupper(own.network) && own.node == to.node && own.device != to.device) return false;
    return own.network == to.network && own.network != DOWN &&
           (own.network != CUT_OFF || own.node == to.node);
}

struct ibv_device **ibv_get_device_list(int *count) {
    static struct ibv_device *list[MAX_DEVICES + 1];
    const char *folder = getenv("DOUBLE_SYSFS");
    for (int i = 0; i < setup.devices && !list[i]; i++) {
        list[i] = &devices[i];
        devices[i].transport_type =
            setup.profile.has_only_datagrams ? IBV_TRANSPORT_UNSPECIFIED : IBV_TRANSPORT_IB;
        snprintf(devices[i].name, sizeof devices[i].name, "double%d", i);
        if (folder)
            snprintf(devices[i].ibdev_path, sizeof devices[i].ibdev_path, "%s/double%d", folder, i);
    }
    if (count) *count = setup.devices;
    return list;
}

void ibv_free_device_list(struct ibv_device **list) { (void)list; }

static int query_device_ex(struct ibv_context *context,
                           const struct ibv_query_device_ex_input *input,
                           struct ibv_device_attr_ex *attributes, size_t size) {
    REQUIRE(!input && size == sizeof *attributes, "an extended query of another version");
    *attributes = (struct ibv_device_attr_ex){0};
    if (setup.profile.pages_on_demand)
        attributes->odp_caps = (struct ibv_odp_caps){
            IBV_ODP_SUPPORT | IBV_ODP_SUPPORT_IMPLICIT,
            {IBV_ODP_SUPPORT_SEND | IBV_ODP_SUPPORT_WRITE | IBV_ODP_SUPPORT_READ}};
    return ibv_query_device(context, &attributes->orig_attr);
}

struct ibv_context *ibv_open_device(struct ibv_device *which) {
    if (nic.users++ > 0) return &contexts[which - devices].context;
    if (!nic.card) { // peers keep it mapped, so it serves every later opening too
        nic.pid = getpid();
        nic.file = memfd_create("verbs-double", MFD_CLOEXEC);
        REQUIRE(ftruncate(nic.file, sizeof(card)) == 0, "cannot size the card: %m");
        nic.card = map_card(nic.file);
    }
    nic.socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_un name;
    socklen_t length = socket_name(nic.pid, &name);
    REQUIRE(bind(nic.socket, (struct sockaddr *)&name, length) == 0, "cannot bind: %m");
    for (int i = 0; i < setup.devices; i++)
        contexts[i] = (struct verbs_context){.query_device_ex = query_device_ex,
                                             .sz = sizeof *contexts,
                                             .context = {&devices[i], queue_operations,
                                                         .async_fd = nic.socket,
                                                         .abi_compat = __VERBS_ABI_IS_EXTENDED}};
    nic.closing = false;
    pthread_create(&nic.retrier, NULL, retry_stalled_sends, NULL);
    return &contexts[which - devices].context;
}

int ibv_close_device(struct ibv_context *context) {
    if (--nic.users > 0) return 0;
    REQUIRE(context && nic.objects == 0, "%zu objects outlive the device", (size_t)nic.objects);
    pthread_mutex_lock(&nic.lock);
    nic.closing = true;
    pthread_cond_signal(&nic.stalled);
    pthread_mutex_unlock(&nic.lock);
    pthread_join(nic.retrier, NULL);
    return close(nic.socket);
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *attributes) {
    const device_profile *profile = &setup.profile;
    *attributes = (struct ibv_device_attr){.max_qp = profile->max_qp,
                                           .max_srq = profile->max_srq_wr > 0,
                                           .max_srq_wr = profile->max_srq_wr,
                                           .max_qp_rd_atom = profile->reads_served,
                                           .max_qp_init_rd_atom = profile->reads_begun,
                                           .atomic_cap = profile->has_atomics ? IBV_ATOMIC_HCA
                                                                              : IBV_ATOMIC_NONE,
                                           .phys_port_cnt = 2};
    return context ? 0 : EINVAL;
}

// A link of 100 Gb/s has four lanes, and any other has one.
int ibv_query_port(struct ibv_context *context, uint8_t port,
                   struct _compat_ibv_port_attr *attributes) {
    enum { ONE_LANE = 1, FOUR_LANES = 2, TEN_GIGABITS = 4, TWENTY_FIVE_GIGABITS = 32 };
    int gigabits = setup.links[index_of(context)].gigabits;
    bool is_up = port == LIVE_PORT && identity_of(context).network != DOWN;
    REQUIRE(gigabits == 10 || gigabits == 25 || gigabits == 100, "no link has %d Gb/s", gigabits);
    *(struct ibv_port_attr *)attributes =
        (struct ibv_port_attr){.state = is_up ? IBV_PORT_ACTIVE : IBV_PORT_DOWN,
                               .active_mtu = setup.profile.mtu,
                               .gid_tbl_len = 3,
                               .pkey_tbl_len = setup.profile.is_infiniband ? 4 : 1,
                               .max_msg_sz = setup.profile.max_message,
                               .lid = lid_of(identity_of(context)),
                               .active_width = gigabits == 100 ? FOUR_LANES : ONE_LANE,
                               .active_speed = gigabits == 10 ? TEN_GIGABITS : TWENTY_FIVE_GIGABITS,
                               .link_layer = setup.profile.is_infiniband ? IBV_LINK_LAYER_INFINIBAND
                                                                         : IBV_LINK_LAYER_ETHERNET};
    return 0;
}

// On InfiniBand the default partition has only limited membership, and two others have full.
int ibv_query_pkey(struct ibv_context *context, uint8_t port, int index, __be16 *pkey) {
    static const uint16_t partitions[] = {0x7fff, 0, 0x8001, 0x8002};
    *pkey = htons(setup.profile.is_infiniband ? partitions[index] : 0xffff);
    return context && port ? 0 : -1;
}

// Only the second address is in use.
int ibv_query_gid(struct ibv_context *context, uint8_t port, int index, union ibv_gid *gid) {
    *gid = index == 1 ? gid_of(identity_of(context)) : (union ibv_gid){0};
    return port ? 0 : -1;
}

int ibv_fork_init(void) { return 0; }

int _ibv_query_gid_ex(struct ibv_context *context, uint32_t port, uint32_t index,
                      struct ibv_gid_entry *entry, uint32_t flags, size_t entry_size) {
    if (!context || flags || entry_size != sizeof *entry) return EINVAL;
    *entry = (struct ibv_gid_entry){gid_of(identity_of(context)), index, port,
                                    setup.profile.is_infiniband ? IBV_GID_TYPE_IB
                                                                : IBV_GID_TYPE_ROCE_V2};
    return index == 1 ? 0 : ENODATA;
}

enum ibv_fork_status ibv_is_fork_initialized(void) { return IBV_FORK_UNNEEDED; }

int ibv_get_async_event(struct ibv_context *context, struct ibv_async_event *event) {
    pthread_mutex_lock(&nic.lock);
    bool has_event = context && nic.has_event;
    *event = nic.event;
    nic.has_event = false;
    pthread_mutex_unlock(&nic.lock);
    errno = EAGAIN;
    return has_event ? 0 : -1;
}

void ibv_ack_async_event(struct ibv_async_event *event) { (void)event; }

const char *ibv_event_type_str(enum ibv_event_type event) {
    return event == IBV_EVENT_QP_FATAL ? "local work queue catastrophic error"
                                       : "local catastrophic error";
}

const char *ibv_wc_status_str(enum ibv_wc_status status) {
    return status == IBV_WC_RETRY_EXC_ERR ? "transport retry counter exceeded" : "flushed";
}

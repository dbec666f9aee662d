// The device and the objects on it. DOUBLE_MEMLOCK=BYTES limits what rank 1 may register.
// DOUBLE_SYSFS=FOLDER adds a second name for the device, and gives each name a folder in that one.
#include "double.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

nic_state nic = {.lock = PTHREAD_MUTEX_INITIALIZER, .stalled = PTHREAD_COND_INITIALIZER};

static struct ibv_device device = {.transport_type = IBV_TRANSPORT_IB, .name = "double0"},
                         twin = {.transport_type = IBV_TRANSPORT_IB, .name = "double1"};
static struct ibv_context twin_context;

static void *create(size_t bytes) {
    nic.objects++;
    return calloc(1, bytes);
}

static int destroy(void *object) {
    nic.objects--;
    free(object);
    return 0;
}

socklen_t socket_name(identity of, struct sockaddr_un *name) {
    *name = (struct sockaddr_un){AF_UNIX};
    return offsetof(struct sockaddr_un, sun_path) + 1 +
           sprintf(name->sun_path + 1, "verbs-double-%d", of.pid);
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

struct ibv_device **ibv_get_device_list(int *count) {
    static struct ibv_device *list[] = {&device, NULL, NULL};
    const char *folder = getenv("DOUBLE_SYSFS");
    if (folder) list[1] = &twin;
    for (struct ibv_device **each = list; folder && *each; each++)
        snprintf((*each)->ibdev_path, sizeof twin.ibdev_path, "%s/double%td", folder, each - list);
    if (count) *count = folder ? 2 : 1;
    return list;
}

void ibv_free_device_list(struct ibv_device **list) { (void)list; }

struct ibv_context *ibv_open_device(struct ibv_device *which) {
    struct ibv_context *context = which == &twin ? &twin_context : &nic.base;
    if (nic.users++ > 0) return context;
    nic.base = (struct ibv_context){&device, queue_operations};
    twin_context = (struct ibv_context){&twin, queue_operations};
    if (!nic.card) { // peers keep it mapped, so it serves every later opening too
        nic.self = (identity){getpid(), memfd_create("verbs-double", MFD_CLOEXEC)};
        REQUIRE(ftruncate(nic.self.file, sizeof(card)) == 0, "cannot size the card: %m");
        nic.card = map_card(nic.self.file);
    }
    nic.socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_un name;
    socklen_t length = socket_name(nic.self, &name);
    REQUIRE(bind(nic.socket, (struct sockaddr *)&name, length) == 0, "cannot bind: %m");
    nic.closing = false;
    pthread_create(&nic.retrier, NULL, retry_stalled_sends, NULL);
    return context;
}

int ibv_close_device(struct ibv_context *context) {
    if (--nic.users > 0) return 0;
    REQUIRE((context == &nic.base || context == &twin_context) && nic.objects == 0,
            "%zu objects outlive the device", (size_t)nic.objects);
    pthread_mutex_lock(&nic.lock);
    nic.closing = true;
    pthread_cond_signal(&nic.stalled);
    pthread_mutex_unlock(&nic.lock);
    pthread_join(nic.retrier, NULL);
    return close(nic.socket);
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *attributes) {
    *attributes = (struct ibv_device_attr){.max_qp_rd_atom = 4,
                                           .max_qp_init_rd_atom = 2,
                                           .atomic_cap = IBV_ATOMIC_HCA,
                                           .phys_port_cnt = 2};
    return context ? 0 : EINVAL;
}

// The first port is down.
int ibv_query_port(struct ibv_context *context, uint8_t port,
                   struct _compat_ibv_port_attr *attributes) {
    *(struct ibv_port_attr *)attributes =
        (struct ibv_port_attr){.state = port == 2 ? IBV_PORT_ACTIVE : IBV_PORT_DOWN,
                               .active_mtu = IBV_MTU_1024,
                               .gid_tbl_len = 2,
                               .max_msg_sz = MAX_MESSAGE,
                               .link_layer = IBV_LINK_LAYER_ETHERNET};
    return context ? 0 : EINVAL;
}

// Only the second address is in use.
int _ibv_query_gid_ex(struct ibv_context *context, uint32_t port, uint32_t index,
                      struct ibv_gid_entry *entry, uint32_t flags, size_t entry_size) {
    if (!context || flags || entry_size != sizeof *entry) return EINVAL;
    *entry = (struct ibv_gid_entry){
        .gid_index = index, .port_num = port, .gid_type = IBV_GID_TYPE_ROCE_V2};
    memcpy(&entry->gid.global.interface_id, &nic.self, sizeof nic.self);
    return index == 1 ? 0 : ENODATA;
}

enum ibv_fork_status ibv_is_fork_initialized(void) { return IBV_FORK_UNNEEDED; }

int ibv_fork_init(void) { return 0; }

const char *ibv_wc_status_str(enum ibv_wc_status status) { return status ? "failed" : "success"; }

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context) {
    struct ibv_pd *domain = create(sizeof *domain);
    domain->context = context;
    return domain;
}

int ibv_dealloc_pd(struct ibv_pd *domain) { return destroy(domain); }

static bool exceeds_limit(size_t bytes) {
    const char *limit = getenv("DOUBLE_MEMLOCK"), *rank = getenv("PMI_RANK");
    return limit && rank && strcmp(rank, "1") == 0 &&
           nic.registered_bytes + bytes > strtoul(limit, NULL, 10);
}

// A test sets this, to run inside the next registration or deregistration.
__attribute__((visibility("default"))) void (*_Atomic double_before_next_registration)(void);

static void run_hook(void) {
    void (*hook)(void) = atomic_exchange(&double_before_next_registration, NULL);
    if (hook) hook();
}

struct ibv_mr *ibv_reg_mr(struct ibv_pd *domain, void *start, size_t bytes, int access) {
    static uint32_t next_key;
    run_hook();
    REQUIRE(bytes > 0, "a registration of no bytes");
    REQUIRE(!(access & (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC)) ||
                (access & IBV_ACCESS_LOCAL_WRITE),
            "remote writes need local write access");
    if (exceeds_limit(bytes)) {
        errno = ENOMEM;
        return NULL;
    }
    struct key *key;
    pthread_mutex_lock(&nic.lock);
    do key = &nic.card->keys[++next_key % MAX_KEYS];
    while (key->value);
    key->access = access;
    key->start = (uintptr_t)start;
    key->end = key->start + bytes;
    key->value = next_key;
    nic.registered_bytes += bytes;
    struct ibv_mr *made = create(sizeof *made);
    *made = (struct ibv_mr){domain->context, domain, start, bytes, 0, next_key, next_key};
    pthread_mutex_unlock(&nic.lock);
    return made;
}

int ibv_dereg_mr(struct ibv_mr *registration) {
    run_hook();
    nic.card->keys[registration->lkey % MAX_KEYS].value = 0;
    nic.registered_bytes -= registration->length;
    return destroy(registration);
}

void require_key(const card *owner, uint32_t key, uintptr_t start, size_t bytes, int access) {
    const struct key *entry = &owner->keys[key % MAX_KEYS];
    REQUIRE(key && entry->value == key, "key %u is not registered", key);
    REQUIRE(start >= entry->start && start + bytes <= entry->end,
            "%zu bytes at %#zx are outside key %u", bytes, start, key);
    REQUIRE((entry->access & access) == access, "key %u does not allow access %#x", key, access);
}

// Anything that arrives counts as an event.
struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *context) {
    struct ibv_comp_channel *channel = create(sizeof *channel);
    *channel = (struct ibv_comp_channel){context, nic.socket};
    return channel;
}

int ibv_destroy_comp_channel(struct ibv_comp_channel *channel) { return destroy(channel); }

int ibv_get_cq_event(struct ibv_comp_channel *channel, struct ibv_cq **queue, void **context) {
    errno = channel && queue && context ? EAGAIN : EINVAL;
    return -1;
}

void ibv_ack_cq_events(struct ibv_cq *queue, unsigned count) {
    REQUIRE(!count, "%p had no event", (void *)queue);
}

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int depth, void *user_context,
                             struct ibv_comp_channel *channel, int vector) {
    REQUIRE(vector == 0, "there is one completion vector");
    struct ibv_cq *queue = create(sizeof *queue);
    *queue = (struct ibv_cq){context, channel, user_context, .cqe = depth};
    return queue;
}

int ibv_destroy_cq(struct ibv_cq *queue) { return destroy(queue); }

static receive_queue receives_for(size_t depth) {
    return (receive_queue){calloc(depth + 1, sizeof(receive)), depth};
}

struct ibv_srq *ibv_create_srq(struct ibv_pd *domain, struct ibv_srq_init_attr *wish) {
    shared_receives *made = create(sizeof *made);
    made->base.context = domain->context;
    made->receives = receives_for(wish->attr.max_wr);
    return &made->base;
}

int ibv_destroy_srq(struct ibv_srq *queue) {
    free(((shared_receives *)queue)->receives.slots);
    return destroy(queue);
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *domain, struct ibv_qp_init_attr *wish) {
    static uint32_t last_number;
    if (wish->cap.max_inline_data > MAX_INLINE) {
        errno = EINVAL;
        return NULL;
    }
    REQUIRE(++last_number < MAX_QPS, "too many queue pairs");
    queue_pair *made = create(sizeof *made);
    made->base = (struct ibv_qp){domain->context, .send_cq = wish->send_cq, .srq = wish->srq,
                                 .qp_num = last_number, .qp_type = wish->qp_type};
    made->inline_bytes = wish->cap.max_inline_data;
    made->depth = wish->cap.max_send_wr;
    made->requests = calloc(made->depth, sizeof(request));
    made->receives = receives_for(wish->cap.max_recv_wr);
    pthread_mutex_lock(&nic.lock);
    nic.qps[last_number] = made;
    pthread_mutex_unlock(&nic.lock);
    return &made->base;
}

int ibv_destroy_qp(struct ibv_qp *qp) {
    pthread_mutex_lock(&nic.lock);
    nic.qps[qp->qp_num] = NULL;
    pthread_mutex_unlock(&nic.lock);
    free(((queue_pair *)qp)->requests);
    free(((queue_pair *)qp)->receives.slots);
    return destroy(qp);
}

static identity identity_in(const struct ibv_ah_attr *path) {
    identity owner;
    REQUIRE(path->is_global && path->grh.sgid_index == 1 && path->port_num == 2,
            "RoCE needs a global route from a live port");
    memcpy(&owner, &path->grh.dgid.global.interface_id, sizeof owner);
    return owner;
}

int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attributes, int mask) {
    static const int reliable[] = {
        [IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
        [IBV_QPS_RTR] = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                        IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
        [IBV_QPS_RTS] = IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_RETRY_CNT |
                        IBV_QP_RNR_RETRY | IBV_QP_TIMEOUT};
    static const int datagram[] = {[IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY,
                                   [IBV_QPS_RTS] = IBV_QP_SQ_PSN};
    queue_pair *pair = (queue_pair *)qp;
    enum ibv_qp_state state = attributes->qp_state;
    REQUIRE(state == qp->state + 1 && state <= IBV_QPS_RTS, "state %d cannot follow %d", state,
            qp->state);
    REQUIRE(mask == (IBV_QP_STATE | (qp->qp_type == IBV_QPT_RC ? reliable : datagram)[state]),
            "wrong attributes for state %d", state);
    REQUIRE(attributes->max_rd_atomic <= 2 && attributes->max_dest_rd_atomic <= 4,
            "more reads at once than the device has");
    if (mask & IBV_QP_QKEY) pair->qkey = attributes->qkey;
    if (mask & IBV_QP_AV) pair->peer = identity_in(&attributes->ah_attr);
    if (mask & IBV_QP_DEST_QPN) pair->peer_qp = attributes->dest_qp_num;
    qp->state = state;
    nic.card->qp_states[qp->qp_num] = state;
    return 0;
}

struct ibv_ah *ibv_create_ah(struct ibv_pd *domain, struct ibv_ah_attr *path) {
    struct ibv_ah *made = create(sizeof *made + sizeof(identity));
    made->context = domain->context;
    *(identity *)(made + 1) = identity_in(path);
    return made;
}

int ibv_destroy_ah(struct ibv_ah *path) { return destroy(path); }

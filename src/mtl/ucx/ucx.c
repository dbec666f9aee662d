// Messages as UCX active messages. UCX promises no order, so packets are numbered.
#include "mtl/component.h"

#include "boot/boot.h"
#include "core/agent.h"
#include "core/map.h"
#include "core/progress.h"
#include "fabric/ucx/ucx.h"

#include <stdlib.h>
#include <string.h>

#define ADDRESS_KEY "ucx"

enum { HANDLER_ID = 1, MAX_IN_FLIGHT = 16 };

typedef struct {
    int32_t source;
    uint32_t number;
} label;

typedef struct packet {
    label label;
    struct partner *partner;
    size_t bytes;
    STAILQ_ENTRY(packet) link;
    _Alignas(8) char data[];
} packet;

typedef struct partner {
    int peer;
    packet *open;
    unsigned in_flight;
    uint32_t next_to_send, next_to_deliver;
    fs_map early; // packets that have overtaken others, by number
} partner;

static fs_map partners;
// In order, and delivered after UCX returns: its data is not aligned, and our handlers send.
static STAILQ_HEAD(, packet) arrived = STAILQ_HEAD_INITIALIZER(arrived);

static partner *partner_for(int peer) {
    partner *found = fs_map_find(&partners, (uint64_t)peer);
    if (found) return found;
    fs_map_set(&partners, (uint64_t)peer, found = FS_NEW(partner));
    found->peer = peer;
    return found;
}

static ucs_status_t on_arrival(FS_UNUSED void *context, const void *header, size_t header_bytes,
                               void *data, size_t bytes, const ucp_am_recv_param_t *parameters) {
    label from;
    if (header_bytes != sizeof from || (parameters->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV))
        return UCS_OK;
    memcpy(&from, header, sizeof from);
    if (from.source < 0 || from.source >= fs_job.size) return UCS_OK;
    partner *sender = partner_for(from.source);
    packet *copy = fs_allocate(sizeof *copy + bytes);
    *copy = (packet){from, sender, bytes};
    memcpy(copy->data, data, bytes);
    fs_map_set(&sender->early, from.number, copy);
    while ((copy = fs_map_find(&sender->early, sender->next_to_deliver))) {
        fs_map_remove(&sender->early, sender->next_to_deliver++);
        STAILQ_INSERT_TAIL(&arrived, copy, link);
    }
    return UCS_OK;
}

static bool deliver(void) {
    bool worked = !STAILQ_EMPTY(&arrived);
    for (packet *next; (next = STAILQ_FIRST(&arrived));) {
        STAILQ_REMOVE_HEAD(&arrived, link);
        fs_mtl_receive(next->label.source, next->data, next->bytes);
        fs_mtl_push(next->label.source);
        free(next);
    }
    return worked;
}

static fs_rest arm(void) { return STAILQ_EMPTY(&arrived) ? FS_REST_SLEEP : FS_REST_NONE; }

static fs_source source = {.poll = deliver, .arm = arm};

static int query(const void *job) {
    return fs_mtl_needs_network(job) ? fs_ucx_priority(job) : FS_CANNOT_RUN;
}

static int open_ucx(void) {
    FS_TRY(fs_ucx_open(*fs_setting_text(FS_SETTING_MTL)));
    ucp_am_handler_param_t handler = {.field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID |
                                                    UCP_AM_HANDLER_PARAM_FIELD_FLAGS |
                                                    UCP_AM_HANDLER_PARAM_FIELD_CB,
                                      .id = HANDLER_ID,
                                      .flags = UCP_AM_FLAG_WHOLE_MSG,
                                      .cb = on_arrival};
    int status = fs_ucx_check(fs_ucp.ucp_worker_set_am_recv_handler(fs_ucx.worker, &handler),
                              "receive messages");
    if (status == MPI_SUCCESS)
        status = fs_boot_publish(ADDRESS_KEY, fs_ucx.address, fs_ucx.address_bytes);
    status == MPI_SUCCESS ? fs_progress_add(&source) : fs_ucx_close();
    return status;
}

static void forget(void *record) {
    fs_map_clear(&((partner *)record)->early, free);
    free(record);
}

static void close_ucx(void) {
    deliver();
    fs_progress_remove(&source);
    fs_ucx_close();
    fs_map_clear(&partners, forget);
}

static ucp_ep_h endpoint_to(int peer) {
    ucp_ep_h endpoint = fs_ucx_endpoint(peer);
    _Alignas(8) char address[FS_UCX_ADDRESS_MAX];
    size_t bytes;
    if (!endpoint &&
        (fs_boot_lookup(peer, ADDRESS_KEY, address, sizeof address, &bytes) != MPI_SUCCESS ||
         fs_ucx_connect(peer, address, &endpoint) != MPI_SUCCESS))
        fs_fatal("cannot connect to rank %d: %s", peer, fs_error_cause());
    return endpoint;
}

static char *begin(int peer, FS_UNUSED size_t least, size_t *room) {
    partner *to = partner_for(peer);
    if (to->in_flight == MAX_IN_FLIGHT) return NULL;
    to->open = fs_allocate(sizeof(packet) + FS_MTL_PACKET_MAX);
    *room = FS_MTL_PACKET_MAX;
    return to->open->data;
}

static void on_sent(void *request, ucs_status_t status, void *record) {
    partner *to = ((packet *)record)->partner;
    if (status != UCS_OK) fs_lose_peer(to->peer, fs_ucp.ucs_status_string(status));
    to->in_flight--;
    free(record);
    if (request) fs_ucp.ucp_request_free(request);
}

static void end(int peer, size_t bytes, FS_UNUSED bool urgent) {
    partner *to = partner_for(peer);
    packet *out = to->open;
    *out = (packet){{fs_job.rank, to->next_to_send++}, to, bytes};
    to->in_flight++;
    ucp_request_param_t parameters = {.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK |
                                                      UCP_OP_ATTR_FIELD_USER_DATA |
                                                      UCP_OP_ATTR_FIELD_FLAGS,
                                      .flags = UCP_AM_SEND_FLAG_EAGER,
                                      .cb.send = on_sent,
                                      .user_data = out};
    void *request = fs_ucp.ucp_am_send_nbx(endpoint_to(peer), HANDLER_ID, &out->label,
                                           sizeof out->label, out->data, bytes, &parameters);
    if (UCS_PTR_IS_PTR(request))
        fs_agent_attend();
    else
        on_sent(NULL, UCS_PTR_STATUS(request), out);
}

static bool is_sending(int peer) { return partner_for(peer)->in_flight > 0; }

const fs_mtl_component fs_mtl_ucx = {
    .base = {"ucx", "active messages through UCX", query},
    .open = open_ucx,
    .close = close_ucx,
    .begin = begin,
    .end = end,
    .is_sending = is_sending,
};

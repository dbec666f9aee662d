#include "fabric/verbs/datagram.h"

#include <errno.h>
#include <netinet/in.h>
#include <string.h>

enum { QUEUE_KEY = 0x46617273, ROUTING_HEADER_BYTES = 40, SMALLEST_MTU = 256 };

_Static_assert(sizeof(fs_verbs_datagram) <= SMALLEST_MTU, "it fits a packet");

// Slots below FS_VERBS_DATAGRAMS receive, and the rest send.
typedef struct {
    char routing_header[ROUTING_HEADER_BYTES]; // precedes every received datagram
    fs_verbs_datagram datagram;
} slot;

static slot *slot_at(const fs_verbs_datagrams *queue, size_t index) {
    return (slot *)queue->slots->addr + index;
}

static int await_datagram(fs_verbs_datagrams *queue, size_t index) {
    struct ibv_sge segment = {(uintptr_t)slot_at(queue, index), sizeof(slot), queue->slots->lkey};
    struct ibv_recv_wr *refused, request = {index, NULL, &segment, 1};
    errno = ibv_post_recv(queue->qp, &request, &refused);
    return errno ? fs_error(MPI_ERR_OTHER, "cannot post a receive: %m") : MPI_SUCCESS;
}

int fs_verbs_datagrams_open(fs_verbs_datagrams *queue, fs_verbs_device *device) {
    *queue = (fs_verbs_datagrams){device};
    FS_TRY(fs_verbs_buffer_create(device, 2 * sizeof(slot) * FS_VERBS_DATAGRAMS, 0, &queue->slots));
    struct ibv_qp_init_attr wish = {.send_cq = device->completions,
                                    .recv_cq = device->completions,
                                    .cap = {FS_VERBS_DATAGRAMS, FS_VERBS_DATAGRAMS, 1, 1},
                                    .qp_type = IBV_QPT_UD};
    queue->qp = fs_ibv.ibv_create_qp(device->domain, &wish);
    if (!queue->qp) return fs_error(MPI_ERR_OTHER, "cannot create a datagram queue pair: %m");
    device->address.datagram_qp = queue->qp->qp_num;
    FS_TRY(fs_verbs_modify(queue->qp,
                           (struct ibv_qp_attr){.qp_state = IBV_QPS_INIT,
                                                .qkey = QUEUE_KEY,
                                                .pkey_index = device->port->pkey_index,
                                                .port_num = device->port->number},
                           IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY));
    for (size_t index = 0; index < FS_VERBS_DATAGRAMS; index++)
        FS_TRY(await_datagram(queue, index));
    FS_TRY(fs_verbs_modify(queue->qp, (struct ibv_qp_attr){.qp_state = IBV_QPS_RTR}, 0));
    return fs_verbs_modify(queue->qp, (struct ibv_qp_attr){.qp_state = IBV_QPS_RTS}, IBV_QP_SQ_PSN);
}

static void retire_send(fs_verbs_datagrams *queue) {
    fs_ibv.ibv_destroy_ah(queue->paths[queue->done++ % FS_VERBS_DATAGRAMS]);
}

void fs_verbs_datagrams_close(fs_verbs_datagrams *queue) {
    if (queue->qp) fs_ibv.ibv_destroy_qp(queue->qp);
    while (queue->done < queue->sent) retire_send(queue);
    fs_verbs_buffer_destroy(queue->slots);
    *queue = (fs_verbs_datagrams){0};
}

// Only InfiniBand has LIDs.
static const char *kind_of(const fs_verbs_address *address) {
    if (address->lid) return "InfiniBand";
    return IN6_IS_ADDR_V4MAPPED((const struct in6_addr *)address->gid.raw) ? "RoCE over IPv4"
                                                                           : "RoCE over IPv6";
}

int fs_verbs_datagram_send(fs_verbs_datagrams *queue, int receiver, const fs_verbs_address *address,
                           fs_verbs_datagram datagram) {
    if (!fs_verbs_datagrams_have_room(queue)) return MPI_SUCCESS;
    const char *own_kind = kind_of(&queue->device->address);
    if (strcmp(own_kind, kind_of(address)) != 0)
        return fs_error(MPI_ERR_OTHER, "there is no route from %s to %s", own_kind,
                        kind_of(address));
    struct ibv_ah_attr route = fs_verbs_path_to(queue->device, address);
    struct ibv_ah *path = fs_ibv.ibv_create_ah(queue->device->domain, &route);
    if (!path) return fs_error(MPI_ERR_OTHER, "there is no route: %m");
    size_t turn = queue->sent++ % FS_VERBS_DATAGRAMS, index = FS_VERBS_DATAGRAMS + turn;
    queue->paths[turn] = path;
    memcpy(datagram.key, fs_job.key, sizeof datagram.key);
    datagram.sender = fs_job.rank;
    datagram.receiver = receiver;
    datagram.address = queue->device->address;
    fs_verbs_datagram *out = &slot_at(queue, index)->datagram;
    *out = datagram;
    struct ibv_sge segment = {(uintptr_t)out, sizeof *out, queue->slots->lkey};
    struct ibv_send_wr *refused, request = {.wr_id = index,
                                            .sg_list = &segment,
                                            .num_sge = 1,
                                            .opcode = IBV_WR_SEND,
                                            .send_flags = IBV_SEND_SIGNALED | IBV_SEND_SOLICITED,
                                            .wr.ud = {path, address->datagram_qp, QUEUE_KEY}};
    if ((errno = ibv_post_send(queue->qp, &request, &refused)))
        fs_fatal("cannot post a datagram to rank %d: %m", receiver);
    return MPI_SUCCESS;
}

bool fs_verbs_datagram_complete(fs_verbs_datagrams *queue, const struct ibv_wc *completion,
                                fs_verbs_datagram *heard) {
    if (completion->wr_id >= FS_VERBS_DATAGRAMS) {
        retire_send(queue);
        return false;
    }
    *heard = slot_at(queue, completion->wr_id)->datagram;
    heard->address.name[sizeof heard->address.name - 1] = '\0';
    if (await_datagram(queue, completion->wr_id) != MPI_SUCCESS) fs_fatal("%s", fs_error_cause());
    return completion->byte_len == sizeof(slot) && fs_job_key_matches(heard->key) &&
           heard->receiver == fs_job.rank && heard->sender >= 0 && heard->sender < fs_job.size;
}

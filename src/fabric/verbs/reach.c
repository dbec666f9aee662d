#include "fabric/verbs/reach.h"

#include "core/agent.h"
#include "core/log.h"
#include "core/wait.h"
#include "fabric/verbs/datagram.h"

#include <netinet/in.h>
#include <string.h>

enum {
    // Rank 0 answers every node, so a large job waits longer.
    PATIENCE_NS = 500000000,
    PATIENCE_FOR_A_NODE_NS = 2000000,
    FIRST_PAUSE_NS = 2000000,
    LONGEST_PAUSE_NS = 50000000,
};

static struct prober {
    fs_verbs_device device;
    fs_verbs_datagrams datagrams;
    bool has_failed;
    uint32_t reaches, cannot_reach;
} probers[FS_VERBS_PROBED_PORTS];
static size_t prober_count;
static bool has_agent;

static void close_prober(struct prober *prober) {
    fs_verbs_datagrams_close(&prober->datagrams);
    fs_verbs_device_close(&prober->device);
    *prober = (struct prober){0};
}

static void take_probe(struct prober *prober, const fs_verbs_datagram *heard) {
    if (heard->wants_answer)
        fs_verbs_datagram_send(
            &prober->datagrams, heard->sender, &heard->address,
            (fs_verbs_datagram){.is_probe = true, .port_index = (uint8_t)(prober - probers)});
    else if (heard->port_index < FS_VERBS_PROBED_PORTS)
        prober->reaches |= 1U << heard->port_index;
}

static bool poll_probers(void) {
    bool worked = false;
    for (struct prober *each = probers; each < probers + prober_count; each++) {
        struct ibv_wc completion;
        fs_verbs_datagram heard;
        if (each->has_failed || ibv_poll_cq(each->device.completions, 1, &completion) != 1)
            continue;
        worked = true;
        if (completion.status != IBV_WC_SUCCESS)
            each->has_failed = true;
        else if (fs_verbs_datagram_complete(&each->datagrams, &completion, &heard) &&
                 heard.is_probe)
            take_probe(each, &heard);
    }
    return worked;
}

static fs_rest arm_probers(void) { return poll_probers() ? FS_REST_NONE : FS_REST_NAP; }

static fs_source source = {.poll = poll_probers, .arm = arm_probers};

void fs_verbs_reach_begin(const fs_verbs_port *const ports[], size_t count, fs_verbs_reach *own) {
    for (size_t i = 0; i < count; i++) {
        struct prober *prober = &probers[prober_count];
        if (fs_verbs_device_open(&prober->device, ports[i], 2 * FS_VERBS_DATAGRAMS) !=
                MPI_SUCCESS ||
            fs_verbs_datagrams_open(&prober->datagrams, &prober->device) != MPI_SUCCESS) {
            fs_verbose("verbs", "%s cannot be tried: %s", ports[i]->device, fs_error_cause());
            close_prober(prober);
            continue;
        }
        struct fs_verbs_probed_port *listed = &own->ports[prober_count++];
        *listed = (struct fs_verbs_probed_port){.number = ports[i]->number,
                                                .megabits = fs_verbs_megabits(ports[i]),
                                                .address = prober->device.address};
        memcpy(listed->device, ports[i]->device, sizeof listed->device);
    }
    own->count = (uint32_t)prober_count;
    fs_progress_add(&source);
    has_agent = fs_job.rank == 0 && fs_agent_need() == MPI_SUCCESS;
}

void fs_verbs_reach_end(void) {
    if (has_agent) fs_agent_release();
    fs_progress_remove(&source);
    while (prober_count > 0) close_prober(&probers[--prober_count]);
}

static bool is_ipv4(const fs_verbs_address *address) {
    return IN6_IS_ADDR_V4MAPPED((const struct in6_addr *)address->gid.raw);
}

// Only InfiniBand has LIDs.
static bool are_alike(const fs_verbs_address *a, const fs_verbs_address *b) {
    return !a->lid == !b->lid && is_ipv4(a) == is_ipv4(b);
}

// Returns whether it has asked any. The kernel takes a second to find that there is no route, so
// that is final.
static bool ask_unanswered(struct prober *prober, const fs_verbs_reach *root) {
    static const fs_verbs_datagram question = {.wants_answer = true, .is_probe = true};
    bool has_asked = false;
    for (unsigned index = 0; index < root->count && !prober->has_failed; index++) {
        const fs_verbs_address *address = &root->ports[index].address;
        if ((prober->reaches | prober->cannot_reach) >> index & 1) continue;
        if (are_alike(&prober->device.address, address) &&
            fs_verbs_datagram_send(&prober->datagrams, 0, address, question) == MPI_SUCCESS)
            has_asked = true;
        else
            prober->cannot_reach |= 1U << index;
    }
    return has_asked;
}

// Only the pauses count as waiting, since the kernel may take long over a route.
void fs_verbs_reach_probe(fs_verbs_reach *own, const fs_verbs_reach *root) {
    uint64_t patience_ns = PATIENCE_NS + (uint64_t)fs_job.nodes * PATIENCE_FOR_A_NODE_NS;
    for (uint64_t waited_ns = 0; waited_ns < patience_ns;) {
        bool has_asked = false;
        for (size_t i = 0; i < prober_count; i++) has_asked |= ask_unanswered(&probers[i], root);
        if (!has_asked) break;
        uint64_t pause_ns = FS_MIN(FS_MAX(waited_ns / 2, FIRST_PAUSE_NS), LONGEST_PAUSE_NS);
        fs_wait_until_time(fs_now_ns() + pause_ns);
        waited_ns += pause_ns;
    }
    for (size_t i = 0; i < prober_count; i++) own->ports[i].reaches = probers[i].reaches;
}

#include "fabric/verbs/reach.h"

#include "core/agent.h"
#include "core/log.h"
#include "core/wait.h"
#include "fabric/verbs/datagram.h"

#include <string.h>

enum {
    // Rank 0 answers every node, so a large job waits longer.
    PATIENCE_NS = 500000000,
    PATIENCE_FOR_A_NODE_NS = 2000000,
    FIRST_PAUSE_NS = 2000000,
    LONGEST_PAUSE_NS = 50000000,
    ROUTING_BUDGET_NS = 2000000000, // see ask_unanswered
};

static struct prober {
    fs_verbs_device device;
    fs_verbs_datagrams datagrams;
    bool has_failed;
    uint32_t reaches, left_out; // of the ports of the rank that is being asked
} probers[FS_VERBS_PROBED_PORTS];
static size_t prober_count;
static int asked_rank;
static bool has_agent;
static uint64_t unroutable_ns; // spent on finding that there is no route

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
    else if (heard->sender == asked_rank && heard->port_index < FS_VERBS_PROBED_PORTS)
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
    unroutable_ns = 0;
    asked_rank = 0;
    fs_progress_add(&source);
    has_agent = fs_job.rank == 0 && fs_agent_need() == MPI_SUCCESS;
}

void fs_verbs_reach_end(void) {
    if (has_agent) fs_agent_release();
    fs_progress_remove(&source);
    while (prober_count > 0) close_prober(&probers[--prober_count]);
}

static int common_prefix_bytes(const fs_verbs_address *a, const fs_verbs_address *b) {
    int bytes = 0;
    while (bytes < (int)sizeof a->gid.raw && a->gid.raw[bytes] == b->gid.raw[bytes]) bytes++;
    return bytes;
}

static bool is_closest(const fs_verbs_address *own, const fs_verbs_reach *other, unsigned index) {
    for (unsigned i = 0; i < other->count; i++)
        if (common_prefix_bytes(own, &other->ports[i].address) >
            common_prefix_bytes(own, &other->ports[index].address))
            return false;
    return true;
}

// Returns whether it has asked any. The kernel takes a second to find that there is no route. So
// that is final, and after a few such pairs each port tries only the addresses closest to its own.
static bool ask_unanswered(struct prober *prober, int rank, const fs_verbs_reach *other) {
    static const fs_verbs_datagram question = {.wants_answer = true, .is_probe = true};
    const fs_verbs_address *own = &prober->device.address;
    bool has_asked = false;
    for (unsigned index = 0; index < other->count && !prober->has_failed; index++) {
        const fs_verbs_address *address = &other->ports[index].address;
        if ((prober->reaches | prober->left_out) >> index & 1) continue;
        uint64_t start_ns = fs_now_ns();
        if ((unroutable_ns < ROUTING_BUDGET_NS || is_closest(own, other, index)) &&
            fs_verbs_datagram_send(&prober->datagrams, rank, address, question) == MPI_SUCCESS) {
            has_asked = true;
        } else {
            prober->left_out |= 1U << index;
            unroutable_ns += fs_now_ns() - start_ns;
        }
    }
    return has_asked;
}

// Only the pauses count as waiting, since the kernel may take long over a route.
static void ask_until_answered(int rank, const fs_verbs_reach *other, uint64_t patience_ns) {
    for (uint64_t waited_ns = 0; waited_ns < patience_ns;) {
        bool has_asked = false;
        for (size_t i = 0; i < prober_count; i++)
            has_asked |= ask_unanswered(&probers[i], rank, other);
        if (!has_asked) break;
        uint64_t pause_ns = FS_MIN(FS_MAX(waited_ns / 2, FIRST_PAUSE_NS), LONGEST_PAUSE_NS);
        fs_wait_until_time(fs_now_ns() + pause_ns);
        waited_ns += pause_ns;
    }
}

void fs_verbs_reach_probe(fs_verbs_reach *own, const fs_verbs_reach *root) {
    ask_until_answered(0, root, PATIENCE_NS + (uint64_t)fs_job.nodes * PATIENCE_FOR_A_NODE_NS);
    for (size_t i = 0; i < prober_count; i++) own->ports[i].reaches = probers[i].reaches;
}

bool fs_verbs_reach_each_other(const fs_verbs_reach *own, uint32_t ports) {
    asked_rank = fs_job.rank;
    for (size_t i = 0; i < prober_count; i++) {
        probers[i].reaches = 1U << i;
        probers[i].left_out = ports >> i & 1 ? ~ports : UINT32_MAX;
    }
    ask_until_answered(fs_job.rank, own, PATIENCE_NS);
    for (size_t i = 0; i < prober_count; i++)
        if (ports >> i & 1 && (probers[i].reaches & ports) != ports) return false;
    return true;
}

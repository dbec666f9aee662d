// Choosing this rank's port. A network is the set of ports that reach one port of rank 0's. The job
// takes the network whose slowest node is the fastest, and each rank the nearest of its fastest
// ports there. Its other ports that are as fast, on any network, can be further rails.
#include "fabric/verbs/verbs.h"

#include "boot/boot.h"
#include "core/engine.h"
#include "core/log.h"
#include "fabric/verbs/network.h"
#include "fabric/verbs/reach.h"

#include <limits.h>
#include <netinet/in.h>
#include <string.h>

#define REACH_KEY "verbs-reach"
#define MEMBERS_KEY "verbs-members"

enum { ABSTAINS = INT_MAX };

static const fs_verbs_port *chosen;
static fs_verbs_spare_port spares[FS_VERBS_PROBED_PORTS];
static size_t spare_count;

typedef struct {
    size_t count;
    const fs_verbs_port *ports[FS_VERBS_PROBED_PORTS];
} port_list;

// If there are too many, the first will do.
static port_list usable_ports(void) {
    port_list usable = {0};
    const fs_verbs_port *all;
    size_t count;
    if (fs_verbs_ports(&all, &count) != MPI_SUCCESS) return usable;
    for (size_t i = 0; i < count && usable.count < FS_VERBS_PROBED_PORTS; i++)
        if (all[i].objection == FS_PORT_USABLE) usable.ports[usable.count++] = &all[i];
    return usable;
}

static bool is_better(const fs_verbs_port *port, const fs_verbs_port *best) {
    if (!best) return true;
    int gain = fs_verbs_megabits(port) - fs_verbs_megabits(best);
    return gain != 0 ? gain > 0 : port->distance < best->distance;
}

// ---- By this rank alone

// A guess that two ports reach each other: they have one subnet manager, and one prefix, of 16 bits
// in IPv4 and otherwise of 64.
static bool seem_connected(const fs_verbs_port *a, const fs_verbs_port *b) {
    size_t prefix_bytes = IN6_IS_ADDR_V4MAPPED((const struct in6_addr *)a->gid.raw) ? 14 : 8;
    return fs_verbs_is_roce(a) == fs_verbs_is_roce(b) &&
           a->attributes.sm_lid == b->attributes.sm_lid &&
           memcmp(a->gid.raw, b->gid.raw, prefix_bytes) == 0;
}

// The first of the fastest ports stands for the network, so that all ranks take the same one.
static const fs_verbs_port *guess_port(const port_list *usable) {
    if (usable->count == 0) return NULL;
    const fs_verbs_port *fastest = usable->ports[0], *best = NULL;
    for (size_t i = 1; i < usable->count; i++)
        if (fs_verbs_megabits(usable->ports[i]) > fs_verbs_megabits(fastest))
            fastest = usable->ports[i];
    for (size_t i = 0; i < usable->count; i++)
        if (seem_connected(usable->ports[i], fastest) && is_better(usable->ports[i], best))
            best = usable->ports[i];
    return best;
}

int fs_verbs_find_port(const fs_verbs_port **out) {
    if (!chosen) {
        port_list usable = usable_ports();
        chosen = guess_port(&usable);
    }
    if (chosen) {
        *out = chosen;
        return MPI_SUCCESS;
    }
    fs_text reasons = {0};
    FS_TRY(fs_verbs_describe(&reasons));
    return fs_error(MPI_ERR_OTHER, "no usable RDMA port: %s", reasons.chars);
}

// ---- By the whole job

static int publish_ports(const char *key, const fs_verbs_reach *own) {
    return fs_boot_publish(key, own,
                           offsetof(fs_verbs_reach, ports) + own->count * sizeof *own->ports);
}

static int look_up_ports(int rank, const char *key, fs_verbs_reach *out) {
    FS_TRY(fs_boot_lookup(rank, key, out, sizeof *out, NULL));
    out->count = FS_MIN(out->count, FS_VERBS_PROBED_PORTS);
    return MPI_SUCCESS;
}

// Lowers each network's score to this node's rate on it. A node that reaches none has no say: the
// others then still choose well, and its first connection fails with an error that names it.
static void score_networks(const fs_verbs_reach *own, int scores[FS_VERBS_PROBED_PORTS]) {
    int rates[FS_VERBS_PROBED_PORTS] = {0};
    bool reaches_any = false;
    for (const struct fs_verbs_probed_port *port = own->ports; port < own->ports + own->count;
         port++) {
        reaches_any |= port->reaches != 0;
        for (size_t network = 0; network < FS_LENGTH(rates); network++)
            if (port->reaches >> network & 1)
                rates[network] = FS_MAX(rates[network], FS_MAX(port->megabits, 1));
    }
    if (reaches_any) memcpy(scores, rates, sizeof rates);
}

// Rank 0's agent answers the probes while that rank is in the launcher's fences.
static int fence_unlocked(void) {
    unsigned depth = fs_engine_suspend();
    int status = fs_boot_fence();
    fs_engine_resume(depth);
    return status;
}

// Only a node's first rank has any ports in `own`. Returns a score of 0 for no network.
static int find_best_network(fs_verbs_reach *own, size_t *best, int *score) {
    int scores[FS_VERBS_PROBED_PORTS];
    for (size_t network = 0; network < FS_LENGTH(scores); network++) scores[network] = ABSTAINS;
    if (fs_job.rank == 0) {
        for (unsigned i = 0; i < own->count; i++) own->ports[i].reaches = 1U << i;
        FS_TRY(publish_ports(REACH_KEY, own));
    }
    FS_TRY(fence_unlocked());
    if (fs_job.node_index == 0 && fs_job.rank != 0) {
        fs_verbs_reach root = {0};
        FS_TRY(look_up_ports(0, REACH_KEY, &root));
        fs_verbs_reach_probe(own, &root);
        FS_TRY(publish_ports(REACH_KEY, own));
    }
    score_networks(own, scores);
    unsigned depth = fs_engine_suspend();
    int status = fs_boot_minimum(scores, FS_LENGTH(scores));
    fs_engine_resume(depth);
    *best = 0;
    for (size_t network = 1; network < FS_LENGTH(scores); network++)
        if (scores[network] > scores[*best]) *best = network;
    *score = scores[*best];
    return status;
}

// Rank 0 has probed nothing. Its ports are on one network if a port of the next node reaches both.
// *reached gets a bit for each that the next node reaches at all.
static int join_root_ports(fs_verbs_reach *root, uint32_t *reached) {
    int other = 0;
    while (fs_job_node_of(other) == 0) other++;
    fs_verbs_reach witness = {0};
    FS_TRY(look_up_ports(other, REACH_KEY, &witness));
    *reached = 0;
    for (unsigned j = 0; j < witness.count; j++) *reached |= witness.ports[j].reaches;
    for (unsigned i = 0; i < root->count; i++)
        for (unsigned j = 0; j < witness.count; j++)
            if (witness.ports[j].reaches >> i & 1)
                root->ports[i].reaches |= witness.ports[j].reaches;
    return MPI_SUCCESS;
}

// The ranks of a node connect to each other too, for the NIC's atomics. With RoCE, two ports of one
// host often cannot, and the node then keeps to the first.
static int publish_members(fs_verbs_reach *own, size_t network) {
    uint32_t reached = UINT32_MAX;
    if (fs_job.rank == 0) FS_TRY(join_root_ports(own, &reached));
    int fastest = 0;
    uint32_t members = 0;
    for (unsigned i = 0; i < own->count; i++)
        if (own->ports[i].reaches >> network & 1) fastest = FS_MAX(fastest, own->ports[i].megabits);
    for (unsigned i = 0; i < own->count; i++)
        if (own->ports[i].reaches >> network & 1 && own->ports[i].megabits == fastest)
            members |= 1U << i;
    if (fs_job.node_size > 1 && !fs_verbs_reach_each_other(own, members)) {
        fs_verbose("verbs",
                   "this node's ports do not reach each other, so its ranks take the same");
        members &= -members;
    }
    own->members = members;
    for (unsigned i = 0; i < own->count; i++)
        if (own->ports[i].megabits < fastest || !(reached >> i & 1)) own->ports[i].reaches = 0;
    return publish_ports(MEMBERS_KEY, own);
}

// Returns the count if the port is not listed.
static unsigned index_in(const fs_verbs_reach *listed, const fs_verbs_port *port) {
    unsigned i = 0;
    while (i < listed->count &&
           (listed->ports[i].number != port->number ||
            strncmp(listed->ports[i].device, port->device, sizeof port->device) != 0))
        i++;
    return i;
}

static void find_spares(const port_list *usable, const fs_verbs_reach *listed) {
    for (size_t i = 0; i < usable->count; i++) {
        unsigned index = index_in(listed, usable->ports[i]);
        if (usable->ports[i] != chosen && index < listed->count && listed->ports[index].reaches)
            spares[spare_count++] =
                (fs_verbs_spare_port){usable->ports[i], (uint16_t)listed->ports[index].reaches};
    }
}

size_t fs_verbs_spare_ports(const fs_verbs_spare_port **out) {
    *out = spares;
    return spare_count;
}

static int choose_member(const port_list *usable) {
    fs_verbs_reach listed = {0};
    FS_TRY(look_up_ports(fs_job.node_first, MEMBERS_KEY, &listed));
    const fs_verbs_port *best = NULL;
    for (size_t i = 0; i < usable->count; i++) {
        const fs_verbs_port *port = usable->ports[i];
        if (!(listed.members >> index_in(&listed, port) & 1))
            fs_verbose("verbs",
                       "not %s port %d: it is not among this node's best on the job's network",
                       port->device, port->number);
        else if (is_better(port, best))
            best = port;
    }
    if (!best) return MPI_SUCCESS;
    chosen = best;
    find_spares(usable, &listed);
    return MPI_SUCCESS;
}

static int choose_by_trial(const port_list *usable, fs_verbs_reach *own) {
    size_t network;
    int score;
    FS_TRY(find_best_network(own, &network, &score));
    if (score == 0) {
        fs_verbose("verbs", "no one network reaches every node");
        return MPI_SUCCESS;
    }
    if (fs_job.node_index == 0) FS_TRY(publish_members(own, network));
    FS_TRY(fs_boot_fence());
    return choose_member(usable);
}

int fs_verbs_choose_network(void) {
    spare_count = 0;
    if (fs_job.nodes == 1) return MPI_SUCCESS;
    port_list usable = usable_ports();
    int has_no_choice = usable.count < 2;
    FS_TRY(fs_boot_minimum(&has_no_choice, 1));
    if (has_no_choice) return MPI_SUCCESS;
    fs_verbs_reach own = {0};
    if (fs_job.node_index == 0) fs_verbs_reach_begin(usable.ports, usable.count, &own);
    int status = choose_by_trial(&usable, &own);
    if (fs_job.node_index == 0) fs_verbs_reach_end();
    return status;
}

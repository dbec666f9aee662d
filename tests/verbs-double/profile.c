// Which device the double stands in for, and what is wrong with it. docs/testing.md lists the
// variables.
#include "double.h"

#include <string.h>

// The figures are those that each card's Linux driver reports. The first profile is no real card:
// its limits are so low that ordinary tests reach them.
static const device_profile profiles[] = {
    {"strict", .max_qp = 1 << 17, .max_srq_wr = 4096, .max_inline = 64, .max_message = 192 * 1024,
     .reads_served = 4, .reads_begun = 2, .has_atomics = true, .mtu = IBV_MTU_1024},
    {"connectx6", .max_qp = 1 << 17, .max_srq_wr = 32767, .max_inline = 828, .max_message = 1 << 30,
     .reads_served = 16, .reads_begun = 16, .has_atomics = true, .mtu = IBV_MTU_4096,
     .is_infiniband = true, .pages_on_demand = true},
    {"irdma", .max_qp = 4096, .max_inline = 101, .max_message = 0x7fffffff, .reads_served = 127,
     .reads_begun = 255, .mtu = IBV_MTU_1024},
    {"bnxt_re", .max_qp = 1 << 16, .max_srq_wr = 65535, .max_inline = 96, .max_message = 1 << 30,
     .reads_served = 126, .reads_begun = 126, .mtu = IBV_MTU_4096},
    {"efa", .max_qp = 256, .max_message = 8928, .mtu = IBV_MTU_4096, .has_only_datagrams = true},
};

double_setup setup;

static long number(const char *name, long otherwise) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

// A variable that ends in _1 stands in for its plain form on node 1.
static const char *text_for_node(const char *name, const char *otherwise) {
    char special[64];
    snprintf(special, sizeof special, "%s_%d", name, setup.node);
    const char *text = getenv(special) ? getenv(special) : getenv(name);
    return text ? text : otherwise;
}

static void read_profile(void) {
    const char *name = text_for_node("DOUBLE_PROFILE", "strict");
    const device_profile *found = profiles;
    while (found < profiles + sizeof profiles / sizeof *profiles && strcmp(found->name, name) != 0)
        found++;
    REQUIRE(found < profiles + sizeof profiles / sizeof *profiles, "there is no profile %s", name);
    setup.profile = *found;
    setup.profile.max_qp = (int)number("DOUBLE_MAX_QP", found->max_qp);
}

static void read_networks(void) {
    const char *text =
        text_for_node("DOUBLE_NETWORKS", getenv("DOUBLE_SYSFS") ? "a100,a100" : "a100");
    for (char *end; *text; text = end + (*end == ',')) {
        REQUIRE(setup.devices < MAX_DEVICES, "too many devices");
        setup.links[setup.devices].network = *text;
        setup.links[setup.devices++].gigabits = (int)strtol(text + 1, &end, 10);
    }
}

static void read_failure(void) {
    const char *text = getenv("DOUBLE_FAILURE");
    if (!text || setup.rank != 1) return;
    setup.failure = strcmp(text, "port") == 0         ? PORT_FAILS
                    : strcmp(text, "queue-pair") == 0 ? QUEUE_PAIR_FAILS
                                                      : DEVICE_FAILS;
}

// The nodes are those that FARSIDE_NODES cuts out of one host.
__attribute__((constructor)) static void read_setup(void) {
    long ranks = number("PMI_SIZE", 1), nodes = number("FARSIDE_NODES", 1), neighbours = 0;
    if (nodes < 1) nodes = 1;
    if (nodes > ranks) nodes = ranks;
    setup.rank = (int)number("PMI_RANK", 0);
    setup.node = (int)(setup.rank * nodes / ranks);
    for (long rank = 0; rank < ranks; rank++) neighbours += rank * nodes / ranks == setup.node;
    read_profile();
    read_networks();
    read_failure();
    setup.qp_share =
        (setup.profile.max_qp - number("DOUBLE_QPS_TAKEN", 0)) / (neighbours ? neighbours : 1);
    setup.full_device = setup.rank == 1 ? (int)number("DOUBLE_FULL_DEVICE", -1) : -1;
    setup.memlock = setup.rank == 1 ? (size_t)number("DOUBLE_MEMLOCK", -1) : (size_t)-1;
    setup.pkey_index = (int)number("DOUBLE_PKEY_INDEX", setup.profile.is_infiniband ? 2 : 0);
    setup.service_level = (int)number("DOUBLE_SERVICE_LEVEL", 0);
    setup.traffic_class =
        (int)number("DOUBLE_TRAFFIC_CLASS", setup.profile.is_infiniband ? 0 : 106);
}

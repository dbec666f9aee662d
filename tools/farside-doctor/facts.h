// What the ranks find out. The records of ranks, nodes and links travel through the launcher's
// key-value store, without their trailing zeros. So they hold no pointers, and their last members
// are those that are usually empty.
#ifndef DOCTOR_FACTS_H
#define DOCTOR_FACTS_H

#include "core/base.h"

#include <stdio.h>

enum {
    NOBODY = -1, // in place of a node or a rank
    UNKNOWN_DISTANCE = -1,
    MOST_PORTS = 32,
    WORD_BYTES = 16,
    NAME_BYTES = 80,
    CAUSE_BYTES = 320,
};

#define UNLIMITED UINT64_MAX

// Into an array, cutting what does not fit.
#define COPY_TEXT(array, text) snprintf(array, sizeof(array), "%.*s", (int)sizeof(array) - 1, text)

// Up to PORT_USABLE, these are RDMA ports, and each state is nearer to use than the one before.
typedef enum {
    PORT_ABSENT,
    PORT_UNSUITABLE, // of a kind that Farside cannot drive
    PORT_EXCLUDED,   // by a setting
    PORT_INACCESSIBLE,
    PORT_DOWN,
    PORT_UNCONFIGURED,
    PORT_USABLE,
    PORT_FOR_TCP, // a network interface
} port_state;

typedef struct {
    port_state state;
    char name[NAME_BYTES];
    char objection[NAME_BYTES]; // continues the name; the rest is set only if this is empty
    char link_layer[WORD_BYTES], address[48];
    int megabits; // 0 if unknown
    int mtu;
    int pkey; // 0 for a network interface
} port_facts;

typedef enum { FOR_MESSAGES, FOR_WINDOWS, COMPONENT_USES } component_use;

// All of it is empty if the job has no reason to load libfabric.
typedef struct {
    char network[WORD_BYTES];  // such as "Slingshot", if the node seems to have a device of it
    bool is_native;            // the provider is that network's, and has not failed to start
    char outcome[CAUSE_BYTES]; // the provider and the reason for it; or why none has started
} libfabric_facts;

typedef struct {
    char host[NAME_BYTES];
    char boot_id[40]; // the same in all containers on one machine
    bool is_oversubscribed;
    char forced[COMPONENT_USES][WORD_BYTES];
    libfabric_facts libfabric;
    int port_count;
    port_facts ports[MOST_PORTS];
} node_facts;

// Why a rank had to abandon the tests.
typedef struct {
    bool happened;
    int peer_node;             // or NOBODY
    char activity[NAME_BYTES]; // completes "during"
    char cause[CAUSE_BYTES];   // empty if the time ran out
} failure_facts;

typedef enum { CMA_UNNEEDED, CMA_ALLOWED, CMA_DENIED, CMA_SWITCHED_OFF } cma_state;

static inline const char *cma_state_name(cma_state state) {
    return (const char *[]){"not needed", "allowed", "denied", "switched off"}[state];
}

typedef struct {
    int node;
    uint64_t memlock; // in bytes, or UNLIMITED
    cma_state cma;
    bool is_bound;
    int cpu_count;
    char cpus[NAME_BYTES];
    port_state best_port_state;
    int distance;                              // to its port, in the kernel's NUMA units
    char port[NAME_BYTES];                     // the RDMA port that it uses, or would; or empty
    char why_no_port[CAUSE_BYTES];             // if that is empty
    char refusal[COMPONENT_USES][CAUSE_BYTES]; // why the verbs component did not start here
    failure_facts failure;
} rank_facts;

typedef enum {
    PUT_LATENCY,
    GET_LATENCY,
    ATOMIC_LATENCY,
    LARGE_PUT,
    LARGE_GET,
    MEASURES,
} measure;

enum { LARGE_BYTES = 1 << 20 };

static inline double megabytes_per_second(double large_transfer_ns) {
    return LARGE_BYTES * 1e3 / large_transfer_ns;
}

typedef enum {
    LINK_UNTESTED,
    LINK_UNREACHABLE,
    LINK_REACHABLE,
    LINK_CORRUPTS,
    LINK_CHECKED,
} link_state;

// One direction between the first ranks of two nodes. A job of one node has a link to itself.
typedef struct {
    int from, to;
    link_state state;
    int measurements;
    double best_ns[MEASURES];
    char cause[CAUSE_BYTES]; // why it is unreachable, if that is known; or what it corrupts
} link_facts;

typedef enum { SPEEDS_UNMEASURED, TOO_FEW_NODES, CORES_ARE_SHARED, SPEEDS_COMPARED } comparison;

// The whole job, as rank 0 gathers it.
typedef struct {
    int rank_count, node_count, link_count;
    rank_facts *ranks;
    node_facts *nodes;
    link_facts *links; // the two directions of a pair are at an even index and the next
    char components[COMPONENT_USES][WORD_BYTES]; // that for windows is empty if none was made
    comparison comparison;
    double median_ns[MEASURES]; // of the first measurement, if speeds are compared
} job_facts;

#endif

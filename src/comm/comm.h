// Communicators: a group, or two, and a context that keeps their messages apart from all others.
#ifndef FS_COMM_COMM_H
#define FS_COMM_COMM_H

#include "comm/group.h"
#include "core/callers.h"
#include "core/info.h"
#include "core/text.h"

#include <sys/queue.h>

// A context's low bits are zero. Adding a lane gives each kind of traffic a matching space.
typedef enum {
    FS_LANE_USER, // the only lane with wildcards
    FS_LANE_COLLECTIVE,
    FS_LANE_PERSISTENT,  // collectives that keep their tag
    FS_LANE_NONBLOCKING, // collectives that may start before a blocking one on some ranks only
    FS_LANE_CREATION,    // among a subgroup, under the user's tag
    FS_LANE_BRIDGE,      // between the leaders of an intercommunicator to be
    FS_LANE_PARTITIONED, // a partitioned send introducing itself
    FS_LANES = 8,
} fs_lane;

// The other lanes carry the messages that collectives are made of.
static inline bool fs_lane_is_programs(fs_lane lane) {
    return lane == FS_LANE_USER || lane == FS_LANE_PARTITIONED;
}

// The bit above the lanes marks the part of a communicator on one node.
static inline uint64_t fs_context_of_whole(uint64_t context) {
    return context & ~(uint64_t)(2 * FS_LANES - 1);
}

typedef struct {
    int count;
    const int *ranks;   // MPI_PROC_NULL beyond the edge of a grid
    const int *weights; // in a distributed graph only
} fs_neighbours;

// The head of a process topology, which is one allocation. It never changes, so duplicates share
// it.
typedef struct {
    unsigned references;
    int kind;                            // MPI_CART, MPI_GRAPH or MPI_DIST_GRAPH
    fs_neighbours sources, destinations; // of this rank
} fs_topology;

typedef struct fs_comm {
    int rank, size;
    fs_group *group;
    fs_group *remote_group; // NULL in an intracommunicator
    fs_group *peers;        // whichever of the two a destination or source rank refers to
    uint64_t context;       // the same on all members, and never reused in the job
    unsigned references;
    fs_info *hints;        // owned; may be NULL
    fs_topology *topology; // holds a reference; may be NULL

    unsigned checked_collectives[3]; // the race checker's count of each form

    // The rest is private to this layer.
    // How many of each form began, which gives each its tag.
    unsigned collectives, nonblocking_collectives, persistent_collectives;
    struct fs_comm *on_node;
    struct fs_coll_segment *segment;
    unsigned segment_candidates; // collectives so far that a segment could have served
    LIST_ENTRY(fs_comm) in_all;

    // For messages to the user.
    bool is_predefined;
    fs_code made_at; // zero unless it was made while calls were watched
    char user_name[MPI_MAX_OBJECT_NAME];
} fs_comm;

// Both are local. Finalise after a barrier, and before the transports close.
int fs_comm_init(void);
void fs_comm_finalize(void);

// Borrowed.
fs_comm *fs_comm_world(void);
fs_comm *fs_comm_self(void);

// Releasing is local, and leaves operations in flight to finish.
static inline fs_comm *fs_comm_retain(fs_comm *comm) {
    comm->references++;
    return comm;
}
void fs_comm_release(fs_comm *comm);

// The members of an intracommunicator on this rank's node, in rank order: the communicator itself
// if that is all of them. Local, and borrowed from `comm`.
fs_comm *fs_comm_on_node(fs_comm *comm);

// The tag of its next collective. Every member takes one for each, whether or not it sends.
static inline int fs_comm_next_tag(fs_comm *comm) { return (int)(comm->collectives++ & INT32_MAX); }

// MPI_IDENT, MPI_CONGRUENT, MPI_SIMILAR or MPI_UNEQUAL.
int fs_comm_compare(const fs_comm *a, const fs_comm *b);

// ---- directory.c

void fs_comm_register(fs_comm *comm);
void fs_comm_unregister(fs_comm *comm);
// NULL if there is none. It looks at every communicator.
const fs_comm *fs_comm_with_context(uint64_t context);
// Appends its name, or else what tells it from others.
void fs_comm_add_label(fs_text *text, const fs_comm *comm);

// ---- Constructors, collective over the first argument. *out is NULL on a rank that is left out.

// Carries the topology along, but not the hints. It does not synchronise the members.
int fs_comm_dup(fs_comm *comm, fs_comm **out);
// The duplicate exists at once, but has no context until the schedule has run.
struct fs_schedule *fs_comm_plan_dup(fs_comm *comm, fs_comm **out);
// `colour` is MPI_UNDEFINED or not negative.
int fs_comm_split(fs_comm *comm, int colour, int key, fs_comm **out);
int fs_comm_create(fs_comm *comm, fs_group *group, fs_comm **out);
int fs_comm_merge(fs_comm *inter, bool high, fs_comm **out);
// The leaders are ranks of `local` and of `bridge`. Only the local leader uses the bridge.
int fs_comm_connect(fs_comm *local, int leader, const fs_comm *bridge, int remote_leader, int tag,
                    fs_comm **out);

// ---- Constructors that are collective over groups, which include this process.

int fs_comm_create_group(const fs_comm *parent, fs_group *group, int tag, fs_comm **out);
// `remote` is NULL for an intracommunicator.
int fs_comm_from_groups(fs_group *local, fs_group *remote, const char *label, fs_comm **out);

// ---- For the constructors.

uint64_t fs_context_create(void);
// The context in which processes that share no communicator meet.
uint64_t fs_context_of_label(const char *label);
// Retains the groups.
fs_comm *fs_comm_assemble(fs_group *group, fs_group *remote_group, uint64_t context);

#endif

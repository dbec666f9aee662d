// The life of a communicator, and the contexts that name them.
#include "comm/comm.h"

#include "boot/boot.h"
#include "comm/coll/segment_memory.h"
#include "comm/p2p/transfer.h"
#include "core/error.h"
#include "core/hash.h"

#include <stdio.h>
#include <stdlib.h>

// From the top bit down, a context holds: a flag for those made from a label, its creator's world
// rank, the creator's serial number, a flag for the part of a communicator on one node, the lane.
enum { ON_NODE = FS_LANES, SERIAL_STEP = 2 * ON_NODE, CREATOR_SHIFT = 40, CREATOR_BITS = 23 };
#define LABELLED ((uint64_t)1 << 63)

static fs_comm *world, *self;
static uint64_t last_serial = SERIAL_STEP; // the first is the world's

uint64_t fs_context_create(void) {
    last_serial += SERIAL_STEP;
    if (last_serial >> CREATOR_SHIFT) fs_fatal("this rank has made 2^36 communicators, the limit");
    return (uint64_t)fs_job.rank << CREATOR_SHIFT | last_serial;
}

uint64_t fs_context_of_label(const char *label) {
    return LABELLED | fs_hash_text(FS_HASH_START, label) * SERIAL_STEP;
}

fs_comm *fs_comm_assemble(fs_group *group, fs_group *remote_group, uint64_t context) {
    fs_comm *comm = fs_allocate(sizeof *comm);
    *comm = (fs_comm){
        .rank = group->rank,
        .size = group->size,
        .group = fs_group_retain(group),
        .remote_group = remote_group ? fs_group_retain(remote_group) : NULL,
        .peers = remote_group ? remote_group : group,
        .context = context,
        .references = 1,
    };
    fs_comm_register(comm);
    return comm;
}

void fs_comm_release(fs_comm *comm) {
    if (--comm->references > 0) return;
    fs_comm_unregister(comm);
    if (comm->segment) fs_coll_segment_leave(comm->segment);
    if (comm->on_node && comm->on_node != comm) fs_comm_release(comm->on_node);
    if (comm->topology && --comm->topology->references == 0) free(comm->topology);
    if (comm->remote_group) fs_group_release(comm->remote_group);
    fs_group_release(comm->group);
    fs_info_destroy(comm->hints);
    free(comm);
}

static fs_comm *assemble_predefined(const char *name, int first, int size, uint64_t context) {
    fs_group *group = fs_group_range(first, 1, size);
    fs_comm *comm = fs_comm_assemble(group, NULL, context);
    fs_group_release(group);
    comm->is_predefined = true;
    snprintf(comm->user_name, sizeof comm->user_name, "%s", name);
    return comm;
}

int fs_comm_init(void) {
    if (fs_job.size > 1 << CREATOR_BITS)
        return fs_error(MPI_ERR_OTHER, "the job has %d ranks, and the limit is %d", fs_job.size,
                        1 << CREATOR_BITS);
    fs_transfers_init();
    world = assemble_predefined("MPI_COMM_WORLD", 0, fs_job.size, SERIAL_STEP);
    self = assemble_predefined("MPI_COMM_SELF", fs_job.rank, 1, fs_context_create());
    return MPI_SUCCESS;
}

void fs_comm_finalize(void) {
    fs_comm_release(world);
    fs_comm_release(self);
    world = self = NULL;
    fs_transfers_finalize();
}

fs_comm *fs_comm_world(void) { return world; }

fs_comm *fs_comm_self(void) { return self; }

fs_comm *fs_comm_on_node(fs_comm *comm) {
    if (fs_job.nodes == 1) return comm;
    if (!comm->on_node) {
        fs_group *local = fs_group_on_node(comm->group);
        comm->on_node = local->size == comm->size
                            ? comm
                            : fs_comm_assemble(local, NULL, comm->context | ON_NODE);
        fs_group_release(local);
    }
    return comm->on_node;
}

int fs_comm_compare(const fs_comm *a, const fs_comm *b) {
    if (a == b) return MPI_IDENT;
    if (!a->remote_group != !b->remote_group) return MPI_UNEQUAL;
    int local = fs_group_compare(a->group, b->group);
    int remote = a->remote_group ? fs_group_compare(a->remote_group, b->remote_group) : MPI_IDENT;
    if (local == MPI_UNEQUAL || remote == MPI_UNEQUAL) return MPI_UNEQUAL;
    return local == MPI_IDENT && remote == MPI_IDENT ? MPI_CONGRUENT : MPI_SIMILAR;
}

// The standard's rules on a collective's arguments: which matter on which rank, and what
// MPI_IN_PLACE stands for.
#include "mpi/coll/arguments.h"

#include "check/calls/collective.h"
#include "check/check.h"
#include "mpi/coll/op.h"
#include "mpi/comm/comm.h"
#include "mpi/info/info.h"
#include "mpi/p2p/request.h"
#include "mpi/type/datatype.h"

#include <stdlib.h>

static int refuse_in_place(const fs_side *side) {
    if (side->base != MPI_IN_PLACE) return MPI_SUCCESS;
    return fs_error(MPI_ERR_BUFFER, "MPI_IN_PLACE is not allowed for this buffer on this rank");
}

static inline int buffer_from(const fs_side *side, fs_buffer *out) {
    FS_TRY(refuse_in_place(side));
    return fs_buffer_from(side->base, side->count, side->type, out);
}

// `next` is the displacement at which the blocks so far end.
static int block_from(const fs_side *side, int rank, MPI_Aint *next, fs_buffer *out) {
    MPI_Count count = side->large_counts ? ((const MPI_Count *)side->counts)[rank]
                                         : ((const int *)side->counts)[rank];
    MPI_Aint displacement = *next;
    if (side->shape >= FS_SIDE_DISPLACEMENTS)
        displacement = side->large_displacements ? ((const MPI_Aint *)side->displacements)[rank]
                                                 : ((const int *)side->displacements)[rank];
    if (side->shape == FS_SIDE_TYPES) {
        // Programs pass MPI_DATATYPE_NULL for the ranks that they have nothing for.
        FS_TRY(fs_elements_from(count, count ? side->types[rank] : MPI_BYTE, out));
        out->base = (uintptr_t)side->base + (uintptr_t)displacement;
        return fs_buffer_check_start(out);
    }
    FS_TRY(fs_buffer_from(side->base, count, side->type, out));
    MPI_Aint offset;
    if (__builtin_mul_overflow(displacement, out->type->extent, &offset) ||
        __builtin_add_overflow(displacement, count, next))
        return fs_error(MPI_ERR_ARG, "the displacement %jd for rank %d overflows",
                        (intmax_t)displacement, rank);
    out->base += (uintptr_t)offset;
    return MPI_SUCCESS;
}

// Reads the buffers of `ranks` ranks. The caller frees `out->list`.
static int blocks_from(const fs_side *side, int ranks, fs_blocks *out) {
    if (side->shape == FS_SIDE_UNIFORM) return buffer_from(side, &out->first);
    FS_TRY(refuse_in_place(side));
    FS_TRY(fs_check_pointer(side->counts, "the array of counts"));
    if (side->shape >= FS_SIDE_DISPLACEMENTS)
        FS_TRY(fs_check_pointer(side->displacements, "the array of displacements"));
    if (side->shape == FS_SIDE_TYPES) FS_TRY(fs_check_pointer(side->types, "the array of types"));
    fs_buffer *list = fs_allocate_zeroed((size_t)ranks, sizeof *list);
    out->list = list;
    MPI_Aint next = 0;
    for (int rank = 0; rank < ranks; rank++) FS_TRY(block_from(side, rank, &next, &list[rank]));
    return MPI_SUCCESS;
}

// ---- Each of these fills in `call`, whose kind, communicator and root are set.

static bool is_root(const fs_collective *call) {
    return call->root == (call->comm->remote_group ? MPI_ROOT : call->comm->rank);
}

// Whether this rank has data of its own: all do, except in the root's group of two.
static bool takes_part(const fs_collective *call) { return call->root >= 0; }

static bool in_place(const fs_side *side, const fs_collective *call) {
    return side->base == MPI_IN_PLACE && !call->comm->remote_group;
}

static int check_root(const fs_collective *call) {
    int root = call->root, ranks = call->comm->peers->size;
    if (root >= 0 && root < ranks) return MPI_SUCCESS;
    if (call->comm->remote_group && (root == MPI_ROOT || root == MPI_PROC_NULL)) return MPI_SUCCESS;
    return fs_error(MPI_ERR_ROOT, "the root %d is not among the communicator's %d ranks", root,
                    ranks);
}

static int refuse_alias(const fs_buffer *output, const fs_buffer *input) {
    if (output->base != input->base || !output->base || output->type != input->type ||
        !fs_buffer_bytes(output) || !input->count)
        return MPI_SUCCESS;
    return fs_error(MPI_ERR_BUFFER, "the send and receive buffers are the same: use MPI_IN_PLACE");
}

// A gather, scatter or allgather: one side is a block for each rank, the other this rank's own.
static int parse_one_and_all(const fs_side *one, const fs_side *all, bool has_all,
                             fs_collective *call, fs_buffer *mine, fs_blocks *blocks) {
    call->varying = all->shape != FS_SIDE_UNIFORM;
    if (has_all) FS_TRY(blocks_from(all, call->comm->peers->size, blocks));
    if (has_all && in_place(one, call))
        *mine = fs_block(blocks, call->comm->rank);
    else if (takes_part(call))
        FS_TRY(buffer_from(one, mine));
    return MPI_SUCCESS;
}

static int parse_alltoall(const fs_collective_arguments *given, fs_collective *call) {
    int ranks = call->comm->peers->size;
    FS_TRY(blocks_from(given->receive, ranks, &call->input));
    call->in_place = in_place(given->send, call);
    return call->in_place ? MPI_SUCCESS : blocks_from(given->send, ranks, &call->output);
}

static inline int parse_reduction(const fs_collective_arguments *given, bool has_result,
                                  fs_collective *call) {
    fs_buffer *mine = &call->output.first, *result = &call->input.first;
    if (call->root == MPI_PROC_NULL) return MPI_SUCCESS;
    if (has_result) FS_TRY(buffer_from(given->receive, result));
    if (has_result && (in_place(given->send, call) || !takes_part(call))) {
        *mine = *result;
    } else {
        FS_TRY(buffer_from(given->send, mine));
        if (has_result) FS_TRY(refuse_alias(mine, result));
    }
    return fs_reducer_from(given->op, mine->type, given->send->type, &call->reducer);
}

static int parse_scan(const fs_collective_arguments *given, fs_collective *call) {
    if (call->comm->remote_group)
        return fs_error(MPI_ERR_COMM, "a scan is not defined on an intercommunicator");
    bool has_result = call->kind == FS_SCAN || call->comm->rank > 0 || in_place(given->send, call);
    return parse_reduction(given, has_result, call);
}

static int parse_reduce_scatter(const fs_collective_arguments *given, fs_collective *call) {
    const fs_comm *comm = call->comm;
    fs_side all = *given->send, own = *given->receive;
    if (in_place(&all, call)) all.base = own.base;
    FS_TRY(blocks_from(&all, comm->size, &call->output));
    all.count = 0;
    for (int rank = 0; rank < comm->size; rank++)
        if (__builtin_add_overflow(all.count, fs_block(&call->output, rank).count, &all.count))
            return fs_error(MPI_ERR_COUNT, "the sum of the counts overflows");
    own.count = (MPI_Count)fs_block(&call->output, comm->rank).count;
    FS_TRY(buffer_from(&all, &call->whole));
    FS_TRY(buffer_from(&own, &call->input.first));
    return fs_reducer_from(given->op, call->whole.type, all.type, &call->reducer);
}

// A side that has no neighbours is not looked at.
static int parse_neighbours(const fs_collective_arguments *given, fs_collective *call) {
    const fs_topology *topology = call->comm->topology;
    if (!topology) return fs_error(MPI_ERR_TOPOLOGY, "the communicator has no topology");
    int sources = topology->sources.count, destinations = topology->destinations.count;
    if (sources) FS_TRY(blocks_from(given->receive, sources, &call->input));
    return destinations ? blocks_from(given->send, destinations, &call->output) : MPI_SUCCESS;
}

// Even after a failure, the caller frees the lists.
static inline int parse(const fs_collective_arguments *given, MPI_Comm comm, fs_collective *call) {
    call->kind = given->kind;
    call->root = given->root;
    FS_TRY(fs_comm_from(comm, &call->comm));
    FS_TRY(check_root(call));
    switch (call->kind) {
    case FS_BARRIER: return MPI_SUCCESS;
    case FS_BCAST:
        if (call->root == MPI_PROC_NULL) return MPI_SUCCESS;
        return buffer_from(given->receive, &call->input.first);
    case FS_GATHER:
    case FS_ALLGATHER:
        return parse_one_and_all(given->send, given->receive,
                                 call->kind == FS_ALLGATHER || is_root(call), call,
                                 &call->output.first, &call->input);
    case FS_SCATTER:
        return parse_one_and_all(given->receive, given->send, is_root(call), call,
                                 &call->input.first, &call->output);
    case FS_ALLTOALL: return parse_alltoall(given, call);
    case FS_REDUCE: return parse_reduction(given, is_root(call), call);
    case FS_ALLREDUCE: return parse_reduction(given, true, call);
    case FS_REDUCE_SCATTER: return parse_reduce_scatter(given, call);
    case FS_NEIGHBOUR_ALLGATHER:
    case FS_NEIGHBOUR_ALLTOALL: return parse_neighbours(given, call);
    default: return parse_scan(given, call);
    }
}

static void free_lists(const fs_collective *call) {
    if (call->output.list) free((void *)call->output.list);
    if (call->input.list) free((void *)call->input.list);
}

int fs_collective_block(const fs_collective_arguments *arguments, MPI_Comm comm) {
    fs_collective call = {0};
    int status = parse(arguments, comm, &call);
    if (status == MPI_SUCCESS)
        status = FS_UNLIKELY(fs_check_is_on) ? fs_checked_collective_run(&call)
                                             : fs_collective_run(&call);
    free_lists(&call);
    return status;
}

static int make_request(const fs_collective_arguments *arguments, MPI_Comm comm, bool persistent,
                        MPI_Request *request) {
    FS_CHECK_POINTER(request);
    fs_collective call = {0};
    fs_request *made = NULL;
    int status = parse(arguments, comm, &call);
    if (status == MPI_SUCCESS)
        status = FS_UNLIKELY(fs_check_is_on)
                     ? fs_checked_collective_request(&call, persistent, &made)
                     : fs_collective_request(&call, persistent, &made);
    if (status == MPI_SUCCESS) *request = fs_request_handle(made, comm);
    free_lists(&call);
    return status;
}

int fs_collective_start(const fs_collective_arguments *arguments, MPI_Comm comm,
                        MPI_Request *request) {
    return make_request(arguments, comm, false, request);
}

int fs_collective_init(const fs_collective_arguments *arguments, MPI_Comm comm, MPI_Info info,
                       MPI_Request *request) {
    FS_TRY(fs_info_from(info, &(const fs_info *){NULL}));
    return make_request(arguments, comm, true, request);
}

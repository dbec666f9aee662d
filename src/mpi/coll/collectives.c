// The entry points of the collectives. Each is listed once, with its parameters and how they fill
// an fs_collective_arguments; FORMS makes the blocking, nonblocking and persistent calls of that.
#include "check/calls/collective.h"
#include "check/check.h"
#include "comm/coll.h"
#include "mpi/api.h"
#include "mpi/coll/arguments.h"
#include "mpi/comm/comm.h"

static int barrier(MPI_Comm handle) {
    fs_comm *comm;
    FS_TRY(fs_comm_from(handle, &comm));
    if (FS_UNLIKELY(fs_check_is_on))
        return fs_checked_collective_run(&(fs_collective){FS_BARRIER, comm});
    return fs_coll_barrier(comm);
}

static const fs_collective_arguments barrier_arguments = {.kind = FS_BARRIER};

FS_PROFILED(MPI_Barrier);
int PMPI_Barrier(MPI_Comm comm) { return FS_CALL(comm, barrier(comm)); }

FS_PROFILED(MPI_Ibarrier);
int PMPI_Ibarrier(MPI_Comm comm, MPI_Request *request) {
    return FS_CALL(comm, fs_collective_start(&barrier_arguments, comm, request));
}

FS_PROFILED(MPI_Barrier_init);
int PMPI_Barrier_init(MPI_Comm comm, MPI_Info info, MPI_Request *request) {
    return FS_CALL(comm, fs_collective_init(&barrier_arguments, comm, info, request));
}

// NOLINTBEGIN(bugprone-macro-parentheses): these take types and parts of names
// clang-format off
#define UNWRAP(...) __VA_ARGS__

#define FORMS(name, nonblocking_name, suffix, parameters, ...)                                     \
    FS_API(name##suffix, UNWRAP parameters, MPI_Comm comm) {                                       \
        const fs_collective_arguments *given = &(fs_collective_arguments){__VA_ARGS__};            \
        return FS_CALL(comm, fs_collective_block(given, comm));                                    \
    }                                                                                              \
    FS_API(nonblocking_name##suffix, UNWRAP parameters, MPI_Comm comm, MPI_Request *request) {     \
        const fs_collective_arguments *given = &(fs_collective_arguments){__VA_ARGS__};            \
        return FS_CALL(comm, fs_collective_start(given, comm, request));                           \
    }                                                                                              \
    FS_API(name##_init##suffix, UNWRAP parameters, MPI_Comm comm, MPI_Info info,                   \
           MPI_Request *request) {                                                                 \
        const fs_collective_arguments *given = &(fs_collective_arguments){__VA_ARGS__};            \
        return FS_CALL(comm, fs_collective_init(given, comm, info, request));                      \
    }

// Parameters, and the sides that they make. `side` is send or recv.
#define UNIFORM_PARAMETERS(side, Count) void *side##buf, Count side##count, MPI_Datatype side##type
#define VARYING_PARAMETERS(side, Count, Displacement)                                              \
    void *side##buf, const Count side##counts[], const Displacement side##displs[]
#define REDUCTION_PARAMETERS(...)                                                                  \
    const void *sendbuf, void *recvbuf, __VA_ARGS__, MPI_Datatype datatype, MPI_Op op

#define BUFFER(buffer, elements, of_type)                                                          \
    &(fs_side){.base = buffer, .count = elements, .type = of_type}
#define IS_LARGE(array) (sizeof *array > sizeof(int))
#define ARRAYS(buffer, array, ...)                                                                 \
    &(fs_side){.base = buffer, .counts = array, .large_counts = IS_LARGE(array), __VA_ARGS__}
#define DISPLACED(side, ...)                                                                       \
    ARRAYS(side##buf, side##counts, .displacements = side##displs,                                 \
           .large_displacements = IS_LARGE(side##displs), __VA_ARGS__)
#define UNIFORM(side) BUFFER(side##buf, side##count, side##type)
#define VARYING(side) DISPLACED(side, .shape = FS_SIDE_DISPLACEMENTS, .type = side##type)
#define TYPED(side) DISPLACED(side, .shape = FS_SIDE_TYPES, .types = side##types)
#define REDUCTION                                                                                  \
    .send = BUFFER(sendbuf, count, datatype), .receive = BUFFER(recvbuf, count, datatype), .op = op

// These two families come twice: among all ranks, and among neighbours.
#define ALLGATHERS(name, nonblocking_name, which, suffix, Count, Displacement)                     \
    FORMS(name, nonblocking_name, suffix,                                                          \
          (const UNIFORM_PARAMETERS(send, Count), UNIFORM_PARAMETERS(recv, Count)),                \
          .kind = which, .send = UNIFORM(send), .receive = UNIFORM(recv))                          \
    FORMS(name##v, nonblocking_name##v, suffix,                                                    \
          (const UNIFORM_PARAMETERS(send, Count), VARYING_PARAMETERS(recv, Count, Displacement),   \
           MPI_Datatype recvtype),                                                                 \
          .kind = which, .send = UNIFORM(send), .receive = VARYING(recv))
#define ALLTOALLS(name, nonblocking_name, which, suffix, Count, Displacement, Bytes)               \
    FORMS(name, nonblocking_name, suffix,                                                          \
          (const UNIFORM_PARAMETERS(send, Count), UNIFORM_PARAMETERS(recv, Count)),                \
          .kind = which, .send = UNIFORM(send), .receive = UNIFORM(recv))                          \
    FORMS(name##v, nonblocking_name##v, suffix,                                                    \
          (const VARYING_PARAMETERS(send, Count, Displacement), MPI_Datatype sendtype,             \
           VARYING_PARAMETERS(recv, Count, Displacement), MPI_Datatype recvtype),                  \
          .kind = which, .send = VARYING(send), .receive = VARYING(recv))                          \
    FORMS(name##w, nonblocking_name##w, suffix,                                                    \
          (const VARYING_PARAMETERS(send, Count, Bytes), const MPI_Datatype sendtypes[],           \
           VARYING_PARAMETERS(recv, Count, Bytes), const MPI_Datatype recvtypes[]),                \
          .kind = which, .send = TYPED(send), .receive = TYPED(recv))

#define COLLECTIVES(suffix, Count, Displacement)                                                   \
    FORMS(Bcast, Ibcast, suffix, (UNIFORM_PARAMETERS(recv, Count), int root),                      \
          .kind = FS_BCAST, .receive = UNIFORM(recv), .root = root)                                \
    FORMS(Gather, Igather, suffix,                                                                 \
          (const UNIFORM_PARAMETERS(send, Count), UNIFORM_PARAMETERS(recv, Count), int root),      \
          .kind = FS_GATHER, .send = UNIFORM(send), .receive = UNIFORM(recv), .root = root)        \
    FORMS(Gatherv, Igatherv, suffix,                                                               \
          (const UNIFORM_PARAMETERS(send, Count), VARYING_PARAMETERS(recv, Count, Displacement),   \
           MPI_Datatype recvtype, int root),                                                       \
          .kind = FS_GATHER, .send = UNIFORM(send), .receive = VARYING(recv), .root = root)        \
    FORMS(Scatter, Iscatter, suffix,                                                               \
          (const UNIFORM_PARAMETERS(send, Count), UNIFORM_PARAMETERS(recv, Count), int root),      \
          .kind = FS_SCATTER, .send = UNIFORM(send), .receive = UNIFORM(recv), .root = root)       \
    FORMS(Scatterv, Iscatterv, suffix,                                                             \
          (const VARYING_PARAMETERS(send, Count, Displacement), MPI_Datatype sendtype,             \
           UNIFORM_PARAMETERS(recv, Count), int root),                                             \
          .kind = FS_SCATTER, .send = VARYING(send), .receive = UNIFORM(recv), .root = root)       \
    ALLGATHERS(Allgather, Iallgather, FS_ALLGATHER, suffix, Count, Displacement)                   \
    ALLGATHERS(Neighbor_allgather, Ineighbor_allgather, FS_NEIGHBOUR_ALLGATHER, suffix, Count,     \
               Displacement)                                                                       \
    ALLTOALLS(Alltoall, Ialltoall, FS_ALLTOALL, suffix, Count, Displacement, Displacement)         \
    ALLTOALLS(Neighbor_alltoall, Ineighbor_alltoall, FS_NEIGHBOUR_ALLTOALL, suffix, Count,         \
              Displacement, MPI_Aint)                                                              \
    FORMS(Reduce, Ireduce, suffix, (REDUCTION_PARAMETERS(Count count), int root),                  \
          .kind = FS_REDUCE, REDUCTION, .root = root)                                              \
    FORMS(Allreduce, Iallreduce, suffix, (REDUCTION_PARAMETERS(Count count)),                      \
          .kind = FS_ALLREDUCE, REDUCTION)                                                         \
    FORMS(Scan, Iscan, suffix, (REDUCTION_PARAMETERS(Count count)), .kind = FS_SCAN, REDUCTION)    \
    FORMS(Exscan, Iexscan, suffix, (REDUCTION_PARAMETERS(Count count)),                            \
          .kind = FS_EXSCAN, REDUCTION)                                                            \
    FORMS(Reduce_scatter_block, Ireduce_scatter_block, suffix,                                     \
          (REDUCTION_PARAMETERS(Count count)), .kind = FS_REDUCE_SCATTER, REDUCTION)               \
    FORMS(Reduce_scatter, Ireduce_scatter, suffix, (REDUCTION_PARAMETERS(const Count counts[])),   \
          .kind = FS_REDUCE_SCATTER, .receive = BUFFER(recvbuf, 0, datatype), .op = op,            \
          .send = ARRAYS(sendbuf, counts, .shape = FS_SIDE_COUNTS, .type = datatype))
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

COLLECTIVES(, int, int)
COLLECTIVES(_c, MPI_Count, MPI_Aint)

// Checking the arguments that point-to-point calls share.
#ifndef FS_MPI_P2P_ARGUMENTS_H
#define FS_MPI_P2P_ARGUMENTS_H

#include "comm/p2p/p2p.h"
#include "mpi/api.h"
#include "mpi/comm/comm.h"
#include "mpi/p2p/request.h"
#include "mpi/type/datatype.h"

// Only a receive may have wildcards.
FS_ALWAYS_INLINE int fs_envelope_from(const fs_comm *comm, int peer, int tag, bool wildcards,
                                      fs_envelope *out) {
    if (FS_UNLIKELY((unsigned)peer >= (unsigned)comm->peers->size) && peer != MPI_PROC_NULL &&
        !(wildcards && peer == MPI_ANY_SOURCE))
        return fs_error(MPI_ERR_RANK, "there is no rank %d among the communicator's %d", peer,
                        comm->peers->size);
    if (FS_UNLIKELY(tag < 0) && !(wildcards && tag == MPI_ANY_TAG))
        return fs_error(MPI_ERR_TAG, "the tag %d is negative", tag);
    *out = fs_envelope_in(comm, FS_LANE_USER, peer, tag);
    return MPI_SUCCESS;
}

FS_ALWAYS_INLINE int fs_p2p_from(fs_p2p_mode mode, const void *base, MPI_Count count,
                                 MPI_Datatype type, int peer, int tag, MPI_Comm handle,
                                 fs_p2p *out) {
    fs_comm *comm;
    FS_TRY(fs_comm_from(handle, &comm));
    FS_TRY(fs_buffer_from(base, count, type, &out->buffer));
    FS_TRY(fs_envelope_from(comm, peer, tag, mode == FS_RECEIVE, &out->envelope));
    out->rank = comm->rank;
    out->mode = mode;
    out->comm = handle;
    out->session = comm->group->session;
    return MPI_SUCCESS;
}

#endif

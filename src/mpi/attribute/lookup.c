// From handles to their attributes.
#include "mpi/attribute/attribute.h"

#include "core/error.h"
#include "mpi/comm/comm.h"
#include "mpi/type/datatype.h"

int fs_attributes_from(fs_kind kind, const void *handle, fs_handle_attributes **out) {
    fs_comm *comm;
    fs_datatype *type;
    if (kind == FS_KIND_COMM)
        FS_TRY(fs_comm_from((MPI_Comm)handle, &comm));
    else if (kind == FS_KIND_DATATYPE)
        FS_TRY(fs_datatype_from((MPI_Datatype)handle, &type));
    else if (!fs_handle_find(kind, handle))
        FS_TRY(fs_handle_invalid(kind, handle));
    *out = fs_attributes_of(handle);
    return MPI_SUCCESS;
}

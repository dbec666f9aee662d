// Operation handles, as reductions use them.
#ifndef FS_MPI_COLL_OP_H
#define FS_MPI_COLL_OP_H

#include "comm/coll/reducer.h"

// Fails unless the operation applies to `type`, whose handle is `type_handle`.
int fs_reducer_from(MPI_Op op, const fs_datatype *type, MPI_Datatype type_handle, fs_reducer *out);

#endif

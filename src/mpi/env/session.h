// Session handles. A session has no state below the API: it only keeps the runtime open.
#ifndef FS_MPI_ENV_SESSION_H
#define FS_MPI_ENV_SESSION_H

#include <mpi.h>

// Fails with MPI_ERR_SESSION unless the handle is live.
int fs_session_check(MPI_Session handle);

#endif

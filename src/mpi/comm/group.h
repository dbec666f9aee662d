// Group handles.
#ifndef FS_MPI_COMM_GROUP_H
#define FS_MPI_COMM_GROUP_H

#include "comm/group.h"

// The group is borrowed from the handle.
int fs_group_from(MPI_Group handle, fs_group **out);

// Takes over a reference. A group with no members gives MPI_GROUP_EMPTY.
MPI_Group fs_group_handle(fs_group *group);

#endif

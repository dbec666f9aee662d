// A board is a communicator's piece of shared memory on one node. Blocking barriers and small
// allreduces go through it, and only one rank of each node sends messages for them.
#ifndef FS_COMM_COLL_BOARD_H
#define FS_COMM_COLL_BOARD_H

#include "comm/comm.h"
#include "datatype/reduce.h"

enum { FS_BOARD_BYTES = 256 - 8 };

typedef struct fs_board fs_board;

// Collective: each member asks at each operation that a board could serve, and all get the same
// answer. The board is set up only once a communicator has shown that it will repay the cost.
bool fs_board_serves(fs_comm *comm);

int fs_board_barrier(fs_comm *comm);
// `mine` has at most FS_BOARD_BYTES of data, and may be `result`.
int fs_board_allreduce(fs_comm *comm, const fs_buffer *mine, const fs_buffer *result,
                       fs_kernel *kernel);

// Local: the memory stays until every member has left.
void fs_board_leave(fs_board *board);
void fs_boards_finalize(void);

#endif

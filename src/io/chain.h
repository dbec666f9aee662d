// A chain of steps, each of which waits for what the one before it started. A blocking call takes
// the steps itself; for a request, a user's thread does, when it polls.
#ifndef FS_IO_CHAIN_H
#define FS_IO_CHAIN_H

#include "core/task.h"

typedef struct fs_chain {
    bool (*is_ready)(struct fs_chain *self);
    // Returns whether another step follows. The last one frees the chain.
    bool (*take_step)(struct fs_chain *self);
    fs_task step;              // submitted when it is ready
    LIST_ENTRY(fs_chain) link; // until then
} fs_chain;

void fs_chain_run(fs_chain *chain);
// Its steps must not block.
void fs_chain_start(fs_chain *chain);

#endif

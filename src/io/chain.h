// A chain of steps, each of which waits for what the one before it started. A blocking call takes
// the steps itself; for a request, the progress engine does.
#ifndef FS_IO_CHAIN_H
#define FS_IO_CHAIN_H

#include "core/base.h"

#include <sys/queue.h>

typedef struct fs_chain {
    bool (*is_ready)(struct fs_chain *self);
    // Returns whether another step follows. The last one frees the chain.
    bool (*take_step)(struct fs_chain *self);
    STAILQ_ENTRY(fs_chain) link;
} fs_chain;

void fs_chain_run(fs_chain *chain);
// Its steps must not block.
void fs_chain_start(fs_chain *chain);

#endif

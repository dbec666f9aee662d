// Reading a peer's memory without that peer's CPU, which a component may offer beside its messages.
// Nothing here waits or gives up the engine lock.
#ifndef FS_MTL_DIRECT_H
#define FS_MTL_DIRECT_H

#include "datatype/datatype.h"

// What lets a peer read some memory. Its first word is never 0.
typedef struct {
    uint32_t words[4];
} fs_mtl_key;

enum { FS_MTL_STAGE_BYTES = 64 * 1024 };

typedef struct {
    // Lets peers read the program's buffer until it is withdrawn. NULL if sending it is cheaper.
    void *(*expose)(const void *base, size_t bytes, fs_mtl_key *key);
    void (*withdraw)(void *exposure);
    // Room for FS_MTL_STAGE_BYTES that peers can read, or NULL if there is none now.
    char *(*take_stage)(fs_mtl_key *key);
    void (*return_stage)(const char *stage);
    // Fills the first `bytes` of `into`, from a peer that has sent this rank a message. The caller
    // keeps the type alive until `landed` completes, which is after the return. Scratch memory is
    // not worth registering.
    void (*read)(int peer, uintptr_t address, fs_mtl_key key, const fs_buffer *into, size_t bytes,
                 bool is_scratch, fs_completion *landed);
} fs_mtl_direct;

// NULL if the way to that peer has only messages.
const fs_mtl_direct *fs_mtl_direct_to(int peer);

#endif

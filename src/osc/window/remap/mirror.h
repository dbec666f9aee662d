// A mirror is a vast part of the node's file that holds moved pages as they lie in the address
// space. Windows that overlap share one, so each is contiguous in the file. Others get a mirror
// each, so a mapping that the program grows with mremap finds zeros, and not another's pages.
#ifndef FS_OSC_WINDOW_REMAP_MIRROR_H
#define FS_OSC_WINDOW_REMAP_MIRROR_H

#include "osc/window/remap/survey.h"

enum { FS_MIRRORS = 1024 };

typedef struct {
    uint64_t shift; // from an address to its offset in the file
    size_t references;
    bool is_spent; // private pages may still depend on it
} fs_mirror;

// Each of these returns NULL, or why it cannot. A new mirror has one reference.
const char *fs_mirror_open(fs_span pages, fs_mirror **out);
const char *fs_mirror_admit(const fs_mirror *mirror, fs_span pages);
// The last empties it.
void fs_mirror_release(fs_mirror *mirror);
// All of this process's shared mappings of it, wherever the program has taken them, in an array
// from malloc.
size_t fs_mirror_mappings(const fs_mirror *mirror, fs_mapping **out);

// Pages that are in the file when the process forks, as pthread_atfork takes them.
void fs_mirrors_before_fork(void);
void fs_mirrors_after_fork(bool is_child);

#endif

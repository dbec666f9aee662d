// Page placement. The owner places memory before it registers it, which would touch it too, and
// before any peer learns of it. Nothing here changes a byte.
#ifndef FS_AFFINITY_AFFINITY_H
#define FS_AFFINITY_AFFINITY_H

#include "core/info.h"
#include "core/select.h"

#define FS_PLACEMENT_KEY "farside_placement"
#define FS_PLACE_USER_MEMORY_KEY "farside_place_user_memory"

// A NUMA node's number, or one of these.
typedef int fs_placement;
enum {
    FS_PLACE_DEFAULT = -1, // nobody asked: near the caller, unless its memory policy says otherwise
    FS_PLACE_LOCAL = -2,
    FS_PLACE_INTERLEAVED = -3,
};

// The subject of its selection is an fs_placement.
typedef struct {
    fs_component base;
    int (*start)(void);
    // Decides where untouched pages will go when the caller touches them.
    int (*bind)(void *pages, size_t bytes, fs_placement where);
} fs_affinity_component;

extern const fs_framework fs_affinity_framework;

int fs_affinity_init(void);

// What an info object asks for.
int fs_placement_from(const fs_info *info, fs_placement *out);

// The heap alignment that lets a block be placed there.
size_t fs_affinity_alignment(size_t alignment, fs_placement where);

// Places the pages that begin in a range of the library's memory. So where segments adjoin, each
// page has one owner.
int fs_affinity_place(void *address, size_t bytes, fs_placement where);

// fs_heap_allocate, and the block's placement.
int fs_affinity_allocate(size_t bytes, size_t alignment, fs_placement where, void **out);
// The same for memory that ends with fs_user_block_free.
int fs_affinity_allocate_for_user(size_t bytes, size_t alignment, fs_placement where, void **out);

// Gives the untouched pages of the user's memory to the caller, where it can. It leaves no policy.
void fs_affinity_claim(void *address, size_t bytes);

// From the calling thread to a device, given by its sysfs folder, in the kernel's NUMA units.
// INT_MAX if that is unknown.
int fs_affinity_distance_to(const char *device);

#endif

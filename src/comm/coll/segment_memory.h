// The layout of a shared collective segment, and the life of its memory.
#ifndef FS_COMM_COLL_SEGMENT_MEMORY_H
#define FS_COMM_COLL_SEGMENT_MEMORY_H

#include "comm/group.h"
#include "core/heap.h"

#include <sys/queue.h>

enum { FS_COLL_SEGMENT_BYTES = 256 - 8 };

typedef struct {
    _Alignas(FS_CACHE_LINE) _Atomic uint64_t round; // whose data this is
    char data[FS_COLL_SEGMENT_BYTES];
} fs_coll_slot;

typedef struct {
    atomic_int present; // members that have not left
    fs_coll_slot slots[][2];
} fs_coll_shared_area;

typedef struct fs_coll_segment {
    fs_coll_shared_area *shared; // NULL if this rank is alone on its node
    fs_heap_ref ref;
    int rank, size;                // among the members on this node; rank 0 owns the memory
    fs_group *leaders;             // in rank 0 of a communicator that spans nodes
    const struct fs_comm *members; // those on this node; borrowed until this rank leaves
    bool flat;
    uint64_t round;
    SLIST_ENTRY(fs_coll_segment) link; // once its owner has left
    int node_indices[];
} fs_coll_segment;

// For rank 0. Without memory, `shared` stays NULL.
void fs_coll_segment_allocate(fs_coll_segment *segment);

// Local: the memory stays until every member has left.
void fs_coll_segment_leave(fs_coll_segment *segment);
void fs_coll_segments_finalize(void);

#endif

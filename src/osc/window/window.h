// A window's memory, and what a rank knows of its peers'. Engine lock.
#ifndef FS_OSC_WINDOW_WINDOW_H
#define FS_OSC_WINDOW_WINDOW_H

#include "comm/comm.h"
#include "core/info.h"
#include "core/settings.h"
#include "osc/state.h"
#include "osc/window/remap/remap.h"

// ---- names.c: the windows that exist, as messages name them

void fs_win_register(fs_win *win);
void fs_win_unregister(const fs_win *win);
void fs_win_unregister_all(void (*dispose)(void *win));
// NULL if there is none.
fs_win *fs_win_named(uint64_t name);
void fs_win_for_each(void (*visit)(fs_win *win));
void fs_win_set_name(fs_win *win, const char *name);
// Appends the user's name for it, or else where it was made.
void fs_win_add_label(fs_text *text, const fs_win *win);
// Frees the record of a window that is gone, once no request refers to it.
void fs_win_release(fs_win *win);

// ---- memory.c

// Collective over the node. A rank whose `status` is a failure still takes part, and returns it.
int fs_win_obtain_memory(fs_win *win, void *user_base, const fs_info *info, int status);
void fs_win_release_memory(fs_win *win);

static inline fs_control_block *fs_win_control_block(const fs_win *win, int node_rank) {
    char *first = (char *)(win->memory.table + 1);
    return (fs_control_block *)(first + (size_t)node_rank * win->memory.control_bytes);
}

static inline size_t fs_win_node_rank_of(const fs_win *win, const fs_control_block *control) {
    return (size_t)((const char *)control - (char *)fs_win_control_block(win, 0)) /
           win->memory.control_bytes;
}

// ---- user_region.c

// Places and maps the user's memory as far as the window asks, and describes it. Call it before
// the memory is exposed. It may wait.
fs_osc_extent fs_user_region_open(fs_user_region *region, fs_win *win, void *base, size_t bytes);
// Accepts one that is all zero.
void fs_user_region_close(fs_user_region *region);

// ---- hints.c

void fs_win_set_hints(fs_win *win, const fs_info *info, bool is_creating);
// The hints in force, in a table that the caller owns.
fs_info *fs_win_hints(const fs_win *win);
bool fs_win_hint_enabled(const fs_win *win, const char *key);
// The key decides if it was given, and otherwise the setting.
bool fs_win_hint_or_setting(const fs_win *win, const char *key, fs_setting_id setting);
size_t fs_win_hint_number(const fs_win *win, const char *key);
// Reads mpi_minimum_memory_alignment, which MPI_Alloc_mem takes too.
int fs_hint_alignment(const fs_info *info, size_t *out);

// ---- peer.c

fs_osc_peer *fs_peer_create(fs_win *win, int rank);
void fs_peer_destroy(fs_osc_peer *peer);

static inline fs_osc_peer *fs_peer_at(fs_win *win, int rank) {
    fs_osc_peer *peer = win->targets[rank].peer;
    return FS_LIKELY(peer) ? peer : fs_peer_create(win, rank);
}

// The first gets what the peer's route needs; the second its descriptor and keys, on any route.
int fs_peer_learn(fs_osc_peer *peer);
int fs_peer_learn_keys(fs_osc_peer *peer);
// The answer to FS_MESSAGE_DESCRIBE.
void fs_win_describe(const fs_win *win, uint64_t exposure_index, fs_osc_answer *answer);
// The peer whose memory MPI_Win_shared_query describes. `rank` may be MPI_PROC_NULL.
int fs_win_find_segment(fs_win *win, int rank, fs_osc_peer **out);

#endif

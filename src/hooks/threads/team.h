// The order that an OpenMP team makes, on either runtime. Its tasks share their keys, so a wait for
// some of them comes after all that have finished.
#ifndef FS_HOOKS_THREADS_TEAM_H
#define FS_HOOKS_THREADS_TEAM_H

#include "hooks/tap.h"

// Only the addresses of the keys matter.
typedef struct {
    char forked, joined, ordered, spawned, finished;
    char barriers[2]; // in turn, since a fast thread may be at the next before a slow one has left
    atomic_uint first_sections; // how many times a member has asked for its first of some sections
} fs_team_keys;

// A thread's part in its innermost team.
typedef struct {
    fs_team_keys *team;
    unsigned barriers, sections;
    bool has_section;
} fs_member;

static inline void fs_member_arrive(const fs_member *member) {
    fs_tap_release(&member->team->barriers[member->barriers % 2]);
}

static inline void fs_member_depart(fs_member *member) {
    fs_tap_acquire(&member->team->barriers[member->barriers++ % 2]);
    fs_tap_acquire(&member->team->finished);
}

static inline void fs_team_join(fs_team_keys *team) {
    fs_tap_acquire(&team->joined);
    fs_tap_acquire(&team->finished);
}

static inline void fs_task_begin(fs_team_keys *team, bool has_dependences) {
    fs_tap_acquire(&team->spawned);
    if (has_dependences) fs_tap_acquire(&team->finished);
}

#endif

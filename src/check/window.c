#include "check/window.h"

#include <stdlib.h>

fs_checked_window_list fs_checked_windows;
static fs_map by_name;

fs_checked_window *fs_checked_window_create(fs_win *win) {
    fs_checked_window *window = FS_NEW(fs_checked_window);
    window->win = win;
    fs_map_set(&by_name, win->name, window);
    LIST_INSERT_HEAD(&fs_checked_windows, window, link);
    return window;
}

static void destroy_target(void *value) {
    fs_checked_target *target = value;
    FS_CLOCKS_CLEAR(&target->due[0], &target->due[1], &target->ordered, &target->lock_began,
                    &target->burst.known);
    free(target);
}

void fs_checked_window_destroy(fs_checked_window *window) {
    FS_CLOCKS_CLEAR(&window->due[0], &window->due[1], &window->start.known, &window->unlocked[0],
                    &window->unlocked[1], &window->updates, &window->everywhere,
                    &window->synchronised);
    if (window->posted) fs_group_release(window->posted);
    fs_map_clear(&window->targets, destroy_target);
    fs_map_remove(&by_name, window->win->name);
    LIST_REMOVE(window, link);
    free(window);
}

fs_checked_window *fs_checked_window_named(uint64_t name) { return fs_map_find(&by_name, name); }

fs_checked_target *fs_checked_target_at(fs_checked_window *window, int rank) {
    fs_checked_target *target = fs_map_find(&window->targets, (uint64_t)rank);
    if (target) return target;
    target = FS_NEW(fs_checked_target);
    target->window = window;
    target->rank = rank;
    target->job_rank = fs_group_world_rank(window->win->comm->group, rank);
    TAILQ_INIT(&target->loans);
    fs_map_set(&window->targets, (uint64_t)rank, target);
    return target;
}

void fs_checked_target_mark_used(fs_checked_target *target) {
    if (!target->is_used) LIST_INSERT_HEAD(&target->window->used, target, in_used);
    target->is_used = true;
}

bool fs_checked_window_resolve(const fs_checked_window *window, ptrdiff_t displacement,
                               uintptr_t *address) {
    const fs_win *win = window->win;
    return !__builtin_mul_overflow((uintptr_t)displacement, win->unit, address) &&
           !__builtin_add_overflow(*address, (uintptr_t)win->base, address);
}

fs_text fs_checked_window_label(const fs_checked_window *window) {
    fs_text label = {0};
    fs_win_add_label(&label, window->win);
    return label;
}

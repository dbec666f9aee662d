// Windows of every flavor behind one interface, so that a test can run on each.
#ifndef FS_TESTS_WINDOWS_H
#define FS_TESTS_WINDOWS_H

#include "../check.h"

#include <unistd.h>

typedef enum {
    ALLOCATED,
    ON_MALLOC,
    ON_ALLOC_MEM,
    DYNAMIC,
    DYNAMIC_ON_ALLOC_MEM,
    WORD_MODE,
    FLAVORS
} flavor;

static const char *const flavor_names[FLAVORS] = {
    "allocated", "created on malloc",        "created on MPI_Alloc_mem",
    "dynamic",   "dynamic on MPI_Alloc_mem", "in word mode"};

enum { MAX_RANKS = 20 };

// Displacements count bytes, from `starts`.
typedef struct {
    MPI_Win win;
    flavor kind;
    char *base;
    MPI_Aint starts[MAX_RANKS];
} window;

static inline void *must_allocate(size_t bytes) {
    void *memory = calloc(1, bytes + 1);
    CHECK(memory);
    return memory;
}

static inline MPI_Info info_with(const char *key, const char *value) {
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    return info;
}

static inline bool window_reports(MPI_Win win, const char *key, const char *expected) {
    char value[MPI_MAX_INFO_VAL];
    int length = sizeof value, found;
    MPI_Info info;
    MPI_Win_get_info(win, &info);
    MPI_Info_get_string(info, key, &length, value, &found);
    MPI_Info_free(&info);
    return expected ? found && strcmp(value, expected) == 0 : !found;
}

// Zeroed on every rank before any returns.
static inline bool window_uses_rdma_or_ofi(MPI_Win win) {
    return window_reports(win, "farside_osc", "rdma") || window_reports(win, "farside_osc", "ofi");
}

static inline window window_open(flavor kind, size_t bytes) {
    window w = {.kind = kind};
    MPI_Aint size = (MPI_Aint)bytes, start = 0;
    test_context = flavor_names[kind];
    if (kind == ON_MALLOC || kind == DYNAMIC) w.base = must_allocate(bytes);
    if (kind == ON_ALLOC_MEM || kind == DYNAMIC_ON_ALLOC_MEM)
        MPI_Alloc_mem(size, MPI_INFO_NULL, &w.base);
    if (kind == DYNAMIC || kind == DYNAMIC_ON_ALLOC_MEM) {
        MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &w.win);
        MPI_Win_attach(w.win, w.base, size);
        MPI_Get_address(w.base, &start);
    } else if (w.base) {
        MPI_Win_create(w.base, size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &w.win);
    } else {
        MPI_Info info = info_with("mpi_accumulate_granularity", kind == WORD_MODE ? "8" : "0");
        MPI_Win_allocate(size, 1, info, MPI_COMM_WORLD, &w.base, &w.win);
        MPI_Info_free(&info);
    }
    memset(w.base, 0, bytes);
    CHECK(ranks <= MAX_RANKS);
    MPI_Allgather(&start, 1, MPI_AINT, w.starts, 1, MPI_AINT, MPI_COMM_WORLD);
    return w;
}

static inline void window_close(window *w) {
    MPI_Win_free(&w->win);
    CHECK(w->win == MPI_WIN_NULL);
    if (w->kind == ON_MALLOC || w->kind == DYNAMIC) free(w->base);
    if (w->kind == ON_ALLOC_MEM || w->kind == DYNAMIC_ON_ALLOC_MEM) MPI_Free_mem(w->base);
}

static inline MPI_Aint at(const window *w, int target, size_t offset) {
    return w->starts[target] + (MPI_Aint)offset;
}

// Inside MPI_Win_lock_all: everything that any rank has done so far becomes visible to all.
static inline void settle(MPI_Win win) {
    MPI_Win_flush_all(win);
    MPI_Win_sync(win);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_sync(win);
}

static inline MPI_Group group_of(int count, const int *members) {
    MPI_Group world, group;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, count, members, &group);
    MPI_Group_free(&world);
    return group;
}

// An epoch in which every rank may access every rank.
typedef enum { BY_FENCE, BY_START, BY_LOCK, BY_LOCK_ALL, EPOCH_KINDS } epoch_kind;

static inline void epoch_begin(MPI_Win win, epoch_kind kind) {
    MPI_Group world;
    switch (kind) {
    case BY_FENCE: MPI_Win_fence(MPI_MODE_NOPRECEDE, win); break;
    case BY_START:
        MPI_Win_get_group(win, &world);
        MPI_Win_post(world, 0, win);
        MPI_Win_start(world, 0, win);
        MPI_Group_free(&world);
        break;
    case BY_LOCK:
        MPI_Barrier(MPI_COMM_WORLD);
        for (int target = 0; target < ranks; target++)
            MPI_Win_lock(MPI_LOCK_SHARED, target, 0, win);
        break;
    default: MPI_Barrier(MPI_COMM_WORLD); MPI_Win_lock_all(0, win);
    }
}

// Afterwards this rank's memory holds what all ranks did to it.
static inline void epoch_end(MPI_Win win, epoch_kind kind) {
    switch (kind) {
    case BY_FENCE: MPI_Win_fence(MPI_MODE_NOSUCCEED, win); return;
    case BY_START:
        MPI_Win_complete(win);
        MPI_Win_wait(win);
        return;
    case BY_LOCK:
        for (int target = 0; target < ranks; target++) MPI_Win_unlock(target, win);
        break;
    default: MPI_Win_unlock_all(win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static inline int64_t fetch_and_flush(const window *w, int target, size_t offset, MPI_Op op,
                                      int64_t operand) {
    int64_t old;
    MPI_Fetch_and_op(&operand, &old, MPI_INT64_T, target, at(w, target, offset), op, w->win);
    MPI_Win_flush(target, w->win);
    return old;
}

// Stays outside MPI until a word of a window is not 0. It is read with no synchronisation at all,
// which is the point.
__attribute__((no_sanitize("thread"))) static inline void sleep_until_set(const void *word) {
    while (*(const volatile int64_t *)word == 0) usleep(1000);
}

#endif

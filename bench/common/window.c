#include "window.h"

#include "job.h"

#include <stdlib.h>

// Whole cache lines, so that ranks whose segments adjoin do not share one.
static MPI_Aint bytes_of(const window *w) {
    enum { CACHE_LINE = 64 };
    return (MPI_Aint)((w->count * sizeof(word) + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE);
}

static void expose(window *w) {
    MPI_Comm all = MPI_COMM_WORLD;
    if (w->flavor == ALLOCATE) {
        MPI_Win_allocate(bytes_of(w), 1, MPI_INFO_NULL, all, &w->words, &w->win);
    } else if (w->flavor == SHARED) {
        MPI_Win_allocate_shared(bytes_of(w), 1, MPI_INFO_NULL, all, &w->words, &w->win);
    } else if (w->flavor == DYNAMIC) {
        MPI_Win_create_dynamic(MPI_INFO_NULL, all, &w->win);
        MPI_Win_attach(w->win, w->words, bytes_of(w));
    } else {
        MPI_Win_create(w->words, bytes_of(w), 1, MPI_INFO_NULL, all, &w->win);
    }
}

static void withdraw(window *w) {
    if (w->flavor == DYNAMIC) MPI_Win_detach(w->win, w->words);
    MPI_Win_free(&w->win);
}

static void exchange_addresses(window *w) {
    MPI_Aint ours;
    MPI_Get_address(w->words, &ours);
    w->addresses = allocate((size_t)ranks, sizeof *w->addresses);
    MPI_Allgather(&ours, 1, MPI_AINT, w->addresses, 1, MPI_AINT, MPI_COMM_WORLD);
}

static bool is_on_heap(window_flavor flavor) { return flavor == CREATE || flavor == DYNAMIC; }

window window_create(window_flavor flavor, size_t count) {
    window w = {.flavor = flavor, .count = count};
    if (is_on_heap(flavor)) w.words = allocate((size_t)bytes_of(&w), 1);
    if (flavor == ALLOC_MEM) MPI_Alloc_mem(bytes_of(&w), MPI_INFO_NULL, &w.words);
    expose(&w);
    if (flavor == DYNAMIC) exchange_addresses(&w);
    window_reset(&w);
    return w;
}

void window_free(window *w) {
    withdraw(w);
    if (is_on_heap(w->flavor)) free(w->words);
    if (w->flavor == ALLOC_MEM) MPI_Free_mem(w->words);
    free(w->addresses);
}

void window_renew(window *w) {
    withdraw(w);
    expose(w);
}

void window_reset(window *w) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, w->win);
    for (size_t i = 0; i < w->count; i++) w->words[i] = initial_word(rank, i);
    MPI_Win_unlock(rank, w->win);
    MPI_Barrier(MPI_COMM_WORLD);
}

void window_settle(const window *w) {
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, w->win);
    MPI_Win_unlock(rank, w->win);
}

// Leaves the name as it is with any other MPI.
static void name_component(const window *w, char *name, int capacity) {
    int found;
    MPI_Info info;
    MPI_Win_get_info(w->win, &info);
#if MPI_VERSION >= 4
    MPI_Info_get_string(info, "farside_osc", &capacity, name, &found);
#else
    MPI_Info_get(info, "farside_osc", capacity - 1, name, &found);
#endif
    MPI_Info_free(&info);
}

bench_result window_finish(window *w, bench_timing timing) {
    bench_result result = {.timing = timing};
    name_component(w, result.component, sizeof result.component);
    window_free(w);
    return result;
}

#include "osc/sm/hand_back.h"

static void store_to(void *start, size_t bytes) {
    for (size_t at = 0; at < bytes; at += FS_CACHE_LINE) ((volatile char *)start)[at] = 0;
}

void fs_hand_back_probe_write(fs_hand_back_probe *probe) { store_to(probe, sizeof *probe); }

void fs_hand_back_probe_read(fs_hand_back_probe *probe) {
    for (size_t at = 0; at < sizeof *probe; at += FS_CACHE_LINE) (void)((volatile char *)probe)[at];
    fs_hand_back(probe->handed_back, sizeof probe->handed_back);
}

// The fences wait for the stores before them.
static uint64_t time_stores(char *start, size_t bytes) {
    atomic_thread_fence(memory_order_seq_cst);
    uint64_t start_ns = fs_now_ns();
    store_to(start, bytes);
    atomic_thread_fence(memory_order_seq_cst);
    return fs_now_ns() - start_ns;
}

bool fs_hand_back_pays(fs_hand_back_probe *probe) {
    uint64_t with_ns = time_stores(probe->handed_back, sizeof probe->handed_back);
    uint64_t without_ns = time_stores(probe->only_read, sizeof probe->only_read);
    return 3 * with_ns < 2 * without_ns;
}

// The library's own registered buffers: the bounce pool, and words for small reads to land in.
#include "fabric/verbs/connection.h"

// 2 MiB in all, since the limit on locked memory is often 8.
enum { SLABS = 32, SLAB_BYTES = FS_VERBS_BOUNCE_MAX };

// Room is cut from the current slab; a slab is free again once all of its room is back.
static struct {
    struct ibv_mr *buffer;
    unsigned pieces_out[SLABS];
    size_t current, used;
} pool;

struct fs_verbs_words fs_verbs_words;

bool fs_verbs_bounce_available(size_t bytes) {
    if (pool.pieces_out[pool.current] == 0) pool.used = 0;
    if (pool.used + bytes <= SLAB_BYTES) return true;
    for (size_t slab = 0; slab < SLABS; slab++) {
        if (pool.pieces_out[slab] > 0) continue;
        pool.current = slab;
        pool.used = 0;
        return true;
    }
    return false;
}

// fs_verbs_bounce_available has just said yes.
char *fs_verbs_bounce_take(size_t bytes) {
    char *room = (char *)pool.buffer->addr + pool.current * SLAB_BYTES + pool.used;
    pool.used += fs_align_up(bytes, FS_CACHE_LINE);
    pool.pieces_out[pool.current]++;
    return room;
}

void fs_verbs_bounce_return(const char *room) {
    pool.pieces_out[(size_t)(room - (char *)pool.buffer->addr) / SLAB_BYTES]--;
}

const struct ibv_mr *fs_verbs_bounce_registration(void) { return pool.buffer; }

static int open_words(void) {
    size_t count = FS_VERBS_FIRST_FREE_WORD + FS_VERBS_OUTSTANDING;
    FS_TRY(fs_verbs_buffer_create(FS_NIC, count * sizeof(uint64_t), IBV_ACCESS_REMOTE_READ,
                                  &FS_NIC->words));
    uint64_t *words = FS_NIC->words->addr;
    FS_NIC->address.flush_address = (uintptr_t)&words[FS_VERBS_FLUSH_WORD];
    FS_NIC->address.flush_key = FS_NIC->words->rkey;
    fs_verbs_words.key = FS_NIC->words->lkey;
    fs_verbs_words.next = fs_verbs_words.free;
    for (size_t i = 0; i < FS_VERBS_OUTSTANDING; i++)
        fs_verbs_words.free[i] = &words[FS_VERBS_FIRST_FREE_WORD + i];
    return MPI_SUCCESS;
}

// The pool is read only after a completion, which follows all of the data in any case.
int fs_verbs_bounce_open(void) {
    FS_TRY(open_words());
    return fs_verbs_buffer_create(FS_NIC, (size_t)SLABS * SLAB_BYTES,
                                  IBV_ACCESS_REMOTE_READ | IBV_ACCESS_RELAXED_ORDERING,
                                  &pool.buffer);
}

void fs_verbs_bounce_close(void) {
    fs_verbs_buffer_destroy(pool.buffer);
    pool = (__typeof__(pool)){0};
    fs_verbs_buffer_destroy(FS_NIC->words);
    FS_NIC->words = NULL;
}

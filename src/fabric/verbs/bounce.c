// The library's own registered buffers: the bounce pool, and words for small reads to land in.
#include "fabric/verbs/connection.h"

#include "fabric/slabs.h"

_Static_assert((int)FS_VERBS_BOUNCE_MAX <= FS_SLAB_BYTES, "room is cut from one slab");

static struct {
    struct ibv_mr *buffer;
    fs_slabs slabs;
} pool;

struct fs_verbs_words fs_verbs_words;

bool fs_verbs_bounce_available(size_t bytes) { return fs_slabs_make_room(&pool.slabs, bytes); }

char *fs_verbs_bounce_take(size_t bytes) { return fs_slabs_take(&pool.slabs, bytes); }

void fs_verbs_bounce_return(const char *room) { fs_slabs_return(&pool.slabs, room); }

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
    FS_TRY(fs_verbs_buffer_create(FS_NIC, FS_SLAB_POOL_BYTES,
                                  IBV_ACCESS_REMOTE_READ | IBV_ACCESS_RELAXED_ORDERING,
                                  &pool.buffer));
    pool.slabs.base = pool.buffer->addr;
    return MPI_SUCCESS;
}

void fs_verbs_bounce_close(void) {
    fs_verbs_buffer_destroy(pool.buffer);
    pool = (__typeof__(pool)){0};
    fs_verbs_buffer_destroy(FS_NIC->words);
    FS_NIC->words = NULL;
}

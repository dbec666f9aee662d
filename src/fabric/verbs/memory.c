// Registered memory. A registration is kept only for memory whose lifetime the library controls.
#include "fabric/verbs/connection.h"

#include "core/engine.h"
#include "core/heap.h"
#include "core/in_flight.h"

#include <stdlib.h>
#include <sys/resource.h>

// 2 MiB in all, since the limit on locked memory is often 8.
enum { SLABS = 32, SLAB_BYTES = FS_VERBS_BOUNCE_MAX };

// Room is cut from the current slab; a slab is free again once all of its room is back.
static struct {
    struct ibv_mr *buffer;
    unsigned pieces_out[SLABS];
    size_t current, used;
} pool;

typedef struct owned {
    fs_heap_attachment attachment;
    struct ibv_mr
        *registration; // NULL until it is made, if that failed, and once the device has closed
    LIST_ENTRY(owned) link;
} owned;

static LIST_HEAD(, owned) owned_registrations;
static bool has_memory_to_spare;

// Peers read its first word to confirm their writes, and such reads of ours land in its second.
static struct ibv_mr *words;

// Pinning a gigabyte can take a second, in which other threads and the agent must go on.
int fs_verbs_register(void *base, size_t bytes, unsigned access, struct ibv_mr **out) {
    unsigned depth = fs_engine_suspend();
    int status = fs_verbs_register_on(&fs_nic, base, bytes, access, out);
    fs_engine_resume(depth);
    return status;
}

void fs_verbs_deregister(struct ibv_mr *registration) {
    unsigned depth = fs_engine_suspend();
    fs_ibv.ibv_dereg_mr(registration);
    fs_engine_resume(depth);
}

// It is in flight before the lock goes, or another thread might move its pages meanwhile.
struct ibv_mr *fs_verbs_borrow(void *base, size_t bytes, unsigned access) {
    struct ibv_mr *registration = NULL;
    fs_in_flight_add(1);
    if (fs_verbs_register(base, bytes, access, &registration) != MPI_SUCCESS)
        fs_in_flight_remove(1);
    return registration;
}

void fs_verbs_give_back(struct ibv_mr *borrowed) {
    fs_ibv.ibv_dereg_mr(borrowed);
    fs_in_flight_remove(1);
}

static void detach(fs_heap_attachment *attachment) {
    owned *arena = FS_CONTAINER(attachment, owned, attachment);
    if (arena->registration) fs_ibv.ibv_dereg_mr(arena->registration);
    LIST_REMOVE(arena, link);
    free(arena);
}

// Under a tight limit on locked memory, windows need it more.
const struct ibv_mr *fs_verbs_owned_registration(const void *base, size_t bytes) {
    void *arena_base;
    size_t arena_bytes;
    fs_heap_attachment **slot =
        has_memory_to_spare ? fs_heap_attachment_of(base, bytes, &arena_base, &arena_bytes) : NULL;
    if (!slot) return NULL;
    if (*slot) return FS_CONTAINER(*slot, owned, attachment)->registration;
    // Other threads find it without a registration meanwhile, and do without.
    owned *arena = FS_NEW(owned);
    struct ibv_mr *made = NULL;
    arena->attachment.detach = detach;
    LIST_INSERT_HEAD(&owned_registrations, arena, link);
    *slot = &arena->attachment;
    fs_verbs_register(arena_base, arena_bytes, IBV_ACCESS_LOCAL_WRITE, &made);
    return arena->registration = made;
}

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

uint32_t fs_verbs_bounce_key(void) { return pool.buffer->lkey; }

struct ibv_sge fs_verbs_confirmation_sink(void) {
    return (struct ibv_sge){(uintptr_t)words->addr + sizeof(uint64_t), sizeof(uint64_t),
                            words->lkey};
}

int fs_verbs_memory_open(void) {
    struct rlimit limit;
    has_memory_to_spare = getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
    FS_TRY(fs_verbs_buffer_create(&fs_nic, 2 * sizeof(uint64_t), IBV_ACCESS_REMOTE_READ, &words));
    fs_nic.address.flush_address = (uintptr_t)words->addr;
    fs_nic.address.flush_key = words->rkey;
    return fs_verbs_buffer_create(&fs_nic, (size_t)SLABS * SLAB_BYTES, 0, &pool.buffer);
}

void fs_verbs_memory_close(void) {
    owned *arena;
    LIST_FOREACH (arena, &owned_registrations, link) {
        if (arena->registration) fs_ibv.ibv_dereg_mr(arena->registration);
        arena->registration = NULL;
    }
    fs_verbs_buffer_destroy(pool.buffer);
    pool = (__typeof__(pool)){0};
    fs_verbs_buffer_destroy(words);
    words = NULL;
}

// Registered memory: windows, the library's heap and the program's buffers, on every rail.
#include "fabric/verbs/connection.h"

#include "core/heap.h"
#include "core/log.h"
#include "core/memcheck.h"

#include <stdlib.h>
#include <sys/resource.h>

// Below this size, a copy is cheaper than finding a key.
enum { LEAST_BORROWED_BYTES = 2 * 1024 };

static unsigned flags_for(fs_access access) {
    unsigned flags = IBV_ACCESS_REMOTE_READ;
    if (access >= FS_ACCESS_BUFFER) flags |= IBV_ACCESS_LOCAL_WRITE;
    if (access < FS_ACCESS_WINDOW) return flags;
    return flags | IBV_ACCESS_REMOTE_WRITE |
           (fs_verbs_has_atomics() ? IBV_ACCESS_REMOTE_ATOMIC : 0);
}

// A rail that refuses the memory is not used for it.
static int register_on_rails(fs_span span, fs_access access, void **handle) {
    void *base = (void *)span.low;
    size_t bytes = fs_span_bytes(span), rails = bytes >= FS_VERBS_STRIPED_BYTES ? fs_rail_count : 1;
    fs_verbs_memory memory = {0};
    FS_TRY(fs_verbs_register_on(FS_NIC, base, bytes, flags_for(access), &memory.on[0]));
    for (size_t rail = 1; rail < rails; rail++)
        fs_verbs_register_on(&fs_rails[rail], base, bytes, flags_for(access), &memory.on[rail]);
    *handle = memcpy(fs_allocate(sizeof memory), &memory, sizeof memory);
    return MPI_SUCCESS;
}

static void deregister(void *handle) {
    fs_verbs_memory *memory = handle;
    for (size_t rail = 0; rail < FS_VERBS_RAILS; rail++)
        if (memory->on[rail]) fs_ibv.ibv_dereg_mr(memory->on[rail]);
    free(memory);
}

static fs_registry registry = {register_on_rails, deregister, .is_thread_safe = true,
                               .may_cache = true};

int fs_verbs_register(void *base, size_t bytes, fs_registration **out) {
    return fs_registry_hold(&registry, fs_span_of(base, bytes), FS_ACCESS_WINDOW, 0, out);
}

fs_verbs_keys fs_verbs_keys_of(const fs_registration *registration) {
    const fs_verbs_memory *memory = registration->handle;
    fs_verbs_keys keys = {0};
    for (size_t rail = 0; rail < FS_VERBS_RAILS; rail++)
        if (memory->on[rail]) keys.on[rail] = memory->on[rail]->rkey;
    return keys;
}

bool fs_verbs_may_lock_freely(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
}

// ---- The library's heap, whose lifetime it controls

typedef struct {
    fs_heap_attachment attachment;
    fs_registration *registration; // NULL until it is made, and if that failed
} registered_arena;

static bool registers_arenas; // under a limit on locked memory, windows need it more

static void detach(fs_heap_attachment *attachment) {
    registered_arena *arena = FS_CONTAINER(attachment, registered_arena, attachment);
    if (arena->registration) fs_registry_drop(arena->registration, FS_KEEPS_LOCK);
    free(arena);
}

// While it is being made, other threads find the arena without a registration, and do without.
static fs_registration *borrow_arena(fs_span span, unsigned flags) {
    void *base;
    size_t bytes;
    fs_heap_attachment **slot =
        fs_heap_attachment_of((void *)span.low, fs_span_bytes(span), &base, &bytes);
    if (!slot) return NULL;
    if (!*slot) {
        registered_arena *made = FS_NEW(registered_arena);
        made->attachment.detach = detach;
        *slot = &made->attachment;
        fs_registry_hold(&registry, fs_span_of(base, bytes), FS_ACCESS_BUFFER, flags,
                         &made->registration);
    }
    fs_registration *found = FS_CONTAINER(*slot, registered_arena, attachment)->registration;
    return found && found->handle ? fs_registration_retain(found) : NULL;
}

// ---- The program's buffers

// Memcheck does not see what a device stores.
fs_registration *fs_verbs_borrow_held(fs_span span, unsigned flags) {
    if (fs_span_bytes(span) < LEAST_BORROWED_BYTES || fs_memcheck_is_on) return NULL;
    fs_registration *held = fs_registry_borrow_held(&registry, span);
    return held || !registers_arenas ? held : borrow_arena(span, flags);
}

fs_registration *fs_verbs_borrow(fs_span span, unsigned flags) {
    fs_registration *held = fs_verbs_borrow_held(span, flags);
    return held || fs_memcheck_is_on ? held : fs_registry_borrow(&registry, span, flags);
}

// No peer gets access through it, since it covers the whole process.
static void register_on_demand(void) {
    static fs_verbs_memory memory;
    static fs_registration everything = {{0, UINTPTR_MAX}, &memory, &registry, .references = 1};
    if (!fs_verbs_pages_on_demand(FS_NIC->context) ||
        fs_verbs_register_on(FS_NIC, NULL, SIZE_MAX, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_ON_DEMAND,
                             &memory.on[0]) != MPI_SUCCESS)
        return;
    registry.on_demand = &everything;
    fs_verbose("verbs", "buffers that the cache does not hold will be paged on demand");
}

void fs_verbs_memory_open(void) {
    registers_arenas = fs_verbs_may_lock_freely();
    register_on_demand();
}

void fs_verbs_memory_close(void) {
    fs_registry_close(&registry);
    if (registry.on_demand)
        fs_ibv.ibv_dereg_mr(((fs_verbs_memory *)registry.on_demand->handle)->on[0]);
    registry.on_demand = NULL;
}

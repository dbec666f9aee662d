// A network library's registrations of memory: those that windows hold, a cache of the program's
// buffers, and those made for one transfer. Engine lock.
#ifndef FS_FABRIC_REGISTRY_H
#define FS_FABRIC_REGISTRY_H

#include "core/page_watch.h"

#include <sys/queue.h>

// Each allows all that those before it do.
typedef enum {
    FS_ACCESS_SOURCE, // this rank's device and the peers may read it
    FS_ACCESS_BUFFER, // that device may write to it
    FS_ACCESS_WINDOW, // the peers may write to it, and use atomics
} fs_access;

typedef struct fs_registration {
    fs_span span; // first, since it is the key of the index
    void *handle; // the network library's; NULL once the registry has closed
    struct fs_registry *registry;
    size_t references;
    bool is_held;
    LIST_ENTRY(fs_registration) in_registry;
    // While it is cached.
    fs_page_watch *watch;
    bool was_hit;
    TAILQ_ENTRY(fs_registration) in_cache;
} fs_registration;

typedef struct fs_registry {
    int (*make)(fs_span span, fs_access access, void **handle);
    void (*destroy)(void *handle);
    bool is_thread_safe; // those two may run without the engine lock
    bool may_cache;
    // Optional: covers all memory and pins none, for this rank's device alone.
    fs_registration *on_demand;
    // The rest is private, and starts as zero.
    void *held; // a search tree; of registrations that overlap, it has only the first
    LIST_HEAD(, fs_registration) all;
} fs_registry;

// Destroys every handle, also of registrations that are still referred to.
void fs_registry_close(fs_registry *registry);

enum {
    FS_FOR_WRITING = 1, // the device will write to it
    FS_FOR_PEERS = 2,   // a peer will read it
    // Without this, a function that takes these flags may give up the engine lock meanwhile.
    FS_KEEPS_LOCK = 4,
};

// For memory that stays mapped until it is dropped.
int fs_registry_hold(fs_registry *registry, fs_span span, fs_access access, unsigned flags,
                     fs_registration **out);
void fs_registry_drop(fs_registration *held, unsigned flags);

// These two give a registration that covers the span, for the time of a transfer; or NULL.
fs_registration *fs_registry_borrow_held(fs_registry *registry, fs_span span);
// From the cache, or made now. NULL also if copying the bytes would be cheaper.
fs_registration *fs_registry_borrow(fs_registry *registry, fs_span span, unsigned flags);

static inline fs_registration *fs_registration_retain(fs_registration *registration) {
    registration->references++;
    return registration;
}
// It keeps the engine lock.
void fs_registration_release(fs_registration *registration);

// ---- The cache, which all registries share

// Of the transfers that were large enough to look.
typedef struct {
    uint64_t hits, misses;
} fs_cache_counts;
extern FS_INTERNAL fs_cache_counts fs_registration_cache;

// Unpins the pages that the program has given back.
void fs_registration_cache_tidy(void);
// Empties it, for something that has failed for want of locked memory. Returns whether it had any.
bool fs_registration_cache_give_way(void);

#endif

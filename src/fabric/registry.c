#include "fabric/registry.h"

#include "core/engine.h"
#include "core/error.h"
#include "core/settings.h"

#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
    // From this size, a copy costs more than the system call that checks a hit.
    SMALLEST_CACHED = 32 * 1024,
    // From this one, it costs more than a registration, even for a single use.
    SMALLEST_USED_ONCE = 256 * 1024,
    // How many misses a buffer sits out once caching it has failed, or has been of no use.
    PENALTY = 64,
    CANDIDATES = 61,
};

fs_cache_counts fs_registration_cache;

static struct {
    TAILQ_HEAD(cache_list, fs_registration) entries; // the most recently used is first
    size_t count, bytes;
    // Buffers that have missed lately, by a hash of their pages.
    struct candidate {
        fs_span pages;
        unsigned misses_to_wait;
    } candidates[CANDIDATES];
} cache = {TAILQ_HEAD_INITIALIZER(cache.entries)};

// Of the registrations that are cached or serve transfers. A send may keep one for a long time.
static size_t borrowed_bytes;

// The rest is for windows, for connections and for other libraries.
static size_t most_borrowed_bytes(void) {
    struct rlimit limit = {RLIM_INFINITY};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    return limit.rlim_cur / 2;
}

// ---- Making and destroying

// Pinning a gigabyte can take a second, in which other threads and the agent must go on.
static bool may_unlock(const fs_registry *registry, unsigned flags) {
    return registry->is_thread_safe && !(flags & FS_KEEPS_LOCK);
}

static int make(fs_registry *registry, fs_span span, fs_access access, unsigned flags,
                fs_registration **out) {
    bool unlocks = may_unlock(registry, flags);
    void *handle;
    unsigned depth = unlocks ? fs_engine_suspend() : 0;
    int status = registry->make(span, access, &handle);
    if (unlocks) fs_engine_resume(depth);
    FS_TRY(status);
    fs_registration *made = *out = FS_NEW(fs_registration);
    *made = (fs_registration){span, handle, registry, .references = 1};
    LIST_INSERT_HEAD(&registry->all, made, in_registry);
    return MPI_SUCCESS;
}

// NULL if it fails, or would take too much of the locked memory.
static fs_registration *make_to_borrow(fs_registry *registry, fs_span span, fs_access access,
                                       unsigned flags) {
    fs_registration *made = NULL;
    borrowed_bytes += fs_span_bytes(span);
    if (borrowed_bytes > most_borrowed_bytes() ||
        make(registry, span, access, flags, &made) != MPI_SUCCESS)
        borrowed_bytes -= fs_span_bytes(span);
    return made;
}

static void release(fs_registration *registration, bool unlocks) {
    if (--registration->references > 0) return;
    if (!registration->is_held) borrowed_bytes -= fs_span_bytes(registration->span);
    if (registration->handle) {
        LIST_REMOVE(registration, in_registry);
        unsigned depth = unlocks ? fs_engine_suspend() : 0;
        registration->registry->destroy(registration->handle);
        if (unlocks) fs_engine_resume(depth);
    }
    free(registration);
}

void fs_registration_release(fs_registration *registration) { release(registration, false); }

// ---- The cache

static struct candidate *candidate_for(fs_span pages) {
    struct candidate *slot = &cache.candidates[(pages.low + 2 * pages.high) % CANDIDATES];
    if (slot->pages.low != pages.low || slot->pages.high != pages.high)
        *slot = (struct candidate){pages, fs_span_bytes(pages) < SMALLEST_USED_ONCE};
    return slot;
}

static void evict(fs_registration *entry) {
    TAILQ_REMOVE(&cache.entries, entry, in_cache);
    cache.count--;
    cache.bytes -= fs_span_bytes(entry->span);
    if (!entry->was_hit) candidate_for(entry->span)->misses_to_wait = PENALTY;
    fs_page_watch_end(entry->watch);
    fs_registration_release(entry);
}

void fs_registration_cache_tidy(void) {
    for (fs_registration *entry = TAILQ_FIRST(&cache.entries), *next; entry; entry = next) {
        next = TAILQ_NEXT(entry, in_cache);
        if (fs_page_watch_has_fired(entry->watch)) evict(entry);
    }
}

// Returns whether it evicted any.
static bool shrink_to(size_t count, size_t bytes) {
    size_t before = cache.count;
    for (fs_registration *entry = TAILQ_LAST(&cache.entries, cache_list), *next;
         entry && (cache.count > count || cache.bytes > bytes); entry = next) {
        next = TAILQ_PREV(entry, cache_list, in_cache);
        evict(entry);
    }
    return cache.count < before;
}

bool fs_registration_cache_give_way(void) { return shrink_to(0, 0); }

static size_t cache_capacity(void) {
    size_t allowed = (size_t)fs_setting_number(FS_SETTING_REGISTRATION_CACHE_MIB) * FS_MIB,
           most = most_borrowed_bytes();
    return FS_MIN(allowed, most);
}

static fs_registration *find_cached(const fs_registry *registry, fs_span span) {
    fs_registration *entry;
    TAILQ_FOREACH (entry, &cache.entries, in_cache)
        if (fs_span_holds(entry->span, span) && entry->registry == registry &&
            !fs_page_watch_has_fired(entry->watch))
            break;
    if (!entry || !fs_page_watch_holds(entry->watch)) return NULL;
    entry->was_hit = true;
    TAILQ_REMOVE(&cache.entries, entry, in_cache);
    TAILQ_INSERT_HEAD(&cache.entries, entry, in_cache);
    return fs_registration_retain(entry);
}

// The pages are pinned for writing even if they will only be read. Otherwise one might be the
// shared page of zeros, which the program's next store replaces with no event.
static fs_registration *add_to_cache(fs_registry *registry, fs_span pages, unsigned flags) {
    size_t capacity = cache_capacity(), bytes = fs_span_bytes(pages);
    if (bytes > capacity) return NULL;
    shrink_to(FS_PAGE_WATCHES - 1, capacity - bytes);
    fs_page_watch *watch = fs_page_watch_begin(pages);
    if (!watch) return NULL;
    fs_registration *made = make_to_borrow(registry, pages, FS_ACCESS_BUFFER, flags);
    if (!made) {
        fs_page_watch_end(watch);
        return NULL;
    }
    // If anyone has called ibv_fork_init, the pages are now hidden from children, which splits
    // their mapping. No kernel that has watches needs that, since it gives a child copies of pinned
    // pages.
    madvise((void *)pages.low, bytes, MADV_DOFORK);
    made->watch = watch;
    TAILQ_INSERT_HEAD(&cache.entries, made, in_cache);
    cache.count++;
    cache.bytes += bytes;
    return fs_registration_retain(made);
}

// An entry has no page that its buffer does not touch. The event for discarded pages comes before
// they go, so a page that another thread is discarding could be pinned in between.
static fs_registration *cache_if_due(fs_registry *registry, fs_span span, unsigned flags) {
    size_t page = fs_page_size();
    fs_span pages = {span.low - span.low % page, fs_align_up(span.high, page)};
    fs_registration_cache_tidy();
    struct candidate *candidate = candidate_for(pages);
    if (candidate->misses_to_wait > 0) {
        candidate->misses_to_wait--;
        return NULL;
    }
    fs_registration *made = add_to_cache(registry, pages, flags);
    if (!made) candidate_for(pages)->misses_to_wait = PENALTY;
    return made;
}

fs_registration *fs_registry_borrow(fs_registry *registry, fs_span span, unsigned flags) {
    if (fs_span_bytes(span) < SMALLEST_CACHED) return NULL;
    fs_registration *found = find_cached(registry, span);
    found ? fs_registration_cache.hits++ : fs_registration_cache.misses++;
    if (!found && registry->may_cache) found = cache_if_due(registry, span, flags);
    if (found || fs_span_bytes(span) < SMALLEST_USED_ONCE) return found;
    if (registry->on_demand && !(flags & FS_FOR_PEERS))
        return fs_registration_retain(registry->on_demand);
    fs_access access = flags & FS_FOR_WRITING ? FS_ACCESS_BUFFER : FS_ACCESS_SOURCE;
    return make_to_borrow(registry, span, access, flags);
}

// ---- Those that are held

static int compare(const void *left, const void *right) {
    const fs_span *a = left, *b = right;
    return (a->low >= b->high) - (a->high <= b->low);
}

static fs_registration *held_over(const fs_registry *registry, fs_span span) {
    fs_registration **found = tfind(&span, &registry->held, compare);
    return found ? *found : NULL;
}

int fs_registry_hold(fs_registry *registry, fs_span span, fs_access access, unsigned flags,
                     fs_registration **out) {
    int status = make(registry, span, access, flags, out);
    if (status != MPI_SUCCESS && fs_registration_cache_give_way())
        status = make(registry, span, access, flags, out);
    FS_TRY(status);
    (*out)->is_held = true;
    tsearch(*out, &registry->held, compare);
    return MPI_SUCCESS;
}

void fs_registry_drop(fs_registration *held, unsigned flags) {
    fs_registry *registry = held->registry;
    if (held_over(registry, held->span) == held) tdelete(held, &registry->held, compare);
    release(held, may_unlock(registry, flags));
}

fs_registration *fs_registry_borrow_held(fs_registry *registry, fs_span span) {
    fs_registration *found = held_over(registry, span);
    return found && found->handle && fs_span_holds(found->span, span)
               ? fs_registration_retain(found)
               : NULL;
}

void fs_registry_close(fs_registry *registry) {
    fs_registration_cache_give_way();
    fs_page_watches_stop();
    fs_registration *each;
    LIST_FOREACH (each, &registry->all, in_registry) {
        registry->destroy(each->handle);
        each->handle = NULL;
    }
    LIST_INIT(&registry->all);
}

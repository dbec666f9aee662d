// The fast paths, which need no engine lock from their caller. Each either does the whole operation
// or does nothing, and then the slow path finds the route or the error.
#ifndef FS_OSC_ACCESS_FAST_H
#define FS_OSC_ACCESS_FAST_H

#include "osc/access/mapped.h"
#include "osc/endpoint/endpoint.h"

// `win` may be NULL, and `rank` anything.
FS_ALWAYS_INLINE bool fs_osc_find_target(fs_win *win, int rank, fs_osc_target **out) {
    if (FS_UNLIKELY(!win) || FS_UNLIKELY((unsigned)rank >= (unsigned)win->size)) return false;
    // Without the barriers, the compiler finds a longer way to the address, and takes it again for
    // each member.
    size_t offset = (unsigned)rank * sizeof **out;
    __asm__("" : "+r"(offset));
    *out = (fs_osc_target *)((char *)win->targets + offset);
    __asm__("" : "+r"(*out));
    return true;
}

// The range check. Offsets count from the window's start, and `bytes` is at most PTRDIFF_MAX.
FS_ALWAYS_INLINE bool fs_osc_fits(fs_span room, ptrdiff_t offset, size_t bytes) {
    return FS_LIKELY(offset >= (ptrdiff_t)room.low) &&
           FS_LIKELY((size_t)offset + bytes <= room.high);
}

// With a larger unit the mapped fast paths stay shut. No memory has 2^48 bytes, so their offsets
// cannot overflow.
enum { FS_OSC_FAST_UNIT_MAX = 1 << 15 };

// One of the target's two limits.
FS_ALWAYS_INLINE size_t fs_osc_mapped_end(const _Atomic size_t *limit) {
    return atomic_load_explicit(limit, memory_order_acquire);
}

// Whether `bytes` that start `lead` bytes after a displacement lie in the mapped part of a target,
// which ends at such a limit. *offset is then where they start.
FS_ALWAYS_INLINE bool fs_osc_fits_mapped(const fs_osc_target *target, size_t end,
                                         ptrdiff_t displacement, ptrdiff_t lead, size_t bytes,
                                         size_t *offset) {
    if (FS_UNLIKELY((size_t)displacement >= end)) return false;
    *offset = (size_t)displacement * target->unit + (size_t)lead;
    return fs_osc_fits((fs_span){target->lead, end}, (ptrdiff_t)*offset, bytes);
}

// Where contiguous bytes of an open target are mapped here.
FS_ALWAYS_INLINE bool fs_osc_find_mapped(const fs_osc_target *target, ptrdiff_t displacement,
                                         size_t bytes, char **memory) {
    size_t offset;
    if (!fs_osc_fits_mapped(target, fs_osc_mapped_end(&target->open_bytes), displacement, 0, bytes,
                            &offset))
        return false;
    *memory = (char *)(target->base + offset);
    return true;
}

FS_ALWAYS_INLINE bool fs_osc_is_open(const fs_osc_target *target) {
    return FS_LIKELY(atomic_load_explicit(&target->takes_shortcuts, memory_order_acquire));
}

// Whether the operation is small, and its target open.
FS_ALWAYS_INLINE bool fs_osc_may_take_shortcut(const fs_osc_target *target, size_t bytes) {
    return FS_LIKELY(bytes <= FS_OSC_SMALL_BYTES) && fs_osc_is_open(target);
}

// Whether a shortcut holds for these bytes, and then their address at the target.
FS_ALWAYS_INLINE bool fs_osc_shortcut_fits(const fs_osc_shortcut *way, ptrdiff_t displacement,
                                           size_t bytes, uintptr_t *address) {
    ptrdiff_t offset;
    if (FS_UNLIKELY(__builtin_mul_overflow(displacement, way->unit, &offset)) ||
        !fs_osc_fits(way->offsets, offset, bytes))
        return false;
    *address = way->base + (size_t)offset;
    return true;
}

// The endpoint where an earlier such operation of this kind left a shortcut.
FS_ALWAYS_INLINE bool fs_osc_find_shortcut(const fs_osc_target *target, fs_osc_verb verb,
                                           fs_endpoint **out) {
    fs_peer_endpoints *endpoints = &target->peer->endpoints;
    *out = atomic_load_explicit(fs_osc_verb_is_atomic(verb)
                                    ? &endpoints->for_accumulates
                                    : &endpoints->recent[fs_context_thread.index],
                                memory_order_acquire);
    return FS_LIKELY(*out);
}

// Issues a small contiguous operation as the resolver said for an earlier one nearby. The caller
// has filled in all of the fragment but its address.
FS_ALWAYS_INLINE bool fs_osc_try_shortcut(fs_endpoint *endpoint, ptrdiff_t displacement,
                                          fs_fragment fragment, const void *outbound,
                                          void *inbound) {
    const fs_osc_shortcut *way = &endpoint->shortcut;
    bool is_put = fragment.verb == FS_OSC_PUT;
    fs_context_enter(endpoint->context);
    bool fits = fs_osc_shortcut_fits(way, displacement, fragment.bytes, &fragment.address) &&
                (is_put || way->issue_small);
    if (FS_UNLIKELY(fs_osc_verb_is_atomic(fragment.verb) && way->lessor))
        fits =
            fits && !fs_is_leased(way->lessor, (fs_span){fragment.address, fragment.address + 1});
    if (FS_LIKELY(fits)) {
        is_put
            ? way->issue_small_put(outbound, fragment.bytes, fragment.address, way->link, way->key)
            : way->issue_small(way->link, fragment, outbound, inbound);
        fs_endpoint_mark_dirty(endpoint);
    }
    fs_context_leave();
    return fits;
}

// The same for a put by the main endpoint, for a caller that holds the engine lock.
FS_ALWAYS_INLINE bool fs_osc_try_main_put(fs_endpoint *main, ptrdiff_t displacement,
                                          const void *data, size_t bytes) {
    const fs_osc_shortcut *way = &main->shortcut;
    uintptr_t address;
    if (!fs_osc_shortcut_fits(way, displacement, bytes, &address)) return false;
    way->issue_small_put(data, bytes, address, way->link, way->key);
    fs_endpoint_mark_dirty(main);
    return true;
}

// For derived types on mapped memory. The operation is valid, and smaller than FS_OSC_LARGE_BYTES.
// An accumulate may wait for its lock.
static inline bool fs_osc_try_mapped(const fs_osc_target *target, ptrdiff_t displacement,
                                     fs_osc_operation *operation) {
    const _Atomic size_t *limit =
        fs_osc_verb_is_atomic(operation->verb) ? &target->accumulate_bytes : &target->open_bytes;
    ptrdiff_t low, high;
    size_t offset;
    if (!fs_datatype_span(operation->target.type, operation->target.count, &low, &high) ||
        !fs_osc_fits_mapped(target, fs_osc_mapped_end(limit), displacement, low,
                            (size_t)(high - low), &offset))
        return false;
    const fs_region *whole = &target->peer->memory.whole;
    uintptr_t start = whole->extent.address + offset;
    // The slow path may prefer to join a lease, where this would have it recalled.
    if (fs_osc_verb_is_atomic(operation->verb) &&
        fs_is_leased(target->locks, (fs_span){start, start + 1}))
        return false;
    operation->target.base = start - (size_t)low;
    fs_osc_apply_unlocked(target->peer, whole->shift, operation);
    return true;
}

#endif

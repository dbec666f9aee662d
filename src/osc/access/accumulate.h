// The fast paths of the atomic verbs, for predefined types.
#ifndef FS_OSC_ACCESS_ACCUMULATE_H
#define FS_OSC_ACCESS_ACCUMULATE_H

#include "osc/access/nic.h"
#include "osc/access/word.h"

// An operation on contiguous elements of a dense predefined type, with an op that the type allows.
typedef struct {
    const fs_osc_target *target;
    ptrdiff_t displacement;
    size_t type; // its index
    fs_op op;
    const void *origin;
    const void *comparand; // NULL except in a compare-and-swap
    void *result;          // NULL if it fetches nothing
    size_t mapped_end;     // the target's limit for accumulates
} fs_osc_atomic_call;

FS_ALWAYS_INLINE fs_osc_atomic_call fs_osc_call_on(const fs_osc_target *target,
                                                   ptrdiff_t displacement, size_t type, fs_op op,
                                                   const void *origin, void *result) {
    return (fs_osc_atomic_call){
        target, displacement, type,   op,
        origin, NULL,         result, fs_osc_mapped_end(&target->accumulate_bytes)};
}

typedef enum { FS_BY_KERNEL, FS_AS_INTEGER, FS_AS_DOUBLE } fs_osc_arithmetic;

// The last two kinds take only a sum, a swap or a read.
FS_ALWAYS_INLINE void fs_osc_combine(fs_osc_atomic_call call, fs_osc_arithmetic arithmetic,
                                     size_t bytes, char *element) {
    if (arithmetic == FS_BY_KERNEL) {
        call.op == FS_OP_REPLACE
            ? (void)memmove(element, call.origin, bytes)
            : fs_kernel_for(call.op, (uint8_t)call.type)(element, call.origin, 1);
        return;
    }
    if (arithmetic == FS_AS_DOUBLE && FS_LIKELY(call.op == FS_OP_SUM)) {
        typedef double unaligned __attribute__((aligned(1), may_alias));
        *(unaligned *)element += *(const unaligned *)call.origin;
        return;
    }
    uint64_t old = 0, value = 0;
    memcpy(&old, element, bytes);
    memcpy(&value, call.origin, bytes);
    if (call.op == FS_OP_SUM) value += old;
    memcpy(element, &value, bytes);
}

// By the owner's addresses.
FS_ALWAYS_INLINE fs_span fs_osc_span_at(const fs_osc_target *target, size_t offset, size_t bytes) {
    uintptr_t low = target->peer->memory.whole.extent.address + offset;
    return (fs_span){low, low + bytes};
}

// One mapped element. Its old value is delivered last, since an operand may share its buffer with
// the result.
FS_ALWAYS_INLINE bool fs_osc_try_element(fs_osc_atomic_call call, fs_osc_arithmetic arithmetic,
                                         size_t bytes) {
    const fs_osc_target *target = call.target;
    size_t offset;
    if (!fs_osc_fits_mapped(target, call.mapped_end, call.displacement, 0, bytes, &offset))
        return false;
    char *element = (char *)(target->base + offset), old[FS_LARGEST_ELEMENT] = {0};
    fs_stripe *stripe = fs_stripe_at(target->locks, target->address + (uint32_t)offset);
    if (FS_UNLIKELY(!fs_stripe_try(stripe))) return false;
    // The numbers' path makes no call, and leaves a closer look to the kernel's.
    if (FS_UNLIKELY(stripe->may_be_leased) &&
        (arithmetic != FS_BY_KERNEL ||
         fs_stripe_has_lease_over(stripe, target->locks, fs_osc_span_at(target, offset, bytes)))) {
        fs_stripe_unlock(stripe);
        return false;
    }
    if (call.result) memcpy(old, element, bytes);
    if (call.op != FS_OP_NO_OP &&
        (!call.comparand || memcmp(element, call.comparand, bytes) == 0)) {
        fs_osc_combine(call, arithmetic, bytes, element);
        fs_osc_thread.has_stored = true;
    }
    fs_stripe_unlock(stripe);
    if (call.result) memcpy(call.result, old, bytes);
    return true;
}

// Counters, totals, flags and queues add to, swap or read an integer or a double, which takes no
// call to a kernel. The op is one of those three, and the type any predefined one.
FS_ALWAYS_INLINE bool fs_osc_try_number(fs_osc_atomic_call call) {
    if (FS_LIKELY(call.type == (uintptr_t)MPI_DOUBLE - FS_FIRST_PREDEFINED_TYPE))
        return fs_osc_try_element(call, FS_AS_DOUBLE, 8);
    if (FS_LIKELY(fs_integer_sizes[call.type] == 8))
        return fs_osc_try_element(call, FS_AS_INTEGER, 8);
    return fs_integer_sizes[call.type] == 4 && fs_osc_try_element(call, FS_AS_INTEGER, 4);
}

// No more than a fragment, so that the stripes are held no longer than on the slow path.
FS_ALWAYS_INLINE bool fs_osc_try_array(fs_osc_atomic_call call, size_t count, size_t bytes) {
    const fs_osc_target *target = call.target;
    size_t offset;
    if (bytes > FS_FRAGMENT_BYTES || (call.result && call.result == call.origin) ||
        !fs_osc_fits_mapped(target, call.mapped_end, call.displacement, 0, bytes, &offset))
        return false;
    fs_span touched = fs_osc_span_at(target, offset, bytes);
    fs_stripes stripes = fs_stripes_of(target->locks, touched.low, touched.high);
    if (!fs_stripes_try(stripes)) return false;
    void *memory = (void *)(target->base + offset);
    if (call.result) fs_copy(call.result, memory, bytes);
    fs_osc_thread.has_stored |= call.op != FS_OP_NO_OP;
    fs_kernel_for(call.op, (uint8_t)call.type)(memory, call.origin, count);
    fs_stripes_unlock(stripes);
    return true;
}

// On mapped memory. `count` is at most FS_FRAGMENT_BYTES.
FS_ALWAYS_INLINE bool fs_osc_try_accumulate(fs_osc_atomic_call call, size_t count) {
    size_t size = fs_dense_sizes[call.type];
    if (count > 1) return fs_osc_try_array(call, count, count * size);
    bool is_done = FS_LIKELY(size == 8) ? fs_osc_try_element(call, FS_BY_KERNEL, 8)
                   : size == 4          ? fs_osc_try_element(call, FS_BY_KERNEL, 4)
                                        : fs_osc_try_element(call, FS_BY_KERNEL, size);
    return FS_LIKELY(is_done) || fs_osc_try_word(call.target, call.displacement, (uint8_t)call.type,
                                                 call.op, call.origin, call.comparand, call.result);
}

// Whether the NIC has one atomic for a single element, and then all of that but its address.
FS_ALWAYS_INLINE bool fs_osc_find_atomic(fs_osc_atomic_call call, fs_osc_atomic *out) {
    if (fs_integer_sizes[call.type] != 8 ||
        !(FS_LIKELY(call.op == FS_OP_SUM) || call.comparand || call.op == FS_OP_NO_OP))
        return false;
    *out = (fs_osc_atomic){call.comparand         ? FS_OSC_WORD_COMPARE_SWAP
                           : call.op == FS_OP_SUM ? FS_OSC_WORD_ADD
                                                  : FS_OSC_WORD_READ,
                           .result = call.result};
    if (call.op != FS_OP_NO_OP) memcpy(&out->operand, call.origin, sizeof out->operand);
    if (call.comparand) memcpy(&out->comparand, call.comparand, sizeof out->comparand);
    return true;
}

// One element, where an earlier one has left a shortcut to the NIC.
FS_ALWAYS_INLINE bool fs_osc_try_nic(fs_osc_atomic_call call) {
    fs_osc_atomic atomic;
    if (!fs_nic_may_have_shortcut(call.target) || !fs_osc_find_atomic(call, &atomic)) return false;
    fs_engine_enter();
    bool is_issued = fs_nic_try_shortcut(call.target->peer, call.displacement, &atomic);
    fs_engine_leave();
    return is_issued;
}

// On any other memory, and not for a compare-and-swap.
FS_ALWAYS_INLINE bool fs_osc_try_small_accumulate(fs_osc_atomic_call call, size_t count) {
    size_t bytes = count * fs_dense_sizes[call.type];
    fs_fragment fragment = {call.result ? FS_OSC_FETCH : FS_OSC_ACCUMULATE, (uint8_t)call.op,
                            (uint8_t)call.type, .bytes = (uint32_t)bytes};
    fs_endpoint *endpoint;
    return fs_osc_may_take_shortcut(call.target, bytes) &&
           fs_osc_find_shortcut(call.target, fragment.verb, &endpoint) &&
           fs_osc_try_shortcut(endpoint, call.displacement, fragment, call.origin, call.result);
}

#endif

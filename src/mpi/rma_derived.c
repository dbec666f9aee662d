// The fast path for derived types on mapped memory: a put, a get or an accumulate of moderate size.
#include "mpi/rma.h"

#include "mpi/type/datatype.h"

// Whether the elements are valid, too few for a target's help, and not below their base. *end is
// then where they end.
FS_ALWAYS_INLINE bool find_elements(const fs_rma_buffer *given, fs_buffer *out, ptrdiff_t *end) {
    fs_datatype *type = fs_datatype_find(given->type);
    ptrdiff_t start;
    *out = (fs_buffer){(uintptr_t)given->base, (size_t)given->count, type};
    return type && type->committed && out->count - 1 < FS_OSC_LARGE_BYTES &&
           type->size - 1 < FS_OSC_LARGE_BYTES && fs_buffer_bytes(out) < FS_OSC_LARGE_BYTES &&
           fs_datatype_span(type, out->count, &start, end) && start >= 0 && *end <= UINT32_MAX;
}

// No more than a step, so that the stripes are held no longer than on the slow path.
static bool try_reduce(const fs_osc_target *target, const fs_buffer *remote, size_t end,
                       const fs_buffer *local, MPI_Op op) {
    const fs_datatype *element = remote->type->basic;
    size_t bytes = fs_buffer_bytes(local), code = (uintptr_t)op - FS_FIRST_PREDEFINED_OP;
    if (!element || element != local->type->basic || bytes > FS_OSC_STEP_BYTES || code >= FS_OPS ||
        op == MPI_NO_OP || !fs_kernel_for((unsigned)code, element->index) ||
        (op != MPI_REPLACE && (!remote->type->layout || !fs_buffer_is_contiguous(local))))
        return false;
    uintptr_t low = target->address + (remote->base - target->base);
    fs_stripes stripes = fs_stripes_of(target->locks, low, low + end);
    if (!fs_stripes_try(stripes)) return false;
    if (op == MPI_REPLACE) {
        fs_buffer_copy(remote, local, 0, bytes);
    } else {
        fs_stretch blocks;
        fs_buffer_stretch(remote, 0, bytes, &blocks);
        fs_stretch_reduce(&blocks, fs_buffer_start(local), (unsigned)code, element->index);
    }
    fs_stripes_unlock(stripes);
    return true;
}

static bool try_operation(const fs_rma_call *call, const fs_osc_target *target) {
    const _Atomic size_t *limit =
        call->verb == FS_OSC_ACCUMULATE ? &target->accumulate_bytes : &target->open_bytes;
    fs_buffer local, remote;
    ptrdiff_t end;
    size_t offset;
    if (!atomic_load_explicit(limit, memory_order_relaxed) ||
        !find_elements(&call->origin, &local, &end) ||
        !find_elements(&call->target, &remote, &end) ||
        fs_buffer_bytes(&local) != fs_buffer_bytes(&remote) ||
        !fs_osc_fits(target, limit, call->displacement, (size_t)end, &offset))
        return false;
    remote.base = target->base + offset;
    fs_osc_thread.has_stored |= call->verb != FS_OSC_GET;
    switch (call->verb) {
    case FS_OSC_PUT: fs_buffer_copy(&remote, &local, 0, fs_buffer_bytes(&local)); return true;
    case FS_OSC_GET: fs_buffer_copy(&local, &remote, 0, fs_buffer_bytes(&local)); return true;
    case FS_OSC_ACCUMULATE: return try_reduce(target, &remote, (size_t)end, &local, call->op);
    default: return false;
    }
}

bool fs_rma_try_derived(const fs_rma_call *call) {
    fs_osc_target *target;
    if (call->counter || !fs_address_is_ordinary(call->origin.base) ||
        !fs_osc_find_target(fs_handle_find(FS_KIND_WIN, call->win), call->rank, &target) ||
        (call->tracked && !(call->request && fs_osc_may_finish_at_once(target))) ||
        !try_operation(call, target))
        return false;
    if (call->tracked) *call->request = fs_request_handle(fs_request_finished(), call->win);
    return true;
}

// Registered memory. UCX's own cache of registrations is off, since it needs hooks on malloc. So a
// transfer registers its buffer afresh, unless it is given the handle of one of these.
#include "fabric/ucx/memory.h"

#include "core/error.h"

enum { LEAST_REGISTERED_BYTES = 256 }; // UCX copies anything smaller

static ucp_context_h context;

static int map(fs_span span, FS_UNUSED fs_access access, void **handle) {
    ucp_mem_map_params_t range = {.field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS |
                                                UCP_MEM_MAP_PARAM_FIELD_LENGTH,
                                  .address = (void *)span.low,
                                  .length = fs_span_bytes(span)};
    ucp_mem_h made;
    FS_TRY(fs_ucx_check(fs_ucp.ucp_mem_map(context, &range, &made),
                        "register memory (see ulimit -l)"));
    *handle = made;
    return MPI_SUCCESS;
}

static void unmap(void *handle) { fs_ucp.ucp_mem_unmap(context, handle); }

static fs_registry registry = {map, unmap};

void fs_ucx_memory_open(ucp_context_h opened, bool has_rdma) {
    context = opened;
    ucp_context_attr_t granted = {.field_mask = UCP_ATTR_FIELD_THREAD_MODE};
    registry.is_thread_safe = fs_ucp.ucp_context_query(context, &granted) == UCS_OK &&
                              granted.thread_mode == UCS_THREAD_MODE_MULTI;
    registry.may_cache = has_rdma;
}

void fs_ucx_memory_close(void) { fs_registry_close(&registry); }

int fs_ucx_register(void *base, size_t bytes, fs_registration **out) {
    return fs_registry_hold(&registry, fs_span_of(base, bytes), FS_ACCESS_WINDOW, 0, out);
}

// Without RDMA nothing is pinned, so a new handle would save nothing.
fs_registration *fs_ucx_borrow(const void *base, size_t bytes) {
    if (bytes < LEAST_REGISTERED_BYTES) return NULL;
    fs_span span = fs_span_of(base, bytes);
    fs_registration *held = fs_registry_borrow_held(&registry, span);
    return held || !registry.may_cache ? held : fs_registry_borrow(&registry, span, 0);
}

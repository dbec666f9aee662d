// Registered memory. UCX's own cache of registrations is off, since it needs hooks on malloc. So a
// transfer registers its buffer afresh, unless it is given the handle of one of these.
#include "fabric/ucx/ucx.h"

#include "core/context.h"
#include "core/error.h"

#include <search.h>
#include <stdlib.h>

// By address. Of registrations that overlap, it has only the first.
static void *index_of_registrations;

static int compare(const void *left, const void *right) {
    const fs_span *a = left, *b = right;
    return (a->low >= b->high) - (a->high <= b->low);
}

// Pinning a gigabyte can take a second, in which other threads and the agent must go on.
static fs_suspension suspend_if_thread_safe(void) {
    ucp_context_attr_t granted = {.field_mask = UCP_ATTR_FIELD_THREAD_MODE};
    bool is_thread_safe = fs_ucp.ucp_context_query(fs_ucx.context, &granted) == UCS_OK &&
                          granted.thread_mode == UCS_THREAD_MODE_MULTI;
    return is_thread_safe ? fs_context_suspend() : (fs_suspension){0};
}

int fs_ucx_register(void *base, size_t bytes, fs_ucx_memory **out) {
    ucp_mem_map_params_t range = {.field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS |
                                                UCP_MEM_MAP_PARAM_FIELD_LENGTH,
                                  .address = base,
                                  .length = bytes};
    ucp_mem_h handle;
    fs_suspension lock = suspend_if_thread_safe();
    ucs_status_t status = fs_ucp.ucp_mem_map(fs_ucx.context, &range, &handle);
    fs_context_resume(lock);
    FS_TRY(fs_ucx_check(status, "register memory (see ulimit -l)"));
    fs_ucx_memory *made = *out = FS_NEW(fs_ucx_memory);
    *made = (fs_ucx_memory){{(uintptr_t)base, (uintptr_t)base + bytes}, handle, .references = 1};
    tsearch(made, &index_of_registrations, compare);
    return MPI_SUCCESS;
}

static fs_ucx_memory *find_overlapping(fs_span span) {
    fs_ucx_memory **found = tfind(&span, &index_of_registrations, compare);
    return found ? *found : NULL;
}

fs_ucx_memory *fs_ucx_retain_registration(const void *base, size_t bytes) {
    fs_span span = {(uintptr_t)base, (uintptr_t)base + bytes};
    fs_ucx_memory *found = find_overlapping(span);
    if (!found || !fs_span_holds(found->span, span)) return NULL;
    found->references++;
    return found;
}

static void destroy(fs_ucx_memory *memory) {
    fs_ucp.ucp_mem_unmap(fs_ucx.context, memory->handle);
    free(memory);
}

void fs_ucx_release_registration(fs_ucx_memory *memory) {
    if (--memory->references == 0) destroy(memory);
}

void fs_ucx_deregister(fs_ucx_memory *memory) {
    if (find_overlapping(memory->span) == memory) tdelete(memory, &index_of_registrations, compare);
    if (--memory->references > 0) return;
    fs_suspension lock = suspend_if_thread_safe();
    destroy(memory);
    fs_context_resume(lock);
}

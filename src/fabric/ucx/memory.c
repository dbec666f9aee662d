// Registering memory. Pinning a gigabyte can take a second, in which other threads and the agent
// must go on.
#include "fabric/ucx/ucx.h"

#include "core/context.h"

static fs_suspension suspend_if_thread_safe(void) {
    ucp_context_attr_t granted = {.field_mask = UCP_ATTR_FIELD_THREAD_MODE};
    bool is_thread_safe = fs_ucp.ucp_context_query(fs_ucx.context, &granted) == UCS_OK &&
                          granted.thread_mode == UCS_THREAD_MODE_MULTI;
    return is_thread_safe ? fs_context_suspend() : (fs_suspension){0};
}

int fs_ucx_register(void *base, size_t bytes, ucp_mem_h *out) {
    ucp_mem_map_params_t range = {.field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS |
                                                UCP_MEM_MAP_PARAM_FIELD_LENGTH,
                                  .address = base,
                                  .length = bytes};
    fs_suspension lock = suspend_if_thread_safe();
    ucs_status_t status = fs_ucp.ucp_mem_map(fs_ucx.context, &range, out);
    fs_context_resume(lock);
    return fs_ucx_check(status, "register memory (see ulimit -l)");
}

void fs_ucx_deregister(ucp_mem_h memory) {
    fs_suspension lock = suspend_if_thread_safe();
    fs_ucp.ucp_mem_unmap(fs_ucx.context, memory);
    fs_context_resume(lock);
}

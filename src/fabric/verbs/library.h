// The loaded verbs library. Private to this folder.
#ifndef FS_FABRIC_VERBS_LIBRARY_H
#define FS_FABRIC_VERBS_LIBRARY_H

#include "core/error.h"
#include "core/library.h"

#include <infiniband/verbs.h>

// The header hides these two functions behind macros that call symbols we do not link.
#undef ibv_query_port
#undef ibv_reg_mr

// clang-format off
#define FS_VERBS_FUNCTIONS(X) \
    X(ibv_get_device_list) X(ibv_free_device_list) X(ibv_open_device) X(ibv_close_device) \
    X(ibv_query_device) X(ibv_query_port) X(ibv_query_gid) X(ibv_query_pkey) \
    X(ibv_fork_init) X(ibv_alloc_pd) X(ibv_dealloc_pd) X(ibv_reg_mr) X(ibv_dereg_mr) \
    X(ibv_create_comp_channel) X(ibv_destroy_comp_channel) X(ibv_create_cq) X(ibv_destroy_cq) \
    X(ibv_get_cq_event) X(ibv_ack_cq_events) X(ibv_create_srq) X(ibv_destroy_srq) \
    X(ibv_create_qp) X(ibv_modify_qp) X(ibv_destroy_qp) X(ibv_create_ah) X(ibv_destroy_ah) \
    X(ibv_get_async_event) X(ibv_ack_async_event) X(ibv_event_type_str) X(ibv_wc_status_str)
// clang-format on

extern FS_INTERNAL struct fs_verbs_library { FS_VERBS_FUNCTIONS(FS_LIBRARY_POINTER) } fs_ibv;

// Loads the library first. The list is not empty, and the caller frees it.
int fs_verbs_list_devices(struct ibv_device ***out);

// Returns false if the port has no address at that index.
bool fs_verbs_query_gid(struct ibv_context *context, uint8_t port, int index, union ibv_gid *gid,
                        bool *is_roce_v2);

// Leaves out IBV_ACCESS_RELAXED_ORDERING where the library is too old for it.
struct ibv_mr *fs_verbs_reg_mr(struct ibv_pd *domain, void *base, size_t bytes, unsigned access);

// Whether one registration can cover the address space, for this end of RDMA writes and reads.
bool fs_verbs_pages_on_demand(struct ibv_context *context);

// Before the first registration. Without it, older kernels give a forked child the registered
// pages, and the parent copies of them.
void fs_verbs_prepare_for_fork(void);

#endif

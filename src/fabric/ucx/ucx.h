// One UCX worker, and one endpoint to each peer, shared by messages and all windows.
#ifndef FS_FABRIC_UCX_UCX_H
#define FS_FABRIC_UCX_UCX_H

#include "core/library.h"

#include <ucp/api/ucp.h>
#include <ucs/async/async_fwd.h>

// clang-format off
#define FS_UCX_FUNCTIONS(X) \
    X(ucp_config_read) X(ucp_config_modify) X(ucp_config_release) X(ucp_init_version) \
    X(ucp_cleanup) X(ucp_worker_create) X(ucp_worker_destroy) X(ucp_worker_query) \
    X(ucp_worker_release_address) X(ucp_worker_get_efd) X(ucp_worker_arm) X(ucp_worker_progress) \
    X(ucp_worker_set_am_recv_handler) X(ucp_ep_create) X(ucp_ep_flush_nbx) X(ucp_am_send_nbx) \
    X(ucp_mem_map) X(ucp_mem_unmap) X(ucp_rkey_pack) X(ucp_rkey_buffer_release) \
    X(ucp_ep_rkey_unpack) X(ucp_rkey_destroy) X(ucp_put_nbx) X(ucp_get_nbx) X(ucp_atomic_op_nbx) \
    X(ucp_worker_flush_nbx) X(ucp_request_check_status) X(ucp_request_free) X(ucp_get_version) \
    X(ucs_status_string) X(ucs_async_set_event_handler) X(ucs_async_remove_handler) \
    X(ucp_context_query) X(ucp_context_print_info)
// clang-format on

extern FS_INTERNAL struct fs_ucx_library { FS_UCX_FUNCTIONS(FS_LIBRARY_POINTER) } fs_ucp;

// Fills in fs_ucp.
int fs_ucx_load(void);

// Valid while open.
typedef struct {
    ucp_context_h context;
    ucp_worker_h worker;
    ucp_address_t *address;
    size_t address_bytes;
} fs_ucx_state;

extern FS_INTERNAL fs_ucx_state fs_ucx;

enum { FS_UCX_ADDRESS_MAX = 3072 };

// The bid of both UCX components, relative to those of verbs and to 20 for TCP. It loads the
// library only to answer farside-info, which passes false. So a bid for RDMA is at first only a
// hope.
int fs_ucx_priority(bool for_job);

// Counted. Unless the user has asked for UCX, it fails if that hope proves false.
int fs_ucx_open(bool was_asked_for);
void fs_ucx_close(void);

// Waits until no endpoint is still being set up, which takes the peers' help. UCX aborts a process
// whose worker closes while it owes such an answer.
int fs_ucx_settle(void);

// MPI_SUCCESS for UCS_OK; otherwise an error that says what failed.
int fs_ucx_check(ucs_status_t status, const char *what);

// NULL until fs_ucx_connect has made it.
ucp_ep_h fs_ucx_endpoint(int peer);
int fs_ucx_connect(int peer, const void *address, ucp_ep_h *out);

#endif

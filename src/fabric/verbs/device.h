// The loaded library and the open device. Private to this folder.
#ifndef FS_FABRIC_VERBS_DEVICE_H
#define FS_FABRIC_VERBS_DEVICE_H

#include "fabric/verbs/verbs.h"

#include "core/error.h"
#include "core/library.h"
#include "core/progress.h"

// The header hides these two functions behind macros that call symbols we do not link.
#undef ibv_query_port
#undef ibv_reg_mr

// clang-format off
#define FS_VERBS_FUNCTIONS(X) \
    X(ibv_get_device_list) X(ibv_free_device_list) X(ibv_open_device) X(ibv_close_device) \
    X(ibv_query_device) X(ibv_query_port) X(_ibv_query_gid_ex) X(ibv_is_fork_initialized) \
    X(ibv_fork_init) X(ibv_alloc_pd) X(ibv_dealloc_pd) X(ibv_reg_mr) X(ibv_dereg_mr) \
    X(ibv_create_comp_channel) X(ibv_destroy_comp_channel) X(ibv_create_cq) X(ibv_destroy_cq) \
    X(ibv_get_cq_event) X(ibv_ack_cq_events) X(ibv_create_srq) X(ibv_destroy_srq) \
    X(ibv_create_qp) X(ibv_modify_qp) X(ibv_destroy_qp) X(ibv_create_ah) X(ibv_destroy_ah) \
    X(ibv_wc_status_str)
// clang-format on

extern FS_INTERNAL struct fs_verbs_library { FS_VERBS_FUNCTIONS(FS_LIBRARY_POINTER) } fs_ibv;

typedef struct {
    struct ibv_context *context;
    struct ibv_device_attr limits;
    struct ibv_port_attr port;
    uint8_t port_number, gid_index;
    fs_verbs_address address;
    struct ibv_pd *domain;
    struct ibv_comp_channel *events;
    struct ibv_cq *completions;
    struct ibv_srq *receives;
} fs_verbs_device;

extern FS_INTERNAL fs_verbs_device fs_nic;

// Every request that can be outstanding has a place in the completion queue, so it cannot overrun.
enum {
    FS_VERBS_RECEIVES = 64,
    FS_VERBS_DATAGRAMS = 64, // in each direction
    FS_VERBS_COMPLETIONS = FS_VERBS_OUTSTANDING + FS_VERBS_RECEIVES + 2 * FS_VERBS_DATAGRAMS,
};

// port.c: opens the best port's device, and fills in the first members of fs_nic.
int fs_verbs_open_port(void);

// memory.c. A buffer is page-aligned memory of the library's own, placed and registered.
int fs_verbs_buffer_create(size_t bytes, struct ibv_mr **out);
void fs_verbs_buffer_destroy(struct ibv_mr *buffer);
int fs_verbs_memory_open(void);
void fs_verbs_memory_close(void);

// connect.c
int fs_verbs_connections_open(void);
void fs_verbs_connections_close(void);
fs_verbs_connection *fs_verbs_connection_of(uint32_t qp_number);
void fs_verbs_complete_datagram(const struct ibv_wc *completion);
// For when the peer has shown that its end is ready.
void fs_verbs_mark_up(fs_verbs_connection *connection);
// Repeats unanswered calls, and returns whether there are any.
bool fs_verbs_keep_calling(void);

// queue.c. Cleans up after the work requests up to this number, or after all of them.
void fs_verbs_retire(fs_verbs_connection *connection, uint64_t number, bool succeeded);
void fs_verbs_abandon(fs_verbs_connection *connection);

// completion.c
void fs_verbs_polling_begin(void);
void fs_verbs_polling_end(void);
void fs_verbs_receive_buffers_destroy(void);

#endif

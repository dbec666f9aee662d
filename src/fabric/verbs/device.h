// An open port, with what every use of it needs. Private to this folder.
#ifndef FS_FABRIC_VERBS_DEVICE_H
#define FS_FABRIC_VERBS_DEVICE_H

#include "fabric/verbs/library.h"
#include "fabric/verbs/verbs.h"

typedef struct {
    const fs_verbs_port *port;
    fs_verbs_address address;
    struct ibv_context *context;
    struct ibv_pd *domain;
    struct ibv_comp_channel *channel;
    struct ibv_cq *completions;
    struct ibv_mr *words; // of a rail; see fs_verbs_words
} fs_verbs_device;

// Those that carry the job's traffic, while fs_verbs_open is in force. The first carries most.
extern FS_INTERNAL fs_verbs_device fs_rails[FS_VERBS_RAILS];
extern FS_INTERNAL size_t fs_rail_count;
#define FS_NIC (&fs_rails[0])

// Closing copes with whatever part of a device exists, and is due after a failure too.
int fs_verbs_device_open(fs_verbs_device *device, const fs_verbs_port *port, int completions);
void fs_verbs_device_close(fs_verbs_device *device);

// A buffer is page-aligned memory of the library's own, placed and registered. The device may write
// to it, and `more_access` adds to that.
int fs_verbs_buffer_create(const fs_verbs_device *device, size_t bytes, unsigned more_access,
                           struct ibv_mr **out);
void fs_verbs_buffer_destroy(struct ibv_mr *buffer);
int fs_verbs_register_on(const fs_verbs_device *device, void *base, size_t bytes, unsigned access,
                         struct ibv_mr **out);

struct ibv_ah_attr fs_verbs_path_to(const fs_verbs_device *device, const fs_verbs_address *address);
// `mask` need not name the state.
int fs_verbs_modify(struct ibv_qp *qp, struct ibv_qp_attr attributes, int mask);

#endif

// The life of the device's shared resources.
#include "fabric/verbs/device.h"

#include <fcntl.h>
#include <stdlib.h>

static unsigned users;

// A machine without a port is asked only once.
int fs_verbs_probe(void) {
    static char *refusal;
    if (!fs_nic.context && !refusal && fs_verbs_open_port() != MPI_SUCCESS)
        refusal = fs_duplicate(fs_error_cause());
    return refusal ? fs_error(MPI_ERR_OTHER, "%s", refusal) : MPI_SUCCESS;
}

static int create_resources(void) {
    // Without this, older kernels give a forked child the registered pages, and the parent copies.
    if (fs_ibv.ibv_is_fork_initialized() == IBV_FORK_DISABLED) fs_ibv.ibv_fork_init();
    struct ibv_srq_init_attr receives = {.attr = {.max_wr = FS_VERBS_RECEIVES, .max_sge = 1}};
    if (!(fs_nic.domain = fs_ibv.ibv_alloc_pd(fs_nic.context)) ||
        !(fs_nic.events = fs_ibv.ibv_create_comp_channel(fs_nic.context)) ||
        fcntl(fs_nic.events->fd, F_SETFL, O_NONBLOCK) != 0 ||
        !(fs_nic.completions =
              fs_ibv.ibv_create_cq(fs_nic.context, FS_VERBS_COMPLETIONS, NULL, fs_nic.events, 0)) ||
        !(fs_nic.receives = fs_ibv.ibv_create_srq(fs_nic.domain, &receives)))
        return fs_error(MPI_ERR_OTHER, "cannot create queues on %s: %m (see ulimit -l)",
                        fs_nic.context->device->name);
    FS_TRY(fs_verbs_memory_open());
    return fs_verbs_connections_open();
}

// Copes with whatever part of them exists.
static void destroy_resources(void) {
    fs_verbs_connections_close();
    if (fs_nic.receives) fs_ibv.ibv_destroy_srq(fs_nic.receives);
    fs_verbs_receive_buffers_destroy();
    fs_verbs_memory_close();
    if (fs_nic.completions) fs_ibv.ibv_destroy_cq(fs_nic.completions);
    if (fs_nic.events) fs_ibv.ibv_destroy_comp_channel(fs_nic.events);
    if (fs_nic.domain) fs_ibv.ibv_dealloc_pd(fs_nic.domain);
    fs_ibv.ibv_close_device(fs_nic.context);
    fs_nic = (fs_verbs_device){0};
}

int fs_verbs_open(void) {
    if (users == 0) {
        FS_TRY(fs_verbs_probe());
        int status = create_resources();
        if (status != MPI_SUCCESS) {
            destroy_resources();
            return status;
        }
        fs_verbs_polling_begin();
    }
    users++;
    return MPI_SUCCESS;
}

void fs_verbs_close(void) {
    if (--users > 0) return;
    fs_verbs_polling_end();
    destroy_resources();
}

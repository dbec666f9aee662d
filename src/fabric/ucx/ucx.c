#include "fabric/ucx/ucx.h"

#include "boot/boot.h"
#include "core/agent.h"
#include "core/map.h"
#include "core/wait.h"
#include "fabric/ucx/memory.h"
#include "fabric/ucx/thread.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    // Over TCP, our own batching is faster. Over RDMA, our own queue pairs are too, as long as the
    // device has one for each peer.
    OVER_TCP = 10,
    OVER_RDMA = 40,
    SPARE_DESCRIPTORS = 64,
    WATCHFUL_NS = 2000000000,
};

fs_ucx_state fs_ucx;

static unsigned users;
static int events = -1;
static bool misses_events, was_active;
static enum { UNKNOWN, NO_RDMA, HOPES_FOR_RDMA, HAS_RDMA } transports;
static fs_map endpoints; // by peer

static bool has_rdma_device(void) {
    glob_t found;
    bool any = glob("/sys/class/infiniband/*", 0, NULL, &found) == 0;
    globfree(&found);
    return any;
}

int fs_ucx_priority(bool for_job) {
    if (!for_job && fs_ucx_load() != MPI_SUCCESS) return FS_CANNOT_RUN;
    if (transports == UNKNOWN) transports = has_rdma_device() ? HOPES_FOR_RDMA : NO_RDMA;
    return transports == NO_RDMA ? OVER_TCP : OVER_RDMA;
}

// We have our own shared memory, and a job on one host has no business on its other networks.
// What the user has set stands.
static void restrict_transports(ucp_config_t *config) {
    bool rdma_only = fs_job.hosts == 1 && has_rdma_device();
    if (!getenv("UCX_TLS")) fs_ucp.ucp_config_modify(config, "TLS", rdma_only ? "ib" : "^sm,self");
    const char *interface = fs_job.hosts == 1 ? "lo" : fs_setting_text(FS_SETTING_TCP_INTERFACE);
    if (!getenv("UCX_NET_DEVICES") && *interface && !has_rdma_device())
        fs_ucp.ucp_config_modify(config, "NET_DEVICES", interface);
}

// This listing is the one way to ask that every UCX has. A resource's line ends as in
// "rc_verbs/mlx5_0:1".
static bool context_has_rdma(void) {
    static const char *const prefixes[] = {" rc_", " dc_", " ud_", " srd/"};
    char *listing = NULL;
    size_t bytes;
    FILE *stream = open_memstream(&listing, &bytes);
    if (!stream) fs_fatal("out of memory for a list of UCX's transports");
    fs_ucp.ucp_context_print_info(fs_ucx.context, stream);
    fclose(stream);
    bool has_rdma = false;
    for (size_t i = 0; i < FS_LENGTH(prefixes); i++)
        has_rdma |= strstr(listing, prefixes[i]) != NULL;
    free(listing);
    return has_rdma;
}

static int check_hope(bool was_asked_for) {
    if (transports != HOPES_FOR_RDMA) return MPI_SUCCESS;
    transports = context_has_rdma() ? HAS_RDMA : NO_RDMA;
    if (transports == HAS_RDMA || was_asked_for) return MPI_SUCCESS;
    return fs_error(MPI_ERR_OTHER,
                    "UCX can use none of the RDMA devices, and would itself use TCP");
}

static int create_context(void) {
    ucp_config_t *config;
    FS_TRY(fs_ucx_check(fs_ucp.ucp_config_read(NULL, NULL, &config), "read its settings"));
    restrict_transports(config);
    unsigned major, minor, release;
    fs_ucp.ucp_get_version(&major, &minor, &release);
    misses_events = major == 1 && minor < 15 && has_rdma_device();
    ucp_params_t parameters = {
        .field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_ESTIMATED_NUM_EPS |
                      UCP_PARAM_FIELD_MT_WORKERS_SHARED,
        .features = UCP_FEATURE_RMA | UCP_FEATURE_AMO64 | UCP_FEATURE_AM | UCP_FEATURE_WAKEUP,
        .mt_workers_shared = true, // memory is registered outside the engine lock
        .estimated_num_eps = (size_t)fs_job.size};
    ucs_status_t status =
        fs_ucp.ucp_init_version(UCP_API_MAJOR, UCP_API_MINOR, &parameters, config, &fs_ucx.context);
    fs_ucp.ucp_config_release(config);
    return fs_ucx_check(status, "start");
}

// The engine lock serialises the threads.
static int create_worker(void) {
    ucp_worker_params_t parameters = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                      .thread_mode = UCS_THREAD_MODE_SERIALIZED};
    FS_TRY(fs_ucx_check(fs_ucp.ucp_worker_create(fs_ucx.context, &parameters, &fs_ucx.worker),
                        "create a worker"));
    ucp_worker_attr_t granted = {.field_mask = UCP_WORKER_ATTR_FIELD_THREAD_MODE |
                                               UCP_WORKER_ATTR_FIELD_ADDRESS};
    FS_TRY(fs_ucx_check(fs_ucp.ucp_worker_query(fs_ucx.worker, &granted), "give its address"));
    fs_ucx.address = granted.address;
    fs_ucx.address_bytes = granted.address_length;
    if (granted.thread_mode == UCS_THREAD_MODE_SINGLE)
        return fs_error(MPI_ERR_OTHER, "this UCX cannot be used from more than one thread");
    if (granted.address_length > FS_UCX_ADDRESS_MAX)
        return fs_error(MPI_ERR_OTHER,
                        "the UCX address has %zu bytes; choose fewer devices with UCX_NET_DEVICES",
                        granted.address_length);
    return fs_ucx_check(fs_ucp.ucp_worker_get_efd(fs_ucx.worker, &events),
                        "wake a sleeping thread");
}

// Destroying the worker closes its endpoints, which have nothing outstanding by now.
static void destroy(void) {
    fs_map_clear(&endpoints, NULL);
    if (fs_ucx.address) fs_ucp.ucp_worker_release_address(fs_ucx.worker, fs_ucx.address);
    if (fs_ucx.worker) fs_ucp.ucp_worker_destroy(fs_ucx.worker);
    if (fs_ucx.context) fs_ucp.ucp_cleanup(fs_ucx.context);
    fs_ucx = (fs_ucx_state){0};
    fs_ucx_thread_release();
}

static bool poll_worker(void) {
    bool worked = fs_ucp.ucp_worker_progress(fs_ucx.worker) > 0;
    was_active |= worked;
    return worked;
}

// Over RDMA, UCX before 1.15 raises no event for the send completion that ends a connection's
// set-up. So for a while after any traffic, we look again unasked.
static fs_rest arm_worker(void) {
    static uint64_t quiet_from_ns;
    if (poll_worker() || fs_ucp.ucp_worker_arm(fs_ucx.worker) != UCS_OK) return FS_REST_NONE;
    if (!misses_events) return FS_REST_SLEEP;
    if (was_active) quiet_from_ns = fs_now_ns() + WATCHFUL_NS;
    was_active = false;
    return fs_now_ns() < quiet_from_ns ? FS_REST_NAP : FS_REST_SLEEP;
}

static fs_source source = {
    .poll = poll_worker, .arm = arm_worker, .inspect = fs_registration_cache_tidy, .costly = true};

// UCX aborts the process if it runs out of descriptors while it starts.
static int check_descriptors(void) {
    int spare[SPARE_DESCRIPTORS], count = 0;
    while (count < SPARE_DESCRIPTORS && (spare[count] = eventfd(0, EFD_CLOEXEC)) >= 0) count++;
    for (int i = 0; i < count; i++) close(spare[i]);
    if (count == SPARE_DESCRIPTORS) return MPI_SUCCESS;
    return fs_error(MPI_ERR_OTHER, "only %d descriptors are left (see ulimit -n)", count);
}

int fs_ucx_open(bool was_asked_for) {
    if (users == 0) {
        FS_TRY(check_descriptors());
        FS_TRY(fs_ucx_load());
        FS_TRY(fs_ucx_thread_hold());
        int status = create_context();
        if (status == MPI_SUCCESS) status = check_hope(was_asked_for);
        if (status == MPI_SUCCESS) status = create_worker();
        if (status != MPI_SUCCESS) {
            destroy();
            return status;
        }
        fs_ucx_memory_open(fs_ucx.context, transports == HAS_RDMA);
        fs_progress_watch(events);
        fs_progress_add(&source);
        fs_agent_attend();
    }
    users++;
    return MPI_SUCCESS;
}

void fs_ucx_close(void) {
    if (--users > 0) return;
    fs_progress_remove(&source);
    fs_progress_unwatch(events);
    fs_ucx_memory_close();
    destroy();
}

int fs_ucx_settle(void) {
    void *flush = fs_ucp.ucp_worker_flush_nbx(fs_ucx.worker, &(ucp_request_param_t){0});
    ucs_status_t status = UCS_PTR_STATUS(flush);
    if (UCS_PTR_IS_PTR(flush)) {
        FS_POLL_UNTIL((status = fs_ucp.ucp_request_check_status(flush)) != UCS_INPROGRESS);
        fs_ucp.ucp_request_free(flush);
    }
    return fs_ucx_check(status, "finish connecting");
}

ucp_ep_h fs_ucx_endpoint(int peer) { return fs_map_find(&endpoints, (uint64_t)peer); }

int fs_ucx_connect(int peer, const void *address, ucp_ep_h *out) {
    if ((*out = fs_ucx_endpoint(peer))) return MPI_SUCCESS;
    ucp_ep_params_t parameters = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS,
                                  .address = address};
    FS_TRY(fs_ucx_check(fs_ucp.ucp_ep_create(fs_ucx.worker, &parameters, out), "reach a peer"));
    was_active = true;
    fs_map_set(&endpoints, (uint64_t)peer, *out);
    return MPI_SUCCESS;
}

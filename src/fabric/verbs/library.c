#include "fabric/verbs/library.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define SONAME "libibverbs.so.1"

struct fs_verbs_library fs_ibv;

// Each is NULL in an rdma-core that is too old for it.
static __typeof__(_ibv_query_gid_ex) *query_gid_entry;
static __typeof__(ibv_is_fork_initialized) *is_fork_initialized;
static __typeof__(ibv_reg_mr_iova2) *register_with_options;

static int load(void) {
    static const char *const names[] = {FS_VERBS_FUNCTIONS(FS_LIBRARY_NAME)};
    FS_TRY(fs_library_load(SONAME, names, FS_LENGTH(names), &fs_ibv));
    fs_library_load(SONAME, (const char *[]){"_ibv_query_gid_ex"}, 1, &query_gid_entry);
    fs_library_load(SONAME, (const char *[]){"ibv_is_fork_initialized"}, 1, &is_fork_initialized);
    fs_library_load(SONAME, (const char *[]){"ibv_reg_mr_iova2"}, 1, &register_with_options);
    return MPI_SUCCESS;
}

int fs_verbs_list_devices(struct ibv_device ***out) {
    FS_TRY(load());
    struct ibv_device **devices = fs_ibv.ibv_get_device_list(NULL);
    if (!devices && errno == ENOSYS)
        return fs_error(MPI_ERR_OTHER, "no RDMA device: the kernel has no RDMA support loaded");
    if (!devices) return fs_error(MPI_ERR_OTHER, "no RDMA device: %m");
    if (!devices[0]) {
        fs_ibv.ibv_free_device_list(devices);
        return fs_error(MPI_ERR_OTHER, "no RDMA device");
    }
    *out = devices;
    return MPI_SUCCESS;
}

static bool sysfs_says_roce_v2(const struct ibv_device *device, uint8_t port, int index) {
    char path[IBV_SYSFS_PATH_MAX + 64], type[16] = "";
    snprintf(path, sizeof path, "%s/ports/%d/gid_attrs/types/%d", device->ibdev_path, port, index);
    FILE *file = fopen(path, "re");
    if (!file) return false;
    bool is_v2 = fgets(type, sizeof type, file) && strcmp(type, "RoCE v2\n") == 0;
    fclose(file);
    return is_v2;
}

bool fs_verbs_query_gid(struct ibv_context *context, uint8_t port, int index, union ibv_gid *gid,
                        bool *is_roce_v2) {
    struct ibv_gid_entry entry = {0};
    if (query_gid_entry ? query_gid_entry(context, port, (uint32_t)index, &entry, 0, sizeof entry)
                        : fs_ibv.ibv_query_gid(context, port, index, &entry.gid))
        return false;
    if (entry.gid.global.interface_id == 0) return false;
    *gid = entry.gid;
    *is_roce_v2 = query_gid_entry ? entry.gid_type == IBV_GID_TYPE_ROCE_V2
                                  : sysfs_says_roce_v2(context->device, port, index);
    return true;
}

struct ibv_mr *fs_verbs_reg_mr(struct ibv_pd *domain, void *base, size_t bytes, unsigned access) {
    if (access & IBV_ACCESS_RELAXED_ORDERING && register_with_options)
        return register_with_options(domain, base, bytes, (uintptr_t)base, access);
    return fs_ibv.ibv_reg_mr(domain, base, bytes, (int)access & ~IBV_ACCESS_RELAXED_ORDERING);
}

// The header's ibv_query_device_ex would link to the library, which is only loaded.
bool fs_verbs_pages_on_demand(struct ibv_context *context) {
    const uint32_t needed = IBV_ODP_SUPPORT_SEND | IBV_ODP_SUPPORT_WRITE | IBV_ODP_SUPPORT_READ;
    struct verbs_context *extended = verbs_get_ctx_op(context, query_device_ex);
    struct ibv_device_attr_ex device = {0};
    return extended && extended->query_device_ex(context, NULL, &device, sizeof device) == 0 &&
           device.odp_caps.general_caps & IBV_ODP_SUPPORT_IMPLICIT &&
           (device.odp_caps.per_transport_caps.rc_odp_caps & needed) == needed;
}

void fs_verbs_prepare_for_fork(void) {
    if (!is_fork_initialized || is_fork_initialized() == IBV_FORK_DISABLED) fs_ibv.ibv_fork_init();
}

// The functions that libfabric exports.
#include "strict.h"

#include <dlfcn.h>

// A pointer to the real library's function of this name.
#define REAL(function) ((__typeof__(function) *)real_symbol(#function))

static void *real_symbol(const char *name) {
    static void *library;
    const char *file = getenv("STRICT_LIBFABRIC");
    if (!library) library = dlopen(file ? file : REAL_LIBFABRIC, RTLD_NOW | RTLD_LOCAL);
    void *symbol = library ? dlsym(library, name) : NULL;
    strict_require(symbol, "the real libfabric can be loaded");
    return symbol;
}

struct fi_info *strict_real_info(void) {
    static struct fi_info *info;
    if (info) return info;
    unsetenv("FI_PROVIDER"); // it names the profile, if anything
    struct fi_info *hints = REAL(fi_dupinfo)(NULL);
    hints->caps = FI_MSG | FI_RMA | FI_ATOMIC;
    hints->ep_attr->type = FI_EP_RDM;
    hints->domain_attr->data_progress = FI_PROGRESS_MANUAL;
    hints->fabric_attr->prov_name = strdup("tcp;ofi_rxm");
    strict_require(REAL(fi_getinfo)(FI_VERSION(1, 9), "127.0.0.1", NULL, FI_SOURCE, hints, &info) ==
                       0,
                   "the real libfabric has the tcp provider");
    REAL(fi_freeinfo)(hints);
    return info;
}

int strict_open_real_fabric(struct fid_fabric **fabric, void *context) {
    return REAL(fi_fabric)(strict_real_info()->fabric_attr, fabric, context);
}

static void rename_to(char **name, const char *text) {
    free(*name);
    *name = strdup(text);
}

// It promises no order, since none was asked for.
static struct fi_info *offer(const struct fi_info *hints, const char *fabric, const char *domain) {
    const strict_profile *profile = strict_chosen();
    struct fi_info *info = REAL(fi_dupinfo)(strict_real_info());
    rename_to(&info->fabric_attr->prov_name, profile->provider);
    rename_to(&info->fabric_attr->name, fabric);
    rename_to(&info->domain_attr->name, domain);
    info->caps = hints->caps;
    info->mode = profile->mode;
    info->domain_attr->mr_mode = profile->mr_mode;
    info->domain_attr->mr_key_size = profile->key_bytes;
    info->ep_attr->max_msg_size = profile->largest_message;
    info->ep_attr->max_order_raw_size = info->ep_attr->max_order_waw_size = 0;
    info->tx_attr->msg_order = info->rx_attr->msg_order = 0;
    info->tx_attr->op_flags = hints->tx_attr->op_flags;
    info->tx_attr->inject_size = profile->inject_bytes;
    info->tx_attr->iov_limit = info->tx_attr->rma_iov_limit = 1;
    info->tx_attr->size = info->rx_attr->size = profile->queue_size;
    return info;
}

STRICT_EXPORTED int fi_getinfo(uint32_t version, const char *node, const char *service,
                               uint64_t flags, const struct fi_info *hints, struct fi_info **info) {
    const strict_profile *profile = strict_chosen();
    strict_require(version <= fi_version() && !node && !service && !flags && hints,
                   "the shim is asked only with hints");
    strict_require(!hints->tx_attr->msg_order, "no order is asked for");
    if (profile->mode & ~hints->mode || profile->mr_mode & ~hints->domain_attr->mr_mode)
        return -FI_ENODATA;
    for (size_t i = 0; i < 2 && profile->fabrics[i]; i++)
        for (size_t j = 0; j < 2 && profile->domains[j]; j++) {
            *info = offer(hints, profile->fabrics[i], profile->domains[j]);
            info = &(*info)->next;
        }
    return 0;
}

STRICT_EXPORTED struct fi_info *fi_dupinfo(const struct fi_info *info) {
    return REAL(fi_dupinfo)(info);
}

STRICT_EXPORTED void fi_freeinfo(struct fi_info *info) { REAL(fi_freeinfo)(info); }

STRICT_EXPORTED uint32_t fi_version(void) { return REAL(fi_version)(); }

STRICT_EXPORTED const char *fi_strerror(int errnum) { return REAL(fi_strerror)(errnum); }

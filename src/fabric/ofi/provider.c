#include "fabric/ofi/provider.h"

#include "boot/boot.h"
#include "core/log.h"
#include "fabric/slabs.h"

#include <glob.h>
#include <net/if.h>
#include <stdlib.h>
#include <strings.h>

enum {
    // Above verbs, which Omni-Path offers too, but only through its kernel driver.
    ON_NATIVE_NETWORK = 70,
    // Below every other way between nodes: our own queue pairs and sockets are faster.
    ELSEWHERE = 5,
    MOST_DOMAINS = 64,
};

// From this version on, the efa provider uses its device's RDMA. Later ones lengthen structures
// that the caller provides.
#define NEWEST_INTERFACE FI_VERSION(1, 18)

typedef struct {
    const char *name, *provider, *devices;
} native_network;

enum { SLINGSHOT, EFA, OMNI_PATH };

static const native_network native_networks[] = {
    [SLINGSHOT] = {"Slingshot", "cxi", "/sys/class/cxi/cxi*"},
    [EFA] = {"EFA", "efa", "/sys/bus/pci/drivers/efa/*:*"},
    [OMNI_PATH] = {"Omni-Path", "opx", "/sys/class/infiniband/hfi1_*"},
};

fs_ofi_provider_facts fs_ofi_provider;

static const char *provider_of(const struct fi_info *info) { return info->fabric_attr->prov_name; }

static const char *domain_of(const struct fi_info *info) { return info->domain_attr->name; }

static bool is_interface(const char *domain) { return if_nametoindex(domain) != 0; }

// Whether a list with commas has this item. The list may be NULL.
static bool lists(const char *list, const char *item) {
    for (size_t length; list && *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (length == strlen(item) && strncmp(list, item, length) == 0) return true;
    }
    return false;
}

// ---- Native networks

static bool is_expected(const native_network *network) {
    if (lists(getenv("FI_PROVIDER"), network->provider)) return true;
    glob_t found;
    bool any = glob(network->devices, 0, NULL, &found) == 0;
    globfree(&found);
    return any;
}

const char *fs_ofi_expected_network(void) {
    static bool has_looked;
    static const char *expected;
    for (size_t i = 0; !has_looked && !expected && i < FS_LENGTH(native_networks); i++)
        if (is_expected(&native_networks[i])) expected = native_networks[i].name;
    has_looked = true;
    return expected;
}

static const char *network_of(const struct fi_info *info) {
    for (size_t i = 0; i < FS_LENGTH(native_networks); i++)
        if (strcmp(provider_of(info), native_networks[i].provider) == 0)
            return native_networks[i].name;
    return NULL;
}

// ---- Asking libfabric

// With `like`, it asks for that provider and domain again, but with atomics.
static int list_offers(const struct fi_info *like, struct fi_info **out) {
    struct fi_info *hints = fs_fi.fi_dupinfo(NULL);
    if (!hints) return -FI_ENOMEM;
    hints->caps = FI_MSG | FI_RMA | (like ? FI_ATOMIC : 0);
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->ep_attr->type = FI_EP_RDM;
    hints->tx_attr->op_flags = FI_DELIVERY_COMPLETE;
    hints->domain_attr->mr_mode =
        FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;
    hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;       // the engine lock serialises the calls
    hints->domain_attr->data_progress = FI_PROGRESS_MANUAL; // the agent is the progress thread
    if (like) hints->fabric_attr->prov_name = fs_duplicate(provider_of(like));
    uint32_t version = fs_fi.fi_version();
    int result = fs_fi.fi_getinfo(FS_MIN(version, NEWEST_INTERFACE), NULL, NULL, 0, hints, out);
    fs_fi.fi_freeinfo(hints);
    return result;
}

// ---- Choosing among the offers

// The launcher's network id and services are valid only on the devices that it lists with them.
static bool is_withheld_by_launcher(const struct fi_info *offer) {
    const char *granted = getenv("SLINGSHOT_DEVICES");
    return strcmp(provider_of(offer), "cxi") == 0 && granted && !lists(granted, domain_of(offer));
}

// EFA's domains have a suffix after the name of the device.
static bool is_excluded_by_setting(const struct fi_info *offer) {
    const char *domain = domain_of(offer);
    bool is_socket = is_interface(domain);
    const char *wanted =
        fs_setting_text(is_socket ? FS_SETTING_TCP_INTERFACE : FS_SETTING_RDMA_DEVICE);
    if (is_socket && fs_job.hosts <= 1) wanted = "lo"; // one host has no business on its networks
    size_t length = strlen(wanted);
    return length > 0 && (strncasecmp(domain, wanted, length) != 0 ||
                          (domain[length] && (is_socket || domain[length] != '-')));
}

// These two use shared memory. A provider need not report FI_REMOTE_COMM unless it is asked for.
static bool reaches_all_hosts(const struct fi_info *offer) {
    return fs_job.hosts <= 1 || !lists("shm,sm2", provider_of(offer));
}

// EFA's direct fabric sends only 8 KiB at a time, and a target there must know each origin.
static bool is_usable(const struct fi_info *offer) {
    return strcmp(offer->fabric_attr->name, "efa-direct") != 0 &&
           offer->ep_attr->max_msg_size >= FS_SLAB_BYTES && reaches_all_hosts(offer) &&
           !is_withheld_by_launcher(offer) && !is_excluded_by_setting(offer);
}

static bool have_same_domain(const struct fi_info *one, const struct fi_info *other) {
    return strcmp(provider_of(one), provider_of(other)) == 0 &&
           strcmp(domain_of(one), domain_of(other)) == 0;
}

// The ranks of a node share its devices out in blocks, as launchers share out its NUMA nodes.
static const struct fi_info *own_share(const struct fi_info *first) {
    const struct fi_info *domains[MOST_DOMAINS] = {first};
    int count = 1;
    for (const struct fi_info *offer = first; offer && count < MOST_DOMAINS; offer = offer->next) {
        bool is_new = strcmp(provider_of(offer), provider_of(first)) == 0 && is_usable(offer);
        for (int i = 0; is_new && i < count; i++) is_new = !have_same_domain(offer, domains[i]);
        if (is_new) domains[count++] = offer;
    }
    return domains[fs_job.node_index * count / FS_MAX(fs_job.node_size, 1)];
}

// libfabric lists its best offers first.
static const struct fi_info *best_of(const struct fi_info *offers) {
    const struct fi_info *first = NULL;
    for (const struct fi_info *offer = offers; offer; offer = offer->next) {
        if (!is_usable(offer)) continue;
        if (network_of(offer)) return own_share(offer);
        if (!first) first = offer;
    }
    return first;
}

// Asking for atomics at first would bring a slower provider that has them, in place of a faster.
// Over sockets they are messages that cannot share a packet, and cost the order of writes.
static struct fi_info *copy_with_atomics_if_useful(const struct fi_info *chosen) {
    if (is_interface(domain_of(chosen))) return fs_fi.fi_dupinfo(chosen);
    struct fi_info *offers = NULL;
    const struct fi_info *offer = list_offers(chosen, &offers) == 0 ? offers : NULL;
    while (offer && !(have_same_domain(offer, chosen) && is_usable(offer) &&
                      offer->addr_format == chosen->addr_format))
        offer = offer->next;
    struct fi_info *copy = fs_fi.fi_dupinfo(offer ? offer : chosen);
    if (offers) fs_fi.fi_freeinfo(offers);
    return copy;
}

static bool orders_writes(const struct fi_info *info) {
    const uint64_t orders = FI_ORDER_RAW | FI_ORDER_WAW | FI_ORDER_SAW;
    const struct fi_ep_attr *limits = info->ep_attr;
    return (info->tx_attr->msg_order & info->rx_attr->msg_order & orders) == orders &&
           FS_MIN(limits->max_order_raw_size, limits->max_order_waw_size) >= limits->max_msg_size;
}

static int choose(void) {
    FS_TRY(fs_ofi_load(is_expected(&native_networks[OMNI_PATH])));
    const char *asked_for = getenv("FI_PROVIDER");
    struct fi_info *offers;
    int result = list_offers(NULL, &offers);
    if (result != 0)
        return fs_error(MPI_ERR_OTHER, "libfabric has no provider of messages and RMA%s%s: %s",
                        asked_for ? " for FI_PROVIDER=" : "", asked_for ? asked_for : "",
                        fs_fi.fi_strerror(-result));
    const struct fi_info *best = best_of(offers);
    struct fi_info *info = best ? copy_with_atomics_if_useful(best) : NULL;
    int status = info
                     ? MPI_SUCCESS
                     : fs_error(MPI_ERR_OTHER,
                                "libfabric's provider %s has no domain that can be used (see "
                                "FARSIDE_RDMA_DEVICE, FARSIDE_TCP_INTERFACE and SLINGSHOT_DEVICES)",
                                provider_of(offers));
    fs_fi.fi_freeinfo(offers);
    if (!info) return status;
    // Each request says what it needs. The efa provider would add this default to sends too.
    info->tx_attr->op_flags &= ~FI_DELIVERY_COMPLETE;
    fs_ofi_provider = (fs_ofi_provider_facts){
        info, network_of(info), is_interface(domain_of(info)),
        info->domain_attr->mr_mode & (FI_MR_LOCAL | FI_MR_ALLOCATED), orders_writes(info)};
    return MPI_SUCCESS;
}

// Each new window asks again, so a failure is remembered too.
int fs_ofi_find_provider(void) {
    static fs_text failure;
    if (!fs_ofi_provider.info && !*failure.chars &&
        fs_ofi_keeping_signal_handlers(choose) != MPI_SUCCESS)
        fs_text_add(&failure, "", "%s", fs_error_cause());
    return fs_ofi_provider.info ? MPI_SUCCESS : fs_error(MPI_ERR_OTHER, "%s", failure.chars);
}

int fs_ofi_describe(fs_text *text) {
    FS_TRY(fs_ofi_find_provider());
    const struct fi_info *info = fs_ofi_provider.info;
    uint32_t version = fs_fi.fi_version();
    fs_text_add(text, "", "the provider %s of libfabric %u.%u on %s, because ", provider_of(info),
                FI_MAJOR(version), FI_MINOR(version), domain_of(info));
    if (fs_ofi_provider.network)
        fs_text_add(text, "", "it has found a device of %s", fs_ofi_provider.network);
    else if (getenv("FI_PROVIDER"))
        fs_text_add(text, "", "FI_PROVIDER is %s", getenv("FI_PROVIDER"));
    else
        fs_text_add(text, "", "none of cxi, efa and opx has found a device");
    return MPI_SUCCESS;
}

int fs_ofi_priority(bool for_job) {
    if (!for_job || fs_ofi_expected_network()) {
        if (fs_ofi_find_provider() != MPI_SUCCESS) return FS_CANNOT_RUN;
        if (fs_ofi_provider.network) return ON_NATIVE_NETWORK;
    }
    static bool has_explained;
    if (for_job && !has_explained)
        fs_verbose("ofi", "it ranks last, because %s",
                   fs_ofi_expected_network()
                       ? "none of cxi, efa and opx has found a device"
                       : "this machine has no device of Slingshot, EFA or Omni-Path");
    has_explained |= for_job;
    return ELSEWHERE;
}

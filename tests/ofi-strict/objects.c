// The fabric, the domain and the endpoint are the real provider's, with some functions replaced.
#include "strict.h"

static struct {
    struct fi_ops_fabric *fabric;
    struct fi_ops_domain *domain;
    struct fi_ops *endpoint;
} real;

static int close_endpoint(struct fid *endpoint) {
    strict_require(strict_bound_regions() == 0, "an endpoint's regions are closed before it");
    int result = real.endpoint->close(endpoint);
    strict_discard_operations();
    if (strict_is_set("STRICT_COUNT", "1")) strict_print_counts();
    return result;
}

static int open_endpoint(struct fid_domain *domain, struct fi_info *info, struct fid_ep **endpoint,
                         void *context) {
    static struct fi_ops ours;
    strict_require(info->ep_attr->type == FI_EP_RDM, "an endpoint is connectionless");
    strict_require(!(info->tx_attr->op_flags & FI_DELIVERY_COMPLETE),
                   "sends need no delivery, which efa would take from the endpoint's defaults");
    int result = real.domain->endpoint(domain, strict_real_info(), endpoint, context);
    if (result != 0) return result;
    STRICT_TAKE_OVER((*endpoint)->fid.ops, real.endpoint, ours);
    ours.close = close_endpoint;
    strict_take_over_operations(*endpoint);
    return 0;
}

static int open_queue(struct fid_domain *domain, struct fi_cq_attr *attributes,
                      struct fid_cq **queue, void *context) {
    bool waits = attributes->wait_obj != FI_WAIT_NONE;
    if (waits && !strict_chosen()->has_wait_object) return -FI_ENOSYS;
    strict_require(attributes->format == FI_CQ_FORMAT_MSG, "the shim knows one format of entry");
    int result = real.domain->cq_open(domain, attributes, queue, context);
    if (result == 0) strict_take_over_completions(*queue, waits);
    return result;
}

static int open_domain(struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **domain,
                       void *context) {
    static struct fi_ops_domain ours;
    int result = strict_admit_domain(info);
    if (result == 0) result = real.fabric->domain(fabric, strict_real_info(), domain, context);
    if (result != 0) return result;
    STRICT_TAKE_OVER((*domain)->ops, real.domain, ours);
    ours.endpoint = open_endpoint;
    ours.cq_open = open_queue;
    strict_take_over_memory(*domain);
    return 0;
}

static int try_waiting(struct fid_fabric *fabric, struct fid **objects, int count) {
    strict_require(strict_chosen()->has_wait_object, "fi_trywait needs a wait object");
    strict_enter();
    int result = strict_is_idle() ? real.fabric->trywait(fabric, objects, count) : -FI_EAGAIN;
    strict_leave();
    return result;
}

STRICT_EXPORTED int fi_fabric(struct fi_fabric_attr *attr, struct fid_fabric **fabric,
                              void *context) {
    static struct fi_ops_fabric ours;
    strict_require(strcmp(attr->prov_name, strict_chosen()->provider) == 0,
                   "a fabric is one that was offered");
    int result = strict_open_real_fabric(fabric, context);
    if (result != 0) return result;
    STRICT_TAKE_OVER((*fabric)->ops, real.fabric, ours);
    ours.domain = open_domain;
    ours.trywait = try_waiting;
    return 0;
}

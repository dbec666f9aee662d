// Hands a request to the provider.
#include "fabric/ofi/request.h"

#include <rdma/fi_atomic.h>

// Only the completion of a delivery shows that the target's CPUs can see the data.
static const uint64_t ON_DELIVERY = FI_COMPLETION | FI_DELIVERY_COMPLETE;

static ssize_t post_message(fs_ofi_request *request, void **descriptor, uint64_t inject) {
    struct iovec local = {request->local, request->bytes};
    struct fi_msg message = {&local, descriptor, 1, FI_ADDR_UNSPEC, &request->context};
    if (request->verb == FS_OFI_RECEIVE)
        return fi_recvmsg(fs_ofi.endpoint, &message, FI_COMPLETION);
    message.addr = request->peer->address;
    return fi_sendmsg(fs_ofi.endpoint, &message, FI_COMPLETION | FI_INJECT_COMPLETE | inject);
}

static ssize_t post_rma(fs_ofi_request *request, void **descriptor, uint64_t inject) {
    struct iovec local = {request->local, request->bytes};
    struct fi_msg_rma message = {.msg_iov = &local,
                                 .desc = descriptor,
                                 .iov_count = 1,
                                 .addr = request->peer->address,
                                 .rma_iov = request->blocks,
                                 .rma_iov_count = request->block_count,
                                 .context = &request->context};
    return request->verb == FS_OFI_READ
               ? fi_readmsg(fs_ofi.endpoint, &message, FI_COMPLETION)
               : fi_writemsg(fs_ofi.endpoint, &message, ON_DELIVERY | inject);
}

static ssize_t post_atomic(fs_ofi_request *request, void **descriptor, enum fi_op op) {
    fs_ofi_atomic_words *words = (fs_ofi_atomic_words *)request->local;
    struct fi_ioc result = {&words->result, 1}, operand = {&words->operand, 1},
                  comparand = {&words->comparand, 1};
    struct fi_rma_ioc word = {request->blocks[0].addr, 1, request->blocks[0].key};
    struct fi_msg_atomic message = {.msg_iov = &operand,
                                    .desc = descriptor,
                                    .iov_count = 1,
                                    .addr = request->peer->address,
                                    .rma_iov = &word,
                                    .rma_iov_count = 1,
                                    .datatype = FI_UINT64,
                                    .op = op,
                                    .context = &request->context};
    if (op == FI_CSWAP)
        return fi_compare_atomicmsg(fs_ofi.endpoint, &message, &comparand, descriptor, 1, &result,
                                    descriptor, 1, ON_DELIVERY);
    return fi_fetch_atomicmsg(fs_ofi.endpoint, &message, &result, descriptor, 1, ON_DELIVERY);
}

ssize_t fs_ofi_post(fs_ofi_request *request) {
    void *descriptor = request->registration ? fi_mr_desc(request->registration->handle) : NULL;
    uint64_t inject = fs_ofi_is_injected(request) ? FI_INJECT : 0;
    switch (request->verb) {
    case FS_OFI_SEND:
    case FS_OFI_RECEIVE: return post_message(request, &descriptor, inject);
    case FS_OFI_WRITE:
    case FS_OFI_READ: return post_rma(request, &descriptor, inject);
    case FS_OFI_FETCH_ADD: return post_atomic(request, &descriptor, FI_SUM);
    case FS_OFI_COMPARE_SWAP: return post_atomic(request, &descriptor, FI_CSWAP);
    case FS_OFI_ATOMIC_READ: return post_atomic(request, &descriptor, FI_ATOMIC_READ);
    }
    return -FI_EINVAL;
}

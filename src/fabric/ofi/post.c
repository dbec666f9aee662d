// Hands a request to the provider.
#include "fabric/ofi/request.h"

// Only the completion of a delivery shows that the target's CPUs can see the data.
static uint64_t flags_of(const fs_ofi_request *request) {
    return FI_COMPLETION | (request->awaits_delivery ? FI_DELIVERY_COMPLETE : FI_INJECT_COMPLETE) |
           (fs_ofi_is_injected(request) ? FI_INJECT : 0);
}

static ssize_t post_message(fs_ofi_request *request, void **descriptor) {
    struct iovec local = {request->local, request->bytes};
    struct fi_msg message = {&local, descriptor, 1, FI_ADDR_UNSPEC, &request->context};
    if (request->verb == FS_OFI_RECEIVE)
        return fi_recvmsg(fs_ofi.endpoint, &message, FI_COMPLETION);
    message.addr = request->peer->address;
    return fi_sendmsg(fs_ofi.endpoint, &message, flags_of(request));
}

static ssize_t post_rma(fs_ofi_request *request, void **descriptor) {
    struct iovec local = {request->local, request->bytes};
    struct fi_msg_rma message = {.msg_iov = &local,
                                 .desc = descriptor,
                                 .iov_count = 1,
                                 .addr = request->peer->address,
                                 .rma_iov = request->blocks,
                                 .rma_iov_count = request->block_count,
                                 .context = &request->context};
    return request->verb == FS_OFI_READ ? fi_readmsg(fs_ofi.endpoint, &message, FI_COMPLETION)
                                        : fi_writemsg(fs_ofi.endpoint, &message, flags_of(request));
}

static ssize_t post_atomic(fs_ofi_request *request, void **descriptor) {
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
                                    .datatype = request->atomic.type,
                                    .op = request->atomic.op,
                                    .context = &request->context};
    if (message.op == FI_CSWAP)
        return fi_compare_atomicmsg(fs_ofi.endpoint, &message, &comparand, descriptor, 1, &result,
                                    descriptor, 1, flags_of(request));
    return fi_fetch_atomicmsg(fs_ofi.endpoint, &message, &result, descriptor, 1, flags_of(request));
}

static ssize_t inject(const fs_ofi_request *request) {
    fi_addr_t peer = request->peer->address;
    return request->verb == FS_OFI_SEND
               ? fi_inject(fs_ofi.endpoint, request->local, request->bytes, peer)
               : fi_inject_write(fs_ofi.endpoint, request->local, request->bytes, peer,
                                 request->blocks[0].addr, request->blocks[0].key);
}

ssize_t fs_ofi_post(fs_ofi_request *request) {
    if (fs_ofi_is_unreported(request)) return inject(request);
    void *descriptor = request->registration ? fi_mr_desc(request->registration->handle) : NULL;
    switch (request->verb) {
    case FS_OFI_SEND:
    case FS_OFI_RECEIVE: return post_message(request, &descriptor);
    case FS_OFI_WRITE:
    case FS_OFI_READ: return post_rma(request, &descriptor);
    case FS_OFI_ATOMIC: return post_atomic(request, &descriptor);
    }
    return -FI_EINVAL;
}

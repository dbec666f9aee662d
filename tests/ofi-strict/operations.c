// Checks each operation as it is issued, and later hands it to the real provider. The calls that
// are not here are null, and crash.
#include "strict.h"

#include <stdio.h>

static struct {
    struct fid_ep *endpoint;
    struct fi_ops_ep *control;
    struct fi_ops_msg *messages;
    struct fi_ops_rma *rma;
    struct fi_ops_atomic *atomics;
} real;

static size_t counts[KINDS], injected_writes;

void strict_print_counts(void) {
    fprintf(stderr,
            "strict libfabric: %zu sends, %zu writes, %zu injected, %zu reads, %zu atomics\n",
            counts[SEND], counts[WRITE], injected_writes, counts[READ], counts[ATOMIC]);
}

// ---- From the caller

static bool refuses(strict_kind kind) {
    static unsigned calls;
    if (kind == WRITE && strict_is_set("STRICT_FAIL", "refuse")) return true;
    return ++calls % 13 == 0 || (kind != RECEIVE && !strict_has_room());
}

// A source is read late unless the caller may reuse it at once. A destination is filled only as its
// completion is reported.
static ssize_t accept_operation(strict_operation wanted, void **descriptor, uint64_t flags) {
    static const uint64_t access[] = {FI_SEND, FI_RECV, FI_WRITE, FI_READ, FI_WRITE | FI_READ};
    static const char *const names[] = {"send", "receive", "write", "read", "atomic"};
    const strict_profile *profile = strict_chosen();
    strict_kind kind = wanted.kind;
    strict_require(wanted.context && flags & FI_COMPLETION, "an operation asks for a completion");
    strict_require(wanted.bytes <= profile->largest_message, "a transfer fits in max_msg_size");
    strict_require(!(flags & FI_INJECT) || wanted.bytes <= profile->inject_bytes,
                   "injected data fits in inject_size");
    if (refuses(kind)) return -FI_EAGAIN;
    bool is_source = kind == SEND || kind == WRITE;
    bool completes_early = kind == WRITE && (!(flags & FI_DELIVERY_COMPLETE) ||
                                             strict_is_set("STRICT_FAIL", "delivery"));
    bool has_copy = !is_source || completes_early || flags & FI_INJECT;
    strict_operation *operation = malloc(sizeof *operation + (has_copy ? wanted.bytes : 0));
    strict_require(operation, "there is memory");
    *operation = wanted;
    operation->region = strict_use_region(descriptor ? *descriptor : NULL, wanted.buffer,
                                          wanted.bytes, access[kind]);
    operation->data = has_copy ? operation->copy : wanted.buffer;
    if (is_source && has_copy) memcpy(operation->copy, wanted.buffer, wanted.bytes);
    if (kind == READ) memset(wanted.buffer, 0xdb, wanted.bytes);
    if (strict_is_set("STRICT_FAIL", names[kind])) operation->error = FI_EREMOTEIO;
    counts[kind]++;
    injected_writes += kind == WRITE && flags & FI_INJECT;
    strict_hold(operation, completes_early);
    return 0;
}

static ssize_t issue(struct fid_ep *endpoint, strict_operation wanted, size_t buffers,
                     void **descriptor, uint64_t flags) {
    strict_require(endpoint == real.endpoint && buffers == 1, "an operation keeps to iov_limit");
    strict_enter();
    ssize_t result = accept_operation(wanted, descriptor, flags);
    strict_leave();
    return result;
}

static ssize_t issue_message(strict_kind kind, struct fid_ep *endpoint,
                             const struct fi_msg *message, uint64_t flags) {
    strict_operation wanted = {.kind = kind,
                               .context = message->context,
                               .peer = message->addr,
                               .buffer = message->msg_iov->iov_base,
                               .bytes = message->msg_iov->iov_len};
    return issue(endpoint, wanted, message->iov_count, message->desc, flags);
}

static ssize_t send_message(struct fid_ep *endpoint, const struct fi_msg *message, uint64_t flags) {
    return issue_message(SEND, endpoint, message, flags);
}

static ssize_t receive_message(struct fid_ep *endpoint, const struct fi_msg *message,
                               uint64_t flags) {
    return issue_message(RECEIVE, endpoint, message, flags);
}

static ssize_t issue_rma(strict_kind kind, struct fid_ep *endpoint,
                         const struct fi_msg_rma *message, uint64_t flags) {
    strict_require(message->rma_iov_count == 1, "an operation keeps to rma_iov_limit");
    strict_require(message->rma_iov->len == message->msg_iov->iov_len, "both sides are as long");
    strict_operation wanted = {.kind = kind,
                               .context = message->context,
                               .peer = message->addr,
                               .remote = *message->rma_iov,
                               .buffer = message->msg_iov->iov_base,
                               .bytes = message->msg_iov->iov_len};
    return issue(endpoint, wanted, message->iov_count, message->desc, flags);
}

static ssize_t write_memory(struct fid_ep *endpoint, const struct fi_msg_rma *message,
                            uint64_t flags) {
    return issue_rma(WRITE, endpoint, message, flags);
}

static ssize_t read_memory(struct fid_ep *endpoint, const struct fi_msg_rma *message,
                           uint64_t flags) {
    return issue_rma(READ, endpoint, message, flags);
}

static uint64_t operand_of(const struct fi_ioc *operand, void **descriptor) {
    if (!operand) return 0;
    strict_release_region(strict_use_region(descriptor ? *descriptor : NULL, operand->addr,
                                            sizeof(uint64_t), FI_WRITE));
    return *(const uint64_t *)operand->addr;
}

static ssize_t compare_atomic(struct fid_ep *endpoint, const struct fi_msg_atomic *message,
                              const struct fi_ioc *comparand, void **comparand_descriptor,
                              size_t comparands, struct fi_ioc *result, void **result_descriptor,
                              size_t results, uint64_t flags) {
    const struct fi_rma_ioc *word = message->rma_iov;
    strict_require(!strict_is_set("STRICT_ATOMICS", "0") &&
                       strict_has_atomic(message->datatype, message->op),
                   "atomics are of kinds that are reported");
    strict_require((message->datatype == FI_UINT64 || message->datatype == FI_INT64 ||
                    message->datatype == FI_DOUBLE) &&
                       word->count == 1 && comparands == (message->op == FI_CSWAP),
                   "the shim knows atomics on one word");
    strict_require(flags & FI_DELIVERY_COMPLETE,
                   "an atomic leaves the NIC's cache only on delivery");
    strict_operation wanted = {.kind = ATOMIC,
                               .context = message->context,
                               .peer = message->addr,
                               .remote = {word->addr, sizeof(uint64_t), word->key},
                               .buffer = result->addr,
                               .bytes = sizeof(uint64_t),
                               .type = message->datatype,
                               .op = message->op,
                               .operand = operand_of(message->msg_iov, message->desc),
                               .comparand = operand_of(comparand, comparand_descriptor)};
    return issue(endpoint, wanted, results, result_descriptor, flags);
}

static ssize_t fetch_atomic(struct fid_ep *endpoint, const struct fi_msg_atomic *message,
                            struct fi_ioc *result, void **result_descriptor, size_t results,
                            uint64_t flags) {
    return compare_atomic(endpoint, message, NULL, NULL, 0, result, result_descriptor, results,
                          flags);
}

static int has_comparison(struct fid_ep *endpoint, enum fi_datatype type, enum fi_op op,
                          size_t *count) {
    return strict_has_atomic(type, op) ? real.atomics->compwritevalid(endpoint, type, op, count)
                                       : -FI_EOPNOTSUPP;
}

static int has_fetch(struct fid_ep *endpoint, enum fi_datatype type, enum fi_op op, size_t *count) {
    return strict_has_atomic(type, op) ? real.atomics->readwritevalid(endpoint, type, op, count)
                                       : -FI_EOPNOTSUPP;
}

static ssize_t cancel(struct fid *endpoint, void *context) {
    strict_operation *operation = strict_find_posted(context);
    return operation ? real.control->cancel(endpoint, operation) : -FI_ENOENT;
}

void strict_take_over_operations(struct fid_ep *endpoint) {
    static struct fi_ops_ep control;
    static struct fi_ops_msg messages = {sizeof messages, .sendmsg = send_message,
                                         .recvmsg = receive_message};
    static struct fi_ops_rma rma = {sizeof rma, .writemsg = write_memory, .readmsg = read_memory};
    static struct fi_ops_atomic atomics = {
        sizeof atomics, .readwritemsg = fetch_atomic, .compwritemsg = compare_atomic,
        .readwritevalid = has_fetch, .compwritevalid = has_comparison};
    real = (__typeof__(real)){endpoint, NULL, endpoint->msg, endpoint->rma, endpoint->atomic};
    STRICT_TAKE_OVER(endpoint->ops, real.control, control);
    control.cancel = cancel;
    endpoint->msg = &messages;
    endpoint->rma = &rma;
    endpoint->atomic = &atomics;
}

// ---- To the real provider

static ssize_t post_atomic(strict_operation *operation, const struct fi_rma_iov *remote) {
    if (operation->op == FI_CSWAP)
        return real.atomics->compwrite(real.endpoint, &operation->operand, 1, NULL,
                                       &operation->comparand, NULL, operation->data, NULL,
                                       operation->peer, remote->addr, remote->key, FI_UINT64,
                                       FI_CSWAP, operation);
    return real.atomics->readwrite(real.endpoint, &operation->operand, 1, NULL, operation->data,
                                   NULL, operation->peer, remote->addr, remote->key,
                                   operation->type, operation->op, operation);
}

ssize_t strict_post(strict_operation *operation) {
    struct iovec local = {operation->data, operation->bytes};
    struct fi_rma_iov remote = operation->remote;
    remote.addr = strict_real_address(remote.addr, remote.key);
    struct fi_msg message = {&local, NULL, 1, operation->peer, operation};
    struct fi_msg_rma transfer = {&local, NULL, 1, operation->peer, &remote, 1, operation};
    switch (operation->kind) {
    case SEND: return real.messages->sendmsg(real.endpoint, &message, FI_COMPLETION);
    case RECEIVE: return real.messages->recvmsg(real.endpoint, &message, FI_COMPLETION);
    case WRITE:
        return real.rma->writemsg(real.endpoint, &transfer, FI_COMPLETION | FI_DELIVERY_COMPLETE);
    case READ: return real.rma->readmsg(real.endpoint, &transfer, FI_COMPLETION);
    default: return post_atomic(operation, &remote);
    }
}

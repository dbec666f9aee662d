// A stand-in for libfabric.so.1 that poses as the provider of one of three networks. The real
// library's tcp provider moves the bytes, over loopback. This layer imposes the network's modes and
// limits, ends the process at any breach of them, and is as late and as disorderly as libfabric's
// manual pages allow. It serves one endpoint at a time.
//
//   STRICT_PROFILE=cxi|efa|opx
//   STRICT_ATOMICS=0           the provider has no compare-and-swap
//   STRICT_FAIL=send|write|read|atomic     each such operation ends in an error
//   STRICT_FAIL=refuse         writes are refused for ever
//   STRICT_FAIL=delivery       writes complete early, even those that ask for delivery
//   STRICT_STALL=1             the first write is held for two seconds
//   STRICT_COUNT=1             a closing endpoint says what it has carried
//   STRICT_LIBFABRIC=FILE      the real library
#ifndef STRICT_H
#define STRICT_H

#include <rdma/fi_atomic.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define STRICT_EXPORTED __attribute__((visibility("default")))

typedef struct {
    const char *provider;
    const char *fabrics[2], *domains[2]; // each pair is offered; the second may be NULL
    uint64_t mode;
    int mr_mode;
    size_t key_bytes, inject_bytes, largest_message, queue_size;
    unsigned missing_ops; // a bit for each `enum fi_op`
    bool has_wait_object;
} strict_profile;

// ---- profile.c

const strict_profile *strict_chosen(void);
bool strict_is_set(const char *variable, const char *value);
bool strict_has_atomic(enum fi_datatype type, enum fi_op op);
// What a real provider does, or demands, as its domain opens. Returns 0 or a negative code.
int strict_admit_domain(const struct fi_info *info);
// Ends the process unless the condition holds.
void strict_require(bool condition, const char *rule);

// Brackets each call. FI_THREAD_DOMAIN forbids two at once.
void strict_enter(void);
void strict_leave(void);

// Points `table` at `copy`, a copy that the caller may then change, and keeps the original.
#define STRICT_TAKE_OVER(table, original, copy)                                                    \
    ((original) = (table), (copy) = *(table), (copy).size = sizeof(copy), (table) = &(copy))

// ---- library.c

int strict_open_real_fabric(struct fid_fabric **fabric, void *context);
struct fi_info *strict_real_info(void);

// ---- memory.c

typedef struct strict_region strict_region;

void strict_take_over_memory(struct fid_domain *domain);
size_t strict_bound_regions(void);
// Checks a local buffer against its descriptor, whose region must then stay until it is released.
strict_region *strict_use_region(void *descriptor, const void *base, size_t bytes, uint64_t access);
void strict_release_region(strict_region *region);
// What the real provider calls this address.
uint64_t strict_real_address(uint64_t address, uint64_t key);

// ---- operations.c and completions.c

typedef enum { SEND, RECEIVE, WRITE, READ, ATOMIC, KINDS } strict_kind;

typedef struct strict_operation {
    struct strict_operation *next;
    strict_kind kind;
    enum { IS_HELD, IS_POSTED, IS_DONE } state;
    uint64_t due_ns; // when it leaves the first or the last of those states
    void *context;   // NULL once its completion has been reported
    int error;
    fi_addr_t peer;
    struct fi_rma_iov remote;
    strict_region *region;
    void *buffer; // the caller's
    size_t bytes;
    void *data; // what the real provider uses: `buffer`, or `copy`
    enum fi_datatype type;
    enum fi_op op;
    uint64_t operand, comparand;
    _Alignas(8) char copy[];
} strict_operation;

void strict_take_over_operations(struct fid_ep *endpoint);
// Hands it to the real provider, and returns what that does.
ssize_t strict_post(strict_operation *operation);
void strict_print_counts(void);

void strict_take_over_completions(struct fid_cq *queue, bool has_wait_object);
bool strict_has_room(void);
// An operation that `completes_early` does so long before it takes effect.
void strict_hold(strict_operation *operation, bool completes_early);
// The operation that has this context and is with the real provider, or NULL.
strict_operation *strict_find_posted(const void *context);
// Whether a thread may sleep on the wait object, as far as this layer knows.
bool strict_is_idle(void);
void strict_discard_operations(void);

#endif

// The connectionless endpoint of the main context, which messages and all windows share, and the
// peers that it has come to know. Engine lock.
#ifndef FS_FABRIC_OFI_ENDPOINT_H
#define FS_FABRIC_OFI_ENDPOINT_H

#include "fabric/ofi/provider.h"

#include <rdma/fi_endpoint.h>
#include <rdma/fi_rma.h>
#include <sys/queue.h>

// The completion queue has a place for each of these.
enum { FS_OFI_MOST_POSTED = 512, FS_OFI_RECEIVES = 24 };

typedef struct {
    struct fi_rma_iov spare_byte; // for probes to read
    char provider[28];            // a name of one provider means nothing to another
    uint32_t bytes;
    char name[224];
} fs_ofi_address;

// Valid while open.
typedef struct {
    struct fid_fabric *fabric;
    struct fid_domain *domain;
    struct fid_av *addresses;
    struct fid_cq *completions;
    struct fid_ep *endpoint;
    int wait_object; // a descriptor, or -1 if the provider has none
    fs_ofi_address address;
    SLIST_HEAD(, fs_ofi_peer) peers;
} fs_ofi_state;

extern FS_INTERNAL fs_ofi_state fs_ofi;

// The part of an address that is in use.
static inline size_t fs_ofi_address_bytes(const fs_ofi_address *address) {
    return offsetof(fs_ofi_address, name) + address->bytes;
}

typedef struct fs_ofi_peer {
    int rank;
    fi_addr_t address;
    struct fi_rma_iov spare_byte;
    bool takes_messages; // one has been sent to it through this endpoint
    // The requests that the provider has not taken yet, in order.
    STAILQ_HEAD(, fs_ofi_request) backlog;
    LIST_ENTRY(fs_ofi_peer) in_backlogged;
    SLIST_ENTRY(fs_ofi_peer) in_known;
    bool is_probed;         // a probe is on its way to it
    int64_t silent_seconds; // since the last sign of its life, counting only those spent in waits
} fs_ofi_peer;

// NULL until fs_ofi_add_peer has made it.
fs_ofi_peer *fs_ofi_find_peer(int rank);
int fs_ofi_add_peer(int rank, const fs_ofi_address *address, fs_ofi_peer **out);

// ---- open.c. Counted.

int fs_ofi_open(void);
void fs_ofi_close(void);

// For open.c. The last two cope with whatever part exists, and memory is deregistered around the
// first of them.
int fs_ofi_endpoint_create(void);
void fs_ofi_endpoint_close(void);
void fs_ofi_domain_close(void);

#endif

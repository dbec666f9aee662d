#include "fabric/ofi/endpoint.h"

#include "core/error.h"
#include "core/map.h"

#include <rdma/fi_cm.h>
#include <stdio.h>
#include <stdlib.h>

#define CLOSE(object) ((object) ? (void)fi_close(&(object)->fid) : (void)0, (object) = NULL)

fs_ofi_state fs_ofi;

static fs_map peers_by_rank;

// Given no authorisation key, the cxi provider makes one of the network id and the service that the
// launcher has put in the environment.
static int open_domain(struct fi_info *info) {
    FS_TRY(fs_ofi_check(fs_fi.fi_fabric(info->fabric_attr, &fs_ofi.fabric, NULL), "open a fabric"));
    int status =
        fs_ofi_check(fi_domain(fs_ofi.fabric, info, &fs_ofi.domain, NULL), "open a domain");
    if (status == MPI_SUCCESS || strcmp(info->fabric_attr->prov_name, "cxi") != 0 ||
        getenv("SLINGSHOT_VNIS"))
        return status;
    return fs_error(status, "%s; the launcher has given no network id in SLINGSHOT_VNIS",
                    fs_error_cause());
}

static int open_completion_queue(enum fi_wait_obj wait_object) {
    struct fi_cq_attr attributes = {.size = FS_OFI_MOST_POSTED + FS_OFI_RECEIVES,
                                    .format = FI_CQ_FORMAT_MSG,
                                    .wait_obj = wait_object};
    struct fid_cq *opened;
    FS_TRY(fs_ofi_check(fi_cq_open(fs_ofi.domain, &attributes, &opened, NULL),
                        "open a completion queue"));
    fs_ofi.completions = opened;
    return MPI_SUCCESS;
}

static int open_completions(void) {
    if (open_completion_queue(FI_WAIT_FD) == MPI_SUCCESS &&
        fi_control(&fs_ofi.completions->fid, FI_GETWAIT, &fs_ofi.wait_object) == 0)
        return MPI_SUCCESS;
    CLOSE(fs_ofi.completions);
    fs_ofi.wait_object = -1;
    return open_completion_queue(FI_WAIT_NONE);
}

static int open_endpoint(struct fi_info *info) {
    struct fi_av_attr table = {.type = info->domain_attr->av_type};
    FS_TRY(fs_ofi_check(fi_av_open(fs_ofi.domain, &table, &fs_ofi.addresses, NULL),
                        "open an address vector"));
    FS_TRY(
        fs_ofi_check(fi_endpoint(fs_ofi.domain, info, &fs_ofi.endpoint, NULL), "open an endpoint"));
    FS_TRY(fs_ofi_check(fi_ep_bind(fs_ofi.endpoint, &fs_ofi.addresses->fid, 0),
                        "bind an address vector"));
    FS_TRY(fs_ofi_check(fi_ep_bind(fs_ofi.endpoint, &fs_ofi.completions->fid, FI_SEND | FI_RECV),
                        "bind a completion queue"));
    return fs_ofi_check(fi_enable(fs_ofi.endpoint), "enable an endpoint");
}

static int find_own_address(const struct fi_info *info) {
    fs_ofi_address *own = &fs_ofi.address;
    size_t bytes = sizeof own->name;
    FS_TRY(fs_ofi_check(fi_getname(&fs_ofi.endpoint->fid, own->name, &bytes), "give its address"));
    own->bytes = (uint32_t)bytes;
    snprintf(own->provider, sizeof own->provider, "%s", info->fabric_attr->prov_name);
    return MPI_SUCCESS;
}

int fs_ofi_endpoint_create(void) {
    struct fi_info *info = fs_ofi_provider.info;
    FS_TRY(open_domain(info));
    FS_TRY(open_completions());
    FS_TRY(open_endpoint(info));
    return find_own_address(info);
}

void fs_ofi_endpoint_close(void) { CLOSE(fs_ofi.endpoint); }

void fs_ofi_domain_close(void) {
    fs_map_clear(&peers_by_rank, free);
    CLOSE(fs_ofi.addresses);
    CLOSE(fs_ofi.completions);
    CLOSE(fs_ofi.domain);
    CLOSE(fs_ofi.fabric);
    fs_ofi = (fs_ofi_state){0};
}

fs_ofi_peer *fs_ofi_find_peer(int rank) { return fs_map_find(&peers_by_rank, (uint64_t)rank); }

int fs_ofi_add_peer(int rank, const fs_ofi_address *address, fs_ofi_peer **out) {
    if ((*out = fs_ofi_find_peer(rank))) return MPI_SUCCESS;
    if (strncmp(address->provider, fs_ofi.address.provider, sizeof address->provider) != 0)
        return fs_error(MPI_ERR_OTHER,
                        "rank %d uses libfabric's provider %.*s, and this rank %s; set FI_PROVIDER",
                        rank, (int)sizeof address->provider, address->provider,
                        fs_ofi.address.provider);
    fi_addr_t inserted;
    int count = fi_av_insert(fs_ofi.addresses, address->name, 1, &inserted, 0, NULL);
    FS_TRY(fs_ofi_check(count == 0 ? -FI_EADDRNOTAVAIL : count, "take a peer's address"));
    fs_ofi_peer *peer = *out = FS_NEW(fs_ofi_peer);
    peer->rank = rank;
    peer->address = inserted;
    peer->spare_byte = address->spare_byte;
    STAILQ_INIT(&peer->backlog);
    SLIST_INSERT_HEAD(&fs_ofi.peers, peer, in_known);
    fs_map_set(&peers_by_rank, (uint64_t)rank, peer);
    return MPI_SUCCESS;
}

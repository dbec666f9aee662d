#include "mtl/ofi/address.h"

#include "boot/boot.h"

#define ADDRESS_KEY "ofi"

int fs_mtl_ofi_publish_address(void) {
    return fs_boot_publish(ADDRESS_KEY, &fs_ofi.address, fs_ofi_address_bytes(&fs_ofi.address));
}

fs_ofi_peer *fs_mtl_ofi_peer(int rank) {
    fs_ofi_peer *peer = fs_ofi_find_peer(rank);
    if (peer) return peer;
    fs_ofi_address address = {0};
    if (fs_boot_lookup(rank, ADDRESS_KEY, &address, sizeof address, NULL) != MPI_SUCCESS ||
        fs_ofi_add_peer(rank, &address, &peer) != MPI_SUCCESS)
        fs_fatal("cannot reach rank %d: %s", rank, fs_error_cause());
    return peer;
}

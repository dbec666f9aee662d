// The endpoints' addresses, which the launcher keeps.
#ifndef FS_MTL_OFI_ADDRESS_H
#define FS_MTL_OFI_ADDRESS_H

#include "fabric/ofi/endpoint.h"

int fs_mtl_ofi_publish_address(void);
// Fetches the rank's address on first use.
fs_ofi_peer *fs_mtl_ofi_peer(int rank);

#endif

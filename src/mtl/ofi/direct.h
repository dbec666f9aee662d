// Large payloads, which their receiver fetches by RMA reads.
#ifndef FS_MTL_OFI_DIRECT_H
#define FS_MTL_OFI_DIRECT_H

#include "mtl/direct.h"

extern const fs_mtl_direct fs_mtl_ofi_direct;

// Drops the reads that are left, once the endpoint has closed.
void fs_mtl_ofi_direct_close(void);

#endif

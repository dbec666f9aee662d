// The loaded libfabric, and its errors. Most of its calls are inline functions over an object's own
// table, so few need to be looked up.
#ifndef FS_FABRIC_OFI_LIBRARY_H
#define FS_FABRIC_OFI_LIBRARY_H

#include "core/library.h"

#include <rdma/fabric.h>
#include <rdma/fi_errno.h>

#define FS_OFI_FUNCTIONS(X)                                                                        \
    X(fi_version) X(fi_getinfo) X(fi_dupinfo) X(fi_freeinfo) X(fi_fabric) X(fi_strerror)

extern FS_INTERNAL struct fs_ofi_library { FS_OFI_FUNCTIONS(FS_LIBRARY_POINTER) } fs_fi;

// Fills in fs_fi. The library reads its settings only once, and the opx provider needs others than
// the rest.
int fs_ofi_load(bool for_opx);

// MPI_SUCCESS unless `result` is one of libfabric's negative codes; then an error that says what
// failed.
int fs_ofi_check(ssize_t result, const char *what);

// Providers install signal handlers while they are loaded, listed and opened, and not all of them
// can be told not to. This runs such a step, and then puts the program's handlers back.
int fs_ofi_keeping_signal_handlers(int (*step)(void));

#endif

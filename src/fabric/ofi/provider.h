// The choice of a provider and of one of its domains, which is made once for the process.
#ifndef FS_FABRIC_OFI_PROVIDER_H
#define FS_FABRIC_OFI_PROVIDER_H

#include "core/text.h"
#include "fabric/ofi/library.h"

typedef struct {
    struct fi_info *info;
    const char *network; // such as "Slingshot", if libfabric is its native interface; else NULL
    bool uses_sockets;   // so each operation is a system call at both ends
    bool pins_memory;    // so an origin's buffers need registrations, or are faster with them
    bool orders_writes;  // whatever follows a write to the same peer takes effect after it
} fs_ofi_provider_facts;

// Valid once fs_ofi_find_provider has succeeded.
extern FS_INTERNAL fs_ofi_provider_facts fs_ofi_provider;

// Loads libfabric.
int fs_ofi_find_provider(void);

// Such as "the provider cxi on cxi0, because ...", or why there is none.
int fs_ofi_describe(fs_text *text);

// The name of a network of which libfabric is the native interface, if this machine has a device of
// one or FI_PROVIDER asks for its provider; else NULL. It does not load libfabric.
const char *fs_ofi_expected_network(void);

// The bid of both components. Unless a network is expected, it loads libfabric only to answer
// farside-info, which passes false.
int fs_ofi_priority(bool for_job);

#endif

// The table of components. No other file outside their folders names one.
#include "osc/components.h"

extern const fs_osc_node_component fs_osc_sm;
extern const fs_osc_component fs_osc_rdma, fs_osc_ucx, fs_osc_ofi;
extern const fs_osc_message_component fs_osc_pt2pt;

const fs_framework fs_osc_framework = {
    "osc",
    FS_SETTING_OSC,
    {
        &fs_osc_sm.component.base,
        FS_COMPONENT_IF(FS_HAVE_VERBS, &fs_osc_rdma.base, "rdma", "libibverbs"),
        FS_COMPONENT_IF(FS_HAVE_UCX, &fs_osc_ucx.base, "ucx", "UCX"),
        FS_COMPONENT_IF(FS_HAVE_OFI, &fs_osc_ofi.base, "ofi", "libfabric"),
        &fs_osc_pt2pt.component.base,
    }};

const fs_osc_node_component *const fs_osc_on_node = &fs_osc_sm;
const fs_osc_message_component *const fs_osc_by_message = &fs_osc_pt2pt;

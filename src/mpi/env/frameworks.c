// On its own, so that a tool can list the frameworks without linking the entry points.
#include "affinity/affinity.h"
#include "boot/boot.h"
#include "fbtl/fbtl.h"
#include "mpi/env/runtime.h"
#include "mtl/mtl.h"
#include "osc/osc.h"
#include "topo/topo.h"

const fs_framework *const fs_frameworks[] = {
    &fs_boot_framework,
    &fs_affinity_framework,
    &fs_mtl_framework,
    &fs_topo_framework,
    &fs_osc_framework,
    &fs_fbtl_framework,
    NULL,
};

// What the components share.
#include "mtl/component.h"

#include "boot/boot.h"
#include "core/error.h"

bool fs_mtl_needs_network(const void *job) {
    if (!job || fs_job.nodes > 1 || *fs_setting_text(FS_SETTING_MTL)) return true;
    fs_error_describe(MPI_ERR_OTHER, "the job has one node");
    return false;
}

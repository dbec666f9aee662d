#ifndef FS_MTL_VERBS_DIRECT_H
#define FS_MTL_VERBS_DIRECT_H

#include "mtl/direct.h"

extern FS_INTERNAL const fs_mtl_direct fs_mtl_verbs_direct;

// Drops the reads that are still under way.
void fs_mtl_verbs_direct_close(void);

#endif

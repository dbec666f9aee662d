// A process's ancestors. Wrappers stand between a rank and its launcher, so its parent may be
// either. Private to this folder.
#ifndef FS_BOOT_LINEAGE_H
#define FS_BOOT_LINEAGE_H

#include "core/base.h"

#include <sys/types.h>

enum { FS_LINEAGE_MAX = 16 };

typedef struct {
    pid_t ancestors[FS_LINEAGE_MAX]; // from the parent up, and then zeros
} fs_lineage;

fs_lineage fs_lineage_of_self(void);
// Keeps only the ancestors that `other` has too.
void fs_lineage_intersect(fs_lineage *lineage, const fs_lineage *other);

#endif

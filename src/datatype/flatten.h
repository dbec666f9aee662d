// Reducing a new type to its layout. Private to this folder.
#ifndef FS_DATATYPE_FLATTEN_H
#define FS_DATATYPE_FLATTEN_H

#include "datatype/datatype.h"

// Sets `layout`, which it builds in `storage`, and `own_list`, `is_block` and `blocks`. The layout
// may borrow from those of the type's parts. A type has none if it has no data, or if its layout
// would be far larger than its description.
void fs_datatype_flatten(fs_datatype *type, fs_layout *storage);

// The layout of a part whose type has one, in a type that starts at `origin`.
static inline void fs_part_layout(const fs_part *part, uintptr_t origin, fs_layout *out) {
    *out = *part->type->layout;
    out->origin += origin + (uintptr_t)part->offset;
    fs_layout_repeat(out, part->count, part->stride);
}

#endif

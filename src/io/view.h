// A view makes a stream of the bytes that its filetype, repeated, picks from a file. A position is
// a place in that stream, in bytes; an offset is a place in the file.
#ifndef FS_IO_VIEW_H
#define FS_IO_VIEW_H

#include "datatype/datatype.h"

#include <sys/types.h>

typedef enum { FS_DATAREP_NATIVE, FS_DATAREP_INTERNAL, FS_DATAREP_EXTERNAL32 } fs_datarep;

typedef struct {
    off_t displacement;
    fs_datatype *etype, *filetype;
    fs_datarep datarep;
    // These follow from the above.
    fs_datatype *tile; // the filetype as it lies in the file
    size_t etype_bytes;
    bool ascends; // within a tile, each byte lies after the one before
} fs_view;

int fs_datarep_from(const char *name, fs_datarep *out);
const char *fs_datarep_name(fs_datarep datarep);
// The bytes of a type's data in a file.
static inline size_t fs_datarep_size(fs_datarep datarep, const fs_datatype *type) {
    return datarep == FS_DATAREP_EXTERNAL32 ? type->external_size : type->size;
}
// A reference to a type that has the bounds and displacements of `type` in a file.
int fs_datarep_layout(fs_datarep datarep, fs_datatype *type, fs_datatype **out);

// Checks and completes a view whose first four members are set. It then holds its types.
int fs_view_build(fs_view *view, bool writable);
void fs_view_destroy(fs_view *view);

// The position of an etype. Fails unless the `bytes` bytes from there all have a place in a file.
int fs_view_locate(const fs_view *view, MPI_Offset etypes, size_t bytes, size_t *position);
int fs_view_byte_offset(const fs_view *view, MPI_Offset etypes, off_t *out);

// These take positions and ranges (not empty) that fs_view_locate accepted.
off_t fs_view_offset(const fs_view *view, size_t position);
bool fs_view_ascends(const fs_view *view, size_t position, size_t bytes);
// How many bytes of an ascending range lie before `offset`.
size_t fs_view_bytes_before(const fs_view *view, size_t position, size_t bytes, off_t offset);

// The first etype that begins at or after the end of a file of this size.
MPI_Offset fs_view_end(const fs_view *view, off_t size);

#endif

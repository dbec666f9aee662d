// The standard's portable representation, "external32": big-endian, with sizes of its own.
#ifndef FS_DATATYPE_EXTERNAL_H
#define FS_DATATYPE_EXTERNAL_H

#include "datatype/datatype.h"

// The external form takes `external_size` bytes for each element of the buffer's type. An integer
// that is narrower there keeps its low-order bytes.
void fs_external_pack(const fs_buffer *from, void *external);
void fs_external_unpack(const fs_buffer *to, const void *external);

#endif

// The atomics on one 8-byte word that the provider reports. Engine lock.
#ifndef FS_FABRIC_OFI_ATOMIC_H
#define FS_FABRIC_OFI_ATOMIC_H

#include "datatype/reduce.h"

#include <rdma/fi_atomic.h>

typedef struct {
    enum fi_datatype type;
    enum fi_op op;
} fs_ofi_atomic_kind;

// Whether it can add to, compare and swap, and read 64-bit integers.
bool fs_ofi_has_basic_atomics(void);

// Whether it has a fetching atomic for an op on the predefined type with this index, and which.
bool fs_ofi_find_atomic(uint8_t type, fs_op op, fs_ofi_atomic_kind *out);

// For open.c: asks the new endpoint.
void fs_ofi_survey_atomics(void);

#endif

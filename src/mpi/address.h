// Telling the addresses of data from null pointers, from sentinels such as MPI_IN_PLACE, and from
// ranges that no process could have.
#ifndef FS_MPI_ADDRESS_H
#define FS_MPI_ADDRESS_H

#include "core/error.h"

// No process has memory this near to either end of the address space. The standard ABI's sentinels
// are at one end, and MPICH's, which its interface passes on, are at the other.
enum { FS_ADDRESS_MARGIN = 4096 };

static inline bool fs_address_is_possible(uintptr_t address) {
    return address >= FS_ADDRESS_MARGIN && address < -(uintptr_t)FS_ADDRESS_MARGIN;
}

// The fast paths' test, which costs what one for NULL does. It also fails a pointer with a tag in
// its top bit, which the slow path accepts.
FS_ALWAYS_INLINE bool fs_address_is_ordinary(const void *address) {
    return (intptr_t)address >= FS_ADDRESS_MARGIN;
}

// Records why the argument of this name is no address.
void fs_address_describe(int error_class, const char *name, const void *address)
    __attribute__((cold));

static inline int fs_address_check(int error_class, const char *name, const void *address) {
    if (FS_LIKELY(fs_address_is_possible((uintptr_t)address))) return MPI_SUCCESS;
    fs_address_describe(error_class, name, address);
    return error_class;
}

// Fails if `bytes` (> 0) from a possible address run out of the address space.
int fs_address_check_range(int error_class, const void *start, size_t bytes);

#endif

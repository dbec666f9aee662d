// From datatype handles and buffer arguments to types and typed memory.
#ifndef FS_MPI_TYPE_DATATYPE_H
#define FS_MPI_TYPE_DATATYPE_H

#include "datatype/datatype.h"
#include "mpi/address.h"
#include "mpi/handle.h"

// Any live type, committed or not. The first gives NULL where the second gives an error.
static inline fs_datatype *fs_datatype_find(MPI_Datatype handle) {
    uintptr_t index = (uintptr_t)handle - FS_FIRST_PREDEFINED_TYPE;
    return index < FS_PREDEFINED_TYPES && fs_predefined_types[index].predefined
               ? &fs_predefined_types[index]
               : fs_handle_find(FS_KIND_DATATYPE, handle);
}
int fs_datatype_from(MPI_Datatype handle, fs_datatype **out);

// A derived type gets a new handle, which the user frees.
MPI_Datatype fs_datatype_handle(fs_datatype *type);

// A derived type's handle, and its reference to the type, last until the user has freed it and
// every reduction that gives it to a user's function has released it.
void fs_datatype_handle_retain(MPI_Datatype handle);
void fs_datatype_handle_release(MPI_Datatype handle);
void fs_datatype_handle_free(MPI_Datatype handle);

int fs_elements_from_any(MPI_Count count, MPI_Datatype handle, fs_buffer *out);
int fs_buffer_from_any(const void *base, MPI_Count count, MPI_Datatype handle, fs_buffer *out);

// Fails if a buffer has data, and that would start where no process has memory.
int fs_buffer_check_start(const fs_buffer *buffer);

// Whether the type is predefined and dense, and the count is too small to overflow with any such.
static inline bool fs_elements_are_plain(MPI_Count count, MPI_Datatype handle) {
    uintptr_t index = (uintptr_t)handle - FS_FIRST_PREDEFINED_TYPE;
    return index < FS_PREDEFINED_TYPES && fs_dense_sizes[index] &&
           (uint64_t)count <= PTRDIFF_MAX / (UINT8_MAX + 1);
}

// `count` elements of a committed type at base 0, as for an RMA target. Their size and span fit in
// a ptrdiff_t.
static inline int fs_elements_from(MPI_Count count, MPI_Datatype handle, fs_buffer *out) {
    if (FS_UNLIKELY(!fs_elements_are_plain(count, handle)))
        return fs_elements_from_any(count, handle, out);
    *out = (fs_buffer){0, (size_t)count, FS_TYPE(handle)};
    return MPI_SUCCESS;
}

// The same in this process's memory. A null base needs a type with absolute addresses, and a
// sentinel is refused, unless there is no data.
static inline int fs_buffer_from(const void *base, MPI_Count count, MPI_Datatype handle,
                                 fs_buffer *out) {
    if (FS_UNLIKELY(!fs_elements_are_plain(count, handle) ||
                    (!fs_address_is_ordinary(base) && count)))
        return fs_buffer_from_any(base, count, handle, out);
    *out = (fs_buffer){(uintptr_t)base, (size_t)count, FS_TYPE(handle)};
    return MPI_SUCCESS;
}

#endif

// Translates values between a dialect and the library. Families are constants at almost every
// call, so each function here folds to the one case that applies.
#ifndef FS_COMPAT_TRANSLATE_H
#define FS_COMPAT_TRANSLATE_H

#include "compat/dialect.h"
#include "compat/scratch.h"
#include "mpi/handle.h"

#include <limits.h>

// Marks an output before the call, so that one which the library leaves alone stays as it was.
#define FS_UNWRITTEN INT_MIN

// MPICH's MPI_File is a pointer, where every other handle is an int.
typedef intptr_t fs_file_handle;

FS_ALWAYS_INLINE int fs_dictionary_find(const fs_dictionary dictionary, fs_family family,
                                        int value) {
    const fs_dictionary_entry *entry = &dictionary[family][FS_DICTIONARY_SLOT(value)];
    int translation = entry->to;
    return entry->from == value ? translation : value;
}

FS_ALWAYS_INLINE int fs_translate(const fs_dictionary dictionary, fs_family family, int value) {
    // Ranks and windows are on the one-sided fast paths, where a test is shorter still.
    if (family == FS_FAMILY_RANK && FS_LIKELY(value >= 0)) return value;
    if (family == FS_FAMILY_WIN && FS_LIKELY(value >= FS_KIND_WIN << FS_HANDLE_SERIAL_BITS))
        return value;
    if (family != FS_FAMILY_ASSERTION && family != FS_FAMILY_FILE_MODE)
        return fs_dictionary_find(dictionary, family, value);
    int bits = 0;
    for (unsigned rest = (unsigned)value; rest; rest &= rest - 1)
        bits |= fs_dictionary_find(dictionary, family, (int)(rest & -rest));
    return bits;
}

// The user's own error codes follow the last predefined one, on either side.
int fs_inward_error(int code);
int fs_outward_error(int code);

FS_ALWAYS_INLINE int fs_inward(fs_family family, int value) {
    if (family != FS_FAMILY_ERROR) return fs_translate(fs_dialect.inward, family, value);
    return FS_LIKELY(value == MPI_SUCCESS) ? value : fs_inward_error(value);
}

FS_ALWAYS_INLINE int fs_outward(fs_family family, int value) {
    if (family != FS_FAMILY_ERROR) return fs_translate(fs_dialect.outward, family, value);
    return FS_LIKELY(value == MPI_SUCCESS) ? value : fs_outward_error(value);
}

FS_ALWAYS_INLINE void *fs_inward_handle(fs_family family, intptr_t handle) {
    return (void *)(uintptr_t)(unsigned)fs_inward(family, (int)handle);
}

FS_ALWAYS_INLINE int fs_outward_handle(fs_family family, const void *handle) {
    return fs_outward(family, (int)(intptr_t)handle);
}

static inline MPI_Offset fs_inward_offset(fs_family family, MPI_Offset offset) {
    return offset == (int)offset ? fs_inward(family, (int)offset) : offset;
}

// MPICH's MPI_IN_PLACE and MPI_BUFFER_AUTOMATIC are the library's, negated.
static inline void *fs_inward_buffer(const void *buffer) {
    uintptr_t negated = -(uintptr_t)buffer;
    return negated <= (uintptr_t)MPI_BUFFER_AUTOMATIC ? (void *)negated : (void *)buffer;
}

static inline void fs_outward_buffer(void **buffer) {
    if (*buffer == MPI_BUFFER_AUTOMATIC) *buffer = (void *)-(uintptr_t)MPI_BUFFER_AUTOMATIC;
}

// A null array stays null, and a negative count is left for the library to refuse.
void *fs_inward_handles(fs_family family, const int *handles, MPI_Count count, fs_scratch *room);
int *fs_inward_values(fs_family family, const int *values, MPI_Count count, fs_scratch *room);
void fs_outward_handles(fs_family family, const void *ours, MPI_Count count, int *handles);
void fs_outward_in_place(fs_family family, int *values, MPI_Count count);

#endif

// The standard's ways of returning a string.
#ifndef FS_MPI_TEXT_H
#define FS_MPI_TEXT_H

#include "mpi/api.h"

#include <string.h>

// Stores as much of `text` as fits in `capacity` (> 0) bytes, and returns its length there.
static inline int fs_string_store(const char *text, char *buffer, size_t capacity) {
    size_t length = strnlen(text, capacity - 1);
    memcpy(buffer, text, length);
    buffer[length] = '\0';
    return (int)length;
}

// For a buffer whose capacity is one of the MPI_MAX_ constants.
static inline int fs_string_return(const char *text, char *buffer, size_t capacity,
                                   int *resultlen) {
    FS_CHECK_POINTER(buffer);
    FS_CHECK_POINTER(resultlen);
    *resultlen = fs_string_store(text, buffer, capacity);
    return MPI_SUCCESS;
}

// For a buffer whose capacity is *length, which becomes the capacity that all of `text` needs.
static inline void fs_string_offer(const char *text, char *buffer, int *length) {
    if (!length) return;
    if (buffer && *length > 0) fs_string_store(text, buffer, (size_t)*length);
    *length = (int)strlen(text) + 1;
}

#endif

// The life of a handle's error handler and attributes, for the code that makes and frees handles.
#ifndef FS_MPI_ATTRIBUTE_ATTRIBUTE_H
#define FS_MPI_ATTRIBUTE_ATTRIBUTE_H

#include "mpi/handle.h"

// The attributes of a communicator, datatype, file, session or window; fails if the handle is not
// one of this kind.
int fs_attributes_from(fs_kind kind, const void *handle, fs_handle_attributes **out);

// Gives a new handle the error handler of its parent, which is of the same kind. The parent of a
// file is MPI_FILE_NULL.
void fs_errhandler_inherit(const void *parent, const void *child);

// Fails unless `errhandler` is predefined or was made for this kind of handle.
int fs_errhandler_set(const void *handle, MPI_Errhandler errhandler);

// Looks for the value under a key of the user's, which must be for this kind of handle.
int fs_attribute_get(fs_kind kind, fs_handle_attributes *attributes, int number, void **value,
                     int *flag);

// Runs the copy callbacks. After a failure `to` may hold some attributes: clear it.
int fs_attributes_copy(const void *from, const void *to);

// Runs the delete callbacks, newest attribute first, then drops the error handler. Call it before
// fs_handle_destroy. If a callback fails, the handle keeps that attribute and those before it.
int fs_attributes_clear(const void *handle);

#endif

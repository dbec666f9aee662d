// The names of communicators, datatypes and windows.
#include "mpi/attribute/attribute.h"

#include "datatype/reduce.h"
#include "mpi/comm/comm.h"
#include "mpi/text.h"
#include "mpi/type/datatype.h"
#include "osc/window/window.h"

#include <stdlib.h>

static int set_name(fs_kind kind, const void *handle, const char *name) {
    fs_handle_attributes *attributes;
    FS_TRY(fs_attributes_from(kind, handle, &attributes));
    FS_CHECK_POINTER(name);
    char kept[MPI_MAX_OBJECT_NAME];
    int length = fs_string_store(name, kept, sizeof kept);
    while (length > 0 && kept[length - 1] == ' ') kept[--length] = '\0';
    free(attributes->name);
    attributes->name = fs_duplicate(kept);
    if (kind == FS_KIND_WIN) fs_win_set_name(fs_handle_find(kind, handle), kept);
    fs_comm *comm;
    if (kind == FS_KIND_COMM && fs_comm_from((MPI_Comm)handle, &comm) == MPI_SUCCESS)
        fs_string_store(kept, comm->user_name, sizeof comm->user_name);
    return MPI_SUCCESS;
}

static const char *first_name(fs_kind kind, const void *handle) {
    if (handle == MPI_COMM_WORLD) return "MPI_COMM_WORLD";
    if (handle == MPI_COMM_SELF) return "MPI_COMM_SELF";
    bool predefined_type = kind == FS_KIND_DATATYPE && !fs_handle_find(kind, handle);
    return predefined_type ? fs_datatype_name(FS_TYPE(handle)) : "";
}

static int get_name(fs_kind kind, const void *handle, char *name, int *resultlen) {
    fs_handle_attributes *attributes;
    FS_TRY(fs_attributes_from(kind, handle, &attributes));
    return fs_string_return(attributes->name ? attributes->name : first_name(kind, handle), name,
                            MPI_MAX_OBJECT_NAME, resultlen);
}

// A null handle has a name too.
#define NAME_API(Object, Handle, kind, null)                                                       \
    FS_API(Object##_set_name, Handle handle, const char *name) {                                   \
        return FS_CALL(handle, set_name(kind, handle, name));                                      \
    }                                                                                              \
    FS_API(Object##_get_name, Handle handle, char *name, int *resultlen) {                         \
        return FS_CALL(handle, handle == (null)                                                    \
                                   ? fs_string_return(#null, name, MPI_MAX_OBJECT_NAME, resultlen) \
                                   : get_name(kind, handle, name, resultlen));                     \
    }

NAME_API(Comm, MPI_Comm, FS_KIND_COMM, MPI_COMM_NULL)
NAME_API(Type, MPI_Datatype, FS_KIND_DATATYPE, MPI_DATATYPE_NULL)
NAME_API(Win, MPI_Win, FS_KIND_WIN, MPI_WIN_NULL)

// Attributes. Fortran's values are integers, and the library holds each in place of a pointer.
#include "compat/attribute.h"

#include "compat/fortran/fortran.h"

// The calls from MPI-1 have an INTEGER where the later ones have an INTEGER(KIND=MPI_ADDRESS_KIND).
// This defines, for one of the two, the calling of callbacks and the predefined ones.
#define LANGUAGE(language, Integer)                                                                \
    typedef Integer language##_value;                                                              \
    static int language##_copy(const fs_key_callbacks *user, int object, int key, void *value,     \
                               void **copy, int *keep) {                                           \
        typedef void function(int *, int *, void *, void *, void *, int *, int *);                 \
        language##_value extra = (language##_value)(intptr_t)user->extra_state;                    \
        language##_value in = (language##_value)(intptr_t)value, out = 0;                          \
        int ierror = MPI_SUCCESS;                                                                  \
        ((function *)user->copy)(&object, &key, &extra, &in, &out, keep, &ierror);                 \
        *copy = (void *)(intptr_t)out;                                                             \
        return ierror;                                                                             \
    }                                                                                              \
    static int language##_delete(const fs_key_callbacks *user, int object, int key, void *value) { \
        typedef void function(int *, int *, void *, void *, int *);                                \
        language##_value extra = (language##_value)(intptr_t)user->extra_state;                    \
        language##_value in = (language##_value)(intptr_t)value;                                   \
        int ierror = MPI_SUCCESS;                                                                  \
        ((function *)user->delete)(&object, &key, &in, &extra, &ierror);                           \
        return ierror;                                                                             \
    }                                                                                              \
    static void language##_dup_fn(FS_UNUSED int *object, FS_UNUSED int *key,                       \
                                  FS_UNUSED void *extra, const language##_value *in,               \
                                  language##_value *out, int *keep, int *ierror) {                 \
        *out = *in;                                                                                \
        *keep = true;                                                                              \
        *ierror = MPI_SUCCESS;                                                                     \
    }                                                                                              \
    static const fs_key_language language = {language##_copy, language##_delete}

LANGUAGE(narrow, int);
LANGUAGE(wide, MPI_Aint);

static void null_copy_fn(FS_UNUSED int *object, FS_UNUSED int *key, FS_UNUSED void *extra,
                         FS_UNUSED void *in, FS_UNUSED void *out, int *keep, int *ierror) {
    *keep = false;
    *ierror = MPI_SUCCESS;
}

static void null_delete_fn(FS_UNUSED int *object, FS_UNUSED int *key, FS_UNUSED void *value,
                           FS_UNUSED void *extra, int *ierror) {
    *ierror = MPI_SUCCESS;
}

// Where C gets the address of a predefined attribute, Fortran gets the value.
static MPI_Aint value_of(int keyval, const void *attribute) {
    int key = fs_inward(FS_FAMILY_KEYVAL, keyval);
    bool is_users = key >> FS_HANDLE_SERIAL_BITS == FS_KIND_KEYVAL;
    if (is_users || key == MPI_WIN_BASE) return (MPI_Aint)attribute;
    return key == MPI_WIN_SIZE ? *(const MPI_Aint *)attribute : *(const int *)attribute;
}

// `prefix` starts the names of the predefined callbacks.
#define ATTRIBUTES(prefix, create, get, Get, owner, language)                                      \
    FS_FORTRAN(create, fs_callback *copy, fs_callback *delete, int *key,                           \
               const language##_value *extra, int *ierror) {                                       \
        *ierror = fs_key_create(                                                                   \
            (fs_key_callbacks){&(language), owner, copy, delete, (void *)(intptr_t)*extra}, key);  \
    }                                                                                              \
    FS_FORTRAN(get, const int *object, const int *key, language##_value *value, int *flag,         \
               int *ierror) {                                                                      \
        void *found;                                                                               \
        *ierror = fs_compat_##Get(*object, *key, &found, flag);                                    \
        if (*ierror == MPI_SUCCESS && *flag) *value = (language##_value)value_of(*key, found);     \
    }                                                                                              \
    FS_FORTRAN_EXPORT(prefix##dup_fn, language##_dup_fn);                                          \
    FS_FORTRAN_EXPORT(prefix##null_copy_fn, null_copy_fn);                                         \
    FS_FORTRAN_EXPORT(prefix##null_delete_fn, null_delete_fn)

ATTRIBUTES(, keyval_create, attr_get, Attr_get, FS_FAMILY_COMM, narrow);
ATTRIBUTES(comm_, comm_create_keyval, comm_get_attr, Comm_get_attr, FS_FAMILY_COMM, wide);
ATTRIBUTES(type_, type_create_keyval, type_get_attr, Type_get_attr, FS_FAMILY_DATATYPE, wide);
ATTRIBUTES(win_, win_create_keyval, win_get_attr, Win_get_attr, FS_FAMILY_WIN, wide);

// Attributes. Fortran's values are integers, and the library holds each in place of a pointer.
#include "compat/fortran/fortran.h"
#include "compat/keys.h"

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
static MPI_Aint value_of(fs_family owner, int object, int keyval, const void *in_c) {
    int key = fs_inward(FS_FAMILY_KEYVAL, keyval);
    MPI_Aint value = (MPI_Aint)in_c;
    if (key >> FS_HANDLE_SERIAL_BITS == FS_KIND_KEYVAL)
        fs_library.Attr_get_fortran(fs_inward(owner, object), key, &value);
    else if (key != MPI_WIN_BASE)
        value = key == MPI_WIN_SIZE ? *(const MPI_Aint *)in_c : *(const int *)in_c;
    return value;
}

static void adopt_key(int key, const fs_key_language *language) {
    fs_key_set_language(key, language, NULL, NULL);
    fs_library.Keyval_set_fortran(key);
}

#define CREATE_KEYVAL(name, Name, language)                                                        \
    FS_FORTRAN_AND_F08(name, fs_callback *copy, fs_callback *delete, int *key,                     \
                       const language##_value *extra, int *ierror) {                               \
        int code = FS_C(Name)(copy, delete, key, (void *)(intptr_t)*extra);                        \
        if (code == MPI_SUCCESS) adopt_key(*key, &(language));                                     \
        fs_fortran_return(ierror, code);                                                           \
    }

#define SET_ATTR(name, Name, owner, language)                                                      \
    FS_FORTRAN_AND_F08(name, const int *object, const int *key, const language##_value *value,     \
                       int *ierror) {                                                              \
        int code = FS_C(Name)(*object, *key, (void *)(intptr_t)*value);                            \
        if (code == MPI_SUCCESS) fs_library.Attr_set_fortran(fs_inward(owner, *object), *key);     \
        fs_fortran_return(ierror, code);                                                           \
    }

#define GET_ATTR(name, Name, owner, language)                                                      \
    FS_FORTRAN_AND_F08(name, const int *object, const int *key, language##_value *value,           \
                       int *flag, int *ierror) {                                                   \
        void *in_c;                                                                                \
        int code = FS_C(Name)(*object, *key, &in_c, flag);                                         \
        if (code == MPI_SUCCESS && *flag)                                                          \
            *value = (language##_value)value_of(owner, *object, *key, in_c);                       \
        fs_fortran_return(ierror, code);                                                           \
    }

#define PREDEFINED_CALLBACKS(prefix, language)                                                     \
    FS_FORTRAN_EXPORT(prefix##_dup_fn, language##_dup_fn);                                         \
    FS_FORTRAN_EXPORT(prefix##_null_copy_fn, null_copy_fn);                                        \
    FS_FORTRAN_EXPORT(prefix##_null_delete_fn, null_delete_fn)

CREATE_KEYVAL(keyval_create, Keyval_create, narrow)
SET_ATTR(attr_put, Attr_put, FS_FAMILY_COMM, narrow)
GET_ATTR(attr_get, Attr_get, FS_FAMILY_COMM, narrow)
PREDEFINED_CALLBACKS(mpi, narrow);

#define ATTRIBUTES(object, Object, owner)                                                          \
    CREATE_KEYVAL(object##_create_keyval, Object##_create_keyval, wide)                            \
    SET_ATTR(object##_set_attr, Object##_set_attr, owner, wide)                                    \
    GET_ATTR(object##_get_attr, Object##_get_attr, owner, wide)                                    \
    PREDEFINED_CALLBACKS(mpi_##object, wide)

ATTRIBUTES(comm, Comm, FS_FAMILY_COMM);
ATTRIBUTES(type, Type, FS_FAMILY_DATATYPE);
ATTRIBUTES(win, Win, FS_FAMILY_WIN);

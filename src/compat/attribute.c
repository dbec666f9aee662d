#include "compat/attribute.h"

#include "compat/calls.h"

// ---- Keys

static int on_copy(void *object, int key, void *state, void *value, void *copy, int *keep) {
    const fs_key_callbacks *user = state;
    int theirs = fs_outward_handle(user->owner, object);
    return fs_inward(FS_FAMILY_ERROR, user->language->copy(user, theirs, key, value, copy, keep));
}

static int on_delete(void *object, int key, void *value, void *state) {
    const fs_key_callbacks *user = state;
    int theirs = fs_outward_handle(user->owner, object);
    return fs_inward(FS_FAMILY_ERROR, user->language->delete (user, theirs, key, value));
}

static int create_in_library(fs_key_callbacks *user, int *key) {
    void *copy = user->copy ? on_copy : NULL, *delete = user->delete ? on_delete : NULL;
    switch (user->owner) {
    case FS_FAMILY_COMM: return fs_library.Comm_create_keyval(copy, delete, key, user);
    case FS_FAMILY_WIN: return fs_library.Win_create_keyval(copy, delete, key, user);
    default: return fs_library.Type_create_keyval(copy, delete, key, user);
    }
}

// A key outlives its freeing for as long as attributes use it, so the library frees its callbacks.
int fs_key_create(fs_key_callbacks callbacks, int *key) {
    fs_key_callbacks *user = FS_NEW(fs_key_callbacks);
    *user = callbacks;
    int code = create_in_library(user, key);
    if (code == MPI_SUCCESS)
        fs_library.Keyval_set_destructor(*key, free);
    else
        free(user);
    return fs_outward(FS_FAMILY_ERROR, code);
}

static int copy_in_c(const fs_key_callbacks *user, int object, int key, void *value, void **copy,
                     int *keep) {
    typedef int function(int, int, void *, void *, void *, int *);
    return ((function *)user->copy)(object, key, user->extra_state, value, copy, keep);
}

static int delete_in_c(const fs_key_callbacks *user, int object, int key, void *value) {
    typedef int function(int, int, void *, void *);
    return ((function *)user->delete)(object, key, value, user->extra_state);
}

static const fs_key_language c_language = {copy_in_c, delete_in_c};

#define CREATE_KEYVAL(name, owner)                                                                 \
    FS_COMPAT(name, fs_callback *copy, fs_callback *delete, int *key, void *extra_state) {         \
        return fs_key_create((fs_key_callbacks){&c_language, owner, copy, delete, extra_state},    \
                             key);                                                                 \
    }

CREATE_KEYVAL(Comm_create_keyval, FS_FAMILY_COMM)
CREATE_KEYVAL(Keyval_create, FS_FAMILY_COMM)
CREATE_KEYVAL(Type_create_keyval, FS_FAMILY_DATATYPE)
CREATE_KEYVAL(Win_create_keyval, FS_FAMILY_WIN)

// ---- Values. A predefined attribute is the address of a number, which has to stay valid.

static const void *outward_constant(fs_family family, const int *ours) {
    const fs_dictionary_entry *entry = &fs_dialect.outward[family][FS_DICTIONARY_SLOT(*ours)];
    return entry->from == *ours ? &entry->to : ours;
}

static const void *outward_value(int key, const void *ours) {
    static atomic_int last_used_code;
    switch (key) {
    case MPI_HOST:
    case MPI_IO: return outward_constant(FS_FAMILY_RANK, ours);
    case MPI_WIN_CREATE_FLAVOR: return outward_constant(FS_FAMILY_FLAVOR, ours);
    case MPI_WIN_MODEL: return outward_constant(FS_FAMILY_MODEL, ours);
    case MPI_LASTUSEDCODE:
        last_used_code = fs_outward(FS_FAMILY_ERROR, *(const int *)ours);
        return &last_used_code;
    default: return ours;
    }
}

#define GET_ATTR(name, owner)                                                                      \
    FS_COMPAT(name, int object, int keyval, void *value, int *flag) {                              \
        int key = fs_inward(FS_FAMILY_KEYVAL, keyval);                                             \
        int code = fs_library.name(fs_inward_handle(owner, object), key, value, flag);             \
        if (code == MPI_SUCCESS && *flag)                                                          \
            *(const void **)value = outward_value(key, *(void **)value);                           \
        return fs_outward(FS_FAMILY_ERROR, code);                                                  \
    }

GET_ATTR(Attr_get, FS_FAMILY_COMM)
GET_ATTR(Comm_get_attr, FS_FAMILY_COMM)
GET_ATTR(Type_get_attr, FS_FAMILY_DATATYPE)
GET_ATTR(Win_get_attr, FS_FAMILY_WIN)

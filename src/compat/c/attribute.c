// Attribute keys and values, in C.
#include "compat/calls.h"
#include "compat/keys.h"

#define CREATE_KEYVAL(name, owner)                                                                 \
    FS_COMPAT(name, fs_callback *copy, fs_callback *delete, int *key, void *extra_state) {         \
        fs_key_callbacks *user = fs_key_prepare(owner, copy, delete, extra_state);                 \
        void *on_copy = copy ? fs_key_on_copy : NULL,                                              \
             *on_delete = delete ? fs_key_on_delete : NULL;                                        \
        return fs_key_adopt(user, FS_NEXT.name(on_copy, on_delete, key, user), key);               \
    }

CREATE_KEYVAL(Comm_create_keyval, FS_FAMILY_COMM)
CREATE_KEYVAL(Keyval_create, FS_FAMILY_COMM)
CREATE_KEYVAL(Type_create_keyval, FS_FAMILY_DATATYPE)
CREATE_KEYVAL(Win_create_keyval, FS_FAMILY_WIN)

// A predefined attribute is the address of a number, which has to stay valid.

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
        int code = FS_NEXT.name(fs_inward_handle(owner, object), key, value, flag);                \
        if (code == MPI_SUCCESS && *flag)                                                          \
            *(const void **)value = outward_value(key, *(void **)value);                           \
        return fs_outward(FS_FAMILY_ERROR, code);                                                  \
    }

GET_ATTR(Attr_get, FS_FAMILY_COMM)
GET_ATTR(Comm_get_attr, FS_FAMILY_COMM)
GET_ATTR(Type_get_attr, FS_FAMILY_DATATYPE)
GET_ATTR(Win_get_attr, FS_FAMILY_WIN)

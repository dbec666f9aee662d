// Attributes of communicators, datatypes and windows. While one of their callbacks runs, it or
// another thread may call MPI, even on the same object. So no link of a list is kept across one.
#include "mpi/attribute/attribute.h"
#include "core/callback.h"
#include "mpi/api.h"
#include "mpi/error/errhandler.h"
#include "mpi/error/error_code.h"

#include <mpi-ext.h>
#include <stdlib.h>

typedef union {
    MPI_Comm_copy_attr_function *comm;
    MPI_Type_copy_attr_function *type;
    MPI_Win_copy_attr_function *win;
} copy_function;

typedef union {
    MPI_Comm_delete_attr_function *comm;
    MPI_Type_delete_attr_function *type;
    MPI_Win_delete_attr_function *win;
} delete_function;

// Its number stays valid until the user has freed it and no attribute uses it.
typedef struct {
    int number;
    fs_kind kind;
    copy_function on_copy;
    delete_function on_delete;
    void *extra_state;
    unsigned references;
    bool freed;
    bool is_fortran;                       // its callbacks take and give integers
    void (*destructor)(void *extra_state); // or NULL
} keyval;

// Fortran stores an integer in place of the pointer, and C then gets the address of that.
typedef struct {
    void *word;
    bool is_integer;
} attribute_value;

// Listed newest first.
typedef struct fs_attribute {
    struct fs_attribute *next;
    keyval *key;
    attribute_value value;
    bool dying; // its delete callback is running, and only that one's caller may unlink it
} attribute;

static const void *handle_of_key(int number) { return (const void *)(intptr_t)number; }

static void release_key(keyval *key) {
    if (--key->references) return;
    fs_handle_destroy(handle_of_key(key->number));
    if (key->destructor) {
        fs_callback_frame frame = fs_callback_begin();
        key->destructor(key->extra_state);
        fs_callback_end(frame);
    }
    free(key);
}

static int any_key_from(int number, keyval **out) {
    *out = fs_handle_find(FS_KIND_KEYVAL, handle_of_key(number));
    if (*out) return MPI_SUCCESS;
    return fs_error(MPI_ERR_KEYVAL,
                    "%d is not an attribute key that the user created, or was freed", number);
}

static int key_from(fs_kind kind, int number, keyval **out) {
    keyval *key;
    FS_TRY(any_key_from(number, &key));
    if (key->kind != kind)
        return fs_error(MPI_ERR_KEYVAL, "attribute key %d is for another kind of object", number);
    *out = key;
    return MPI_SUCCESS;
}

static int callback_result(int code, const char *which, int number) {
    if (code == MPI_SUCCESS) return code;
    return fs_error(fs_error_meaning(code) ? code : MPI_ERR_OTHER,
                    "the %s callback of attribute key %d returned %d", which, number, code);
}

static void *as_seen_in_c(attribute_value *value) {
    return value->is_integer ? &value->word : value->word;
}

static void *as_seen_by(const keyval *key, attribute_value *value) {
    return key->is_fortran ? value->word : as_seen_in_c(value);
}

// `value` is the original, and becomes the copy.
static int call_copy(const keyval *key, const void *handle, attribute_value *value, int *keep) {
    void *object = (void *)handle, *extra = key->extra_state;
    *keep = key->on_copy.comm == MPI_COMM_DUP_FN;
    if (*keep || key->on_copy.comm == MPI_COMM_NULL_COPY_FN) return MPI_SUCCESS;
    void *given = as_seen_by(key, value), *copy = given;
    fs_callback_frame frame = fs_callback_begin();
    // Windows are never copied.
    int code = key->kind == FS_KIND_COMM
                   ? key->on_copy.comm(object, key->number, extra, given, &copy, keep)
                   : key->on_copy.type(object, key->number, extra, given, &copy, keep);
    fs_callback_end(frame);
    if (copy != given) *value = (attribute_value){copy, key->is_fortran};
    return callback_result(code, "copy", key->number);
}

static int call_delete(const keyval *key, const void *handle, void *value) {
    void *object = (void *)handle, *extra = key->extra_state;
    if (key->on_delete.comm == MPI_COMM_NULL_DELETE_FN) return MPI_SUCCESS;
    fs_callback_frame frame = fs_callback_begin();
    int code = key->kind == FS_KIND_COMM  ? key->on_delete.comm(object, key->number, value, extra)
               : key->kind == FS_KIND_WIN ? key->on_delete.win(object, key->number, value, extra)
                                          : key->on_delete.type(object, key->number, value, extra);
    fs_callback_end(frame);
    return callback_result(code, "delete", key->number);
}

// The link that points to the key's attribute, or the null one that ends the list.
static attribute **link_to(fs_handle_attributes *attributes, const keyval *key) {
    attribute **link = &attributes->cached;
    while (*link && (*link)->key != key) link = &(*link)->next;
    return link;
}

// Takes over a reference to the key.
static void attach(fs_handle_attributes *attributes, keyval *key, attribute_value value) {
    attribute *added = fs_allocate(sizeof *added);
    *added = (attribute){.next = attributes->cached, .key = key, .value = value};
    attributes->cached = added;
}

static int detach(const void *handle, fs_handle_attributes *attributes, attribute *victim) {
    if (!victim || victim->dying) return MPI_SUCCESS;
    victim->dying = true;
    int status = call_delete(victim->key, handle, as_seen_by(victim->key, &victim->value));
    victim->dying = false;
    FS_TRY(status);
    attribute **link = &attributes->cached;
    while (*link != victim) link = &(*link)->next;
    *link = victim->next;
    release_key(victim->key);
    free(victim);
    return MPI_SUCCESS;
}

int fs_attributes_clear(const void *handle) {
    fs_handle_attributes *attributes = fs_attributes_of(handle);
    while (attributes->cached) {
        if (attributes->cached->dying)
            return fs_error(MPI_ERR_OTHER, "an attribute's delete callback frees its own object");
        FS_TRY(detach(handle, attributes, attributes->cached));
    }
    fs_errhandler_install(attributes, NULL);
    return MPI_SUCCESS;
}

// Consumes a reference to the key.
static int copy_one(const void *from, const void *to, keyval *key, int status) {
    const attribute *original = *link_to(fs_attributes_of(from), key);
    attribute_value value = original ? original->value : (attribute_value){0};
    int keep = false;
    if (original && status == MPI_SUCCESS) status = call_copy(key, from, &value, &keep);
    if (keep && status == MPI_SUCCESS)
        attach(fs_attributes_of(to), key, value);
    else
        release_key(key);
    return status;
}

int fs_attributes_copy(const void *from, const void *to) {
    fs_handle_attributes oldest_first = {0};
    for (const attribute *each = fs_attributes_of(from)->cached; each; each = each->next) {
        each->key->references++;
        attach(&oldest_first, each->key, (attribute_value){0});
    }
    int status = MPI_SUCCESS;
    for (attribute *each = oldest_first.cached, *next; each; each = next) {
        next = each->next;
        status = copy_one(from, to, each->key, status);
        free(each);
    }
    return status;
}

// ---- Entry points

static int create_key(fs_kind kind, copy_function on_copy, delete_function on_delete, int *number,
                      void *extra_state) {
    FS_CHECK_POINTER(number);
    keyval *key = fs_allocate(sizeof *key);
    *number = (int)(intptr_t)fs_handle_create(FS_KIND_KEYVAL, key);
    *key = (keyval){*number, kind, on_copy, on_delete, extra_state, .references = 1};
    return MPI_SUCCESS;
}

// Delete callbacks often free their key, once for each object that had the attribute.
static int free_key(fs_kind kind, int *number) {
    FS_CHECK_POINTER(number);
    keyval *key;
    FS_TRY(key_from(kind, *number, &key));
    *number = MPI_KEYVAL_INVALID;
    if (key->freed) return MPI_SUCCESS;
    key->freed = true;
    release_key(key);
    return MPI_SUCCESS;
}

static int set_destructor(int number, void (*destructor)(void *extra_state)) {
    keyval *key;
    FS_TRY(any_key_from(number, &key));
    key->destructor = destructor;
    return MPI_SUCCESS;
}

FS_PROFILED(MPIX_Keyval_set_destructor);
int PMPIX_Keyval_set_destructor(int key, void (*destructor)(void *extra_state)) {
    return FS_CALL(FS_NO_OWNER, set_destructor(key, destructor));
}

static int set_attribute(fs_kind kind, const void *handle, int number, void *value) {
    fs_handle_attributes *attributes;
    keyval *key;
    FS_TRY(fs_attributes_from(kind, handle, &attributes));
    FS_TRY(key_from(kind, number, &key));
    key->references++;
    int status = MPI_SUCCESS;
    // Another thread may set the key while the old value's callback runs.
    for (attribute *old; status == MPI_SUCCESS && (old = *link_to(attributes, key)) && !old->dying;)
        status = detach(handle, attributes, old);
    if (status == MPI_SUCCESS)
        attach(attributes, key, (attribute_value){value});
    else
        release_key(key);
    return status;
}

int fs_attribute_get(fs_kind kind, fs_handle_attributes *attributes, int number, void **value,
                     int *flag) {
    keyval *key;
    FS_TRY(key_from(kind, number, &key));
    attribute *found = *link_to(attributes, key);
    if (found) *value = as_seen_in_c(&found->value);
    *flag = found != NULL;
    return MPI_SUCCESS;
}

static int delete_attribute(fs_kind kind, const void *handle, int number) {
    fs_handle_attributes *attributes;
    keyval *key;
    FS_TRY(fs_attributes_from(kind, handle, &attributes));
    FS_TRY(key_from(kind, number, &key));
    return detach(handle, attributes, *link_to(attributes, key));
}

#define KEYVAL_API(create_name, free_name, Object, kind, member)                                   \
    FS_API(create_name, MPI_##Object##_copy_attr_function *on_copy,                                \
           MPI_##Object##_delete_attr_function *on_delete, int *key, void *extra_state) {          \
        return FS_CALL(FS_NO_OWNER,                                                                \
                       create_key(kind, (copy_function){.member = on_copy},                        \
                                  (delete_function){.member = on_delete}, key, extra_state));      \
    }                                                                                              \
    FS_API(free_name, int *key) { return FS_CALL(FS_NO_OWNER, free_key(kind, key)); }

#define ATTRIBUTE_API(set_name, delete_name, Handle, kind)                                         \
    FS_API(set_name, Handle handle, int key, void *value) {                                        \
        return FS_CALL(handle, set_attribute(kind, handle, key, value));                           \
    }                                                                                              \
    FS_API(delete_name, Handle handle, int key) {                                                  \
        return FS_CALL(handle, delete_attribute(kind, handle, key));                               \
    }

KEYVAL_API(Comm_create_keyval, Comm_free_keyval, Comm, FS_KIND_COMM, comm)
KEYVAL_API(Type_create_keyval, Type_free_keyval, Type, FS_KIND_DATATYPE, type)
KEYVAL_API(Win_create_keyval, Win_free_keyval, Win, FS_KIND_WIN, win)
ATTRIBUTE_API(Comm_set_attr, Comm_delete_attr, MPI_Comm, FS_KIND_COMM)
ATTRIBUTE_API(Type_set_attr, Type_delete_attr, MPI_Datatype, FS_KIND_DATATYPE)
ATTRIBUTE_API(Win_set_attr, Win_delete_attr, MPI_Win, FS_KIND_WIN)

// The names from MPI-1.
KEYVAL_API(Keyval_create, Keyval_free, Comm, FS_KIND_COMM, comm)
ATTRIBUTE_API(Attr_put, Attr_delete, MPI_Comm, FS_KIND_COMM)

// ---- For Fortran bindings

static int make_key_fortran(int number) {
    keyval *key;
    FS_TRY(any_key_from(number, &key));
    key->is_fortran = true;
    return MPI_SUCCESS;
}

FS_PROFILED(MPIX_Keyval_set_fortran);
int PMPIX_Keyval_set_fortran(int key) { return FS_CALL(FS_NO_OWNER, make_key_fortran(key)); }

static int value_from(int object, int number, attribute_value **out) {
    fs_handle_attributes *attributes;
    keyval *key;
    FS_TRY(any_key_from(number, &key));
    FS_TRY(fs_attributes_from(key->kind, (const void *)(intptr_t)object, &attributes));
    attribute *found = *link_to(attributes, key);
    if (!found) return fs_error(MPI_ERR_KEYVAL, "the object has no attribute of key %d", number);
    *out = &found->value;
    return MPI_SUCCESS;
}

static int make_integer(int object, int number) {
    attribute_value *value;
    FS_TRY(value_from(object, number, &value));
    value->is_integer = true;
    return MPI_SUCCESS;
}

FS_PROFILED(MPIX_Attr_set_fortran);
int PMPIX_Attr_set_fortran(int object, int key) {
    return FS_CALL(FS_NO_OWNER, make_integer(object, key));
}

static int read_integer(int object, int number, MPI_Aint *integer) {
    attribute_value *value;
    FS_CHECK_POINTER(integer);
    FS_TRY(value_from(object, number, &value));
    *integer = (MPI_Aint)value->word;
    return MPI_SUCCESS;
}

FS_PROFILED(MPIX_Attr_get_fortran);
int PMPIX_Attr_get_fortran(int object, int key, MPI_Aint *value) {
    return FS_CALL(FS_NO_OWNER, read_integer(object, key, value));
}

// Handles of the objects that users make. A handle is a 31-bit number, its kind and a serial
// number, never an address: garbage and freed handles are refused without touching memory, and
// every handle is its own Fortran integer.
#ifndef FS_MPI_HANDLE_H
#define FS_MPI_HANDLE_H

#include "core/base.h"

#include <mpi.h>

typedef enum {
    FS_KIND_NONE,
    FS_KIND_COMM,
    FS_KIND_DATATYPE,
    FS_KIND_ERRHANDLER,
    FS_KIND_FILE,
    FS_KIND_GROUP,
    FS_KIND_INFO,
    FS_KIND_KEYVAL,
    FS_KIND_MESSAGE,
    FS_KIND_OP,
    FS_KIND_REQUEST,
    FS_KIND_SESSION,
    FS_KIND_WIN,
    FS_KIND_CVAR_HANDLE,
    FS_KIND_PVAR_HANDLE,
    FS_KIND_PVAR_SESSION,
    FS_KINDS,
} fs_kind;

enum { FS_HANDLE_SERIAL_BITS = 27 };

// A handle's low bits choose its slot. A vacant slot holds a value that would choose another.
typedef struct {
    uintptr_t handle;
    void *object;
} fs_handle_slot;

// Changed under the engine lock, and read without it by the fast paths. An outgrown array is kept,
// so a reader that holds one is still safe.
typedef struct {
    fs_handle_slot *_Atomic slots;
    _Atomic size_t mask; // the number of slots, less one
} fs_handle_table;

extern FS_INTERNAL fs_handle_table fs_handle_tables[FS_KINDS];

// The object, or NULL for a predefined, null, freed or foreign handle. Without the engine lock it
// may also miss a live one, while another thread makes the table grow: ask again under the lock.
static inline void *fs_handle_find(fs_kind kind, const void *handle) {
    fs_handle_table *table = &fs_handle_tables[kind];
    // Both acquires pair with the releases in the table's growth: first the array, then its mask.
    size_t index = (uintptr_t)handle & atomic_load_explicit(&table->mask, memory_order_acquire);
    const fs_handle_slot *slot = &atomic_load_explicit(&table->slots, memory_order_acquire)[index];
    // The user orders the making of a handle before its use, and that before its freeing. A stale
    // mask may choose a slot that is changing, but no value that it takes is this handle.
    if (FS_UNLIKELY(slot->handle != (uintptr_t)handle)) return NULL;
    if (!slot->object) __builtin_unreachable(); // spares the caller a second test
    return slot->object;
}

// `object` is not NULL.
void *fs_handle_create(fs_kind kind, void *object);
// The handle must have no cached attribute or error handler any more.
void fs_handle_destroy(const void *handle);

// The kind of a live handle, or of MPI_COMM_WORLD or MPI_COMM_SELF; else FS_KIND_NONE.
fs_kind fs_handle_kind(const void *handle);

// The error for a handle that was not found: it names the kind, and has that kind's class.
int fs_handle_invalid(fs_kind kind, const void *handle) __attribute__((cold));

// What users hang on a handle, which the layers below never see.
typedef struct {
    char *name;
    MPI_Errhandler errhandler;   // NULL until one is set
    struct fs_attribute *cached; // what the user has cached under keys, newest first
    // Only for a datatype, whose handle outlives MPI_Type_free while a reduction may pass it on.
    unsigned reductions;
    bool is_freed;
} fs_handle_attributes;

// The attributes of a valid handle, predefined or not. They are made on first use, and do not move.
fs_handle_attributes *fs_attributes_of(const void *handle);
// Whether they have been made.
bool fs_has_attributes(const void *handle);

#endif

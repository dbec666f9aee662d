#include "mpi/handle.h"

#include "core/error.h"
#include "core/map.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 64, LAST_PREDEFINED = 4095 };
#define SLOT_MASK (((uintptr_t)1 << FS_HANDLE_SLOT_BITS) - 1)

fs_handle_table fs_handle_tables[FS_KINDS];

static struct free_slots {
    uint32_t *stack; // as long as the table
    size_t count;
    void *outgrown[FS_HANDLE_SLOT_BITS];
    size_t growths;
} free_slots[FS_KINDS];

static fs_map annexes;

static const struct {
    const char *noun;
    int error_class;
    const void *null;
} kinds[FS_KINDS] = {
    [FS_KIND_COMM] = {"communicator", MPI_ERR_COMM, MPI_COMM_NULL},
    [FS_KIND_DATATYPE] = {"datatype", MPI_ERR_TYPE, MPI_DATATYPE_NULL},
    [FS_KIND_ERRHANDLER] = {"error handler", MPI_ERR_ERRHANDLER, MPI_ERRHANDLER_NULL},
    [FS_KIND_FILE] = {"file", MPI_ERR_FILE, MPI_FILE_NULL},
    [FS_KIND_GROUP] = {"group", MPI_ERR_GROUP, MPI_GROUP_NULL},
    [FS_KIND_INFO] = {"info", MPI_ERR_INFO, MPI_INFO_NULL},
    [FS_KIND_KEYVAL] = {"attribute key", MPI_ERR_KEYVAL, NULL},
    [FS_KIND_MESSAGE] = {"message", MPI_ERR_REQUEST, MPI_MESSAGE_NULL},
    [FS_KIND_OP] = {"operation", MPI_ERR_OP, MPI_OP_NULL},
    [FS_KIND_REQUEST] = {"request", MPI_ERR_REQUEST, MPI_REQUEST_NULL},
    [FS_KIND_SESSION] = {"session", MPI_ERR_SESSION, MPI_SESSION_NULL},
    [FS_KIND_WIN] = {"window", MPI_ERR_WIN, MPI_WIN_NULL},
};

// Doubles a full table.
static void grow(fs_kind kind) {
    fs_handle_table *table = &fs_handle_tables[kind];
    struct free_slots *spare = &free_slots[kind];
    size_t old = table->capacity, capacity = old ? 2 * old : FIRST_CAPACITY;
    if (old > SLOT_MASK) fs_fatal("more than %zu %s handles exist at once", old, kinds[kind].noun);

    void *_Atomic *objects = fs_allocate_zeroed(capacity, sizeof *objects);
    for (size_t slot = 0; slot < old; slot++) atomic_init(&objects[slot], table->objects[slot]);
    spare->outgrown[spare->growths++] = (void *)table->objects;
    atomic_store_explicit(&table->objects, objects, memory_order_release);
    atomic_store_explicit(&table->capacity, capacity, memory_order_release);

    spare->stack = fs_reallocate(spare->stack, capacity, sizeof *spare->stack);
    for (size_t slot = capacity; slot-- > old;) spare->stack[spare->count++] = (uint32_t)slot;
}

void *fs_handle_create(fs_kind kind, void *object) {
    fs_handle_table *table = &fs_handle_tables[kind];
    struct free_slots *spare = &free_slots[kind];
    if (spare->count == 0) grow(kind);
    uintptr_t slot = spare->stack[--spare->count];
    atomic_store_explicit(&table->objects[slot], object, memory_order_relaxed);
    return (void *)((uintptr_t)kind << FS_HANDLE_SLOT_BITS | slot);
}

void fs_handle_destroy(const void *handle) {
    uintptr_t kind = (uintptr_t)handle >> FS_HANDLE_SLOT_BITS, slot = (uintptr_t)handle & SLOT_MASK;
    fs_handle_table *table = &fs_handle_tables[kind];
    struct free_slots *spare = &free_slots[kind];
    atomic_store_explicit(&table->objects[slot], NULL, memory_order_relaxed);
    spare->stack[spare->count++] = (uint32_t)slot;

    fs_annex *annex = kind == FS_KIND_REQUEST ? NULL : fs_map_find(&annexes, (uintptr_t)handle);
    if (!annex) return;
    fs_map_remove(&annexes, (uintptr_t)handle);
    free(annex->name);
    free(annex);
}

fs_kind fs_handle_kind(const void *handle) {
    if (handle == MPI_COMM_WORLD || handle == MPI_COMM_SELF) return FS_KIND_COMM;
    uintptr_t kind = (uintptr_t)handle >> FS_HANDLE_SLOT_BITS;
    return kind < FS_KINDS && fs_handle_find((fs_kind)kind, handle) ? (fs_kind)kind : FS_KIND_NONE;
}

int fs_handle_invalid(fs_kind kind, const void *handle) {
    const char *noun = kinds[kind].noun;
    int error_class = kinds[kind].error_class;
    if (handle == kinds[kind].null) return fs_error(error_class, "the %s handle is null", noun);
    return fs_error(error_class, "%#zx is not a valid %s handle%s", (size_t)handle, noun,
                    (uintptr_t)handle > LAST_PREDEFINED ? ", or was freed" : " here");
}

fs_annex *fs_handle_annex(const void *handle) {
    fs_annex *annex = fs_map_find(&annexes, (uintptr_t)handle);
    if (!annex) fs_map_set(&annexes, (uintptr_t)handle, annex = FS_NEW(fs_annex));
    return annex;
}

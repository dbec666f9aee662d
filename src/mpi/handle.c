// Each kind takes its serial numbers in turn, round and round, and skips two sorts: those whose
// slot is taken, and those that were freed less than half a round before their turn. A table is at
// most half full, so about half of the numbers in any stretch are issued. Hence a quarter of a
// round of other handles comes between the freeing of a value and its return, however long it had
// lived.
#include "mpi/handle.h"

#include "core/error.h"
#include "core/map.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 64, LAST_PREDEFINED = 4095, SERIALS = 1 << FS_HANDLE_SERIAL_BITS };

_Static_assert(FS_KINDS - 1 <= INT32_MAX / SERIALS, "a handle is a positive int");

// What the slot that an index or a handle chooses holds when it is vacant.
#define VACANT(index)                                                                              \
    { ~(uintptr_t)(index), NULL }

// What a kind has before its first handle. It is never written.
static fs_handle_slot no_slots[] = {VACANT(0), VACANT(1)};

fs_handle_table fs_handle_tables[FS_KINDS] = {
    [0 ... FS_KINDS - 1] = {no_slots, FS_LENGTH(no_slots) - 1}};

// The rest of each table, under the engine lock.
static struct issuer {
    size_t live, capacity;
    uint32_t next_serial;
    // The handles to skip once. All were live at one time, half a round ago, which bounds them.
    fs_map just_freed;
    void *outgrown[FS_HANDLE_SERIAL_BITS];
    size_t growths;
} issuers[FS_KINDS];

static fs_map attributes_by_handle;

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
    [FS_KIND_CVAR_HANDLE] = {"control variable", MPI_T_ERR_INVALID_HANDLE, NULL},
    [FS_KIND_PVAR_HANDLE] = {"performance variable", MPI_T_ERR_INVALID_HANDLE, NULL},
    [FS_KIND_PVAR_SESSION] = {"performance session", MPI_T_ERR_INVALID_SESSION, NULL},
};

static fs_handle_slot *slot_of(fs_kind kind, uintptr_t handle) {
    fs_handle_slot *slots =
        atomic_load_explicit(&fs_handle_tables[kind].slots, memory_order_relaxed);
    return &slots[handle & (issuers[kind].capacity - 1)];
}

// Handles that had different slots still do when one more of their bits counts.
static FS_NOINLINE void grow(fs_kind kind) {
    fs_handle_table *table = &fs_handle_tables[kind];
    struct issuer *issuer = &issuers[kind];
    size_t capacity = issuer->capacity ? 2 * issuer->capacity : FIRST_CAPACITY;
    fs_handle_slot *old = table->slots, *slots = fs_allocate(capacity * sizeof *slots);
    for (size_t index = 0; index < capacity; index++) slots[index] = (fs_handle_slot)VACANT(index);
    for (const fs_handle_slot *each = old; each < old + issuer->capacity; each++)
        if (each->object) slots[each->handle & (capacity - 1)] = *each;
    issuer->outgrown[issuer->growths++] = old;
    issuer->capacity = capacity;
    atomic_store_explicit(&table->slots, slots, memory_order_release);
    atomic_store_explicit(&table->mask, capacity - 1, memory_order_release);
}

// The largest table has a slot for every serial number, and may fill up.
static void make_room(fs_kind kind) {
    const struct issuer *issuer = &issuers[kind];
    if (issuer->capacity < SERIALS)
        grow(kind);
    else if (issuer->live == SERIALS)
        fs_fatal("more than %d %s handles exist at once", SERIALS, kinds[kind].noun);
}

static uintptr_t next_free_handle(fs_kind kind) {
    struct issuer *issuer = &issuers[kind];
    for (;;) {
        uintptr_t handle = (uintptr_t)kind * SERIALS + issuer->next_serial++ % SERIALS;
        if (FS_UNLIKELY(issuer->just_freed.count) && fs_map_find(&issuer->just_freed, handle))
            fs_map_remove(&issuer->just_freed, handle);
        else if (FS_LIKELY(!slot_of(kind, handle)->object))
            return handle;
    }
}

void *fs_handle_create(fs_kind kind, void *object) {
    struct issuer *issuer = &issuers[kind];
    if (FS_UNLIKELY(issuer->live >= issuer->capacity / 2)) make_room(kind);
    issuer->live++;
    uintptr_t handle = next_free_handle(kind);
    *slot_of(kind, handle) = (fs_handle_slot){handle, object};
    return (void *)handle;
}

void fs_handle_destroy(const void *handle) {
    uintptr_t value = (uintptr_t)handle;
    fs_kind kind = (fs_kind)(value / SERIALS);
    struct issuer *issuer = &issuers[kind];
    *slot_of(kind, value) = (fs_handle_slot)VACANT(value);
    issuer->live--;
    size_t steps_to_its_turn = (value - issuer->next_serial) % SERIALS;
    if (FS_UNLIKELY(steps_to_its_turn < SERIALS / 2))
        fs_map_set(&issuer->just_freed, value, (void *)handle);

    fs_handle_attributes *attributes =
        kind == FS_KIND_REQUEST ? NULL : fs_map_find(&attributes_by_handle, (uintptr_t)handle);
    if (!attributes) return;
    fs_map_remove(&attributes_by_handle, (uintptr_t)handle);
    free(attributes->name);
    free(attributes);
}

fs_kind fs_handle_kind(const void *handle) {
    if (handle == MPI_COMM_WORLD || handle == MPI_COMM_SELF) return FS_KIND_COMM;
    uintptr_t kind = (uintptr_t)handle / SERIALS;
    return kind < FS_KINDS && fs_handle_find((fs_kind)kind, handle) ? (fs_kind)kind : FS_KIND_NONE;
}

int fs_handle_invalid(fs_kind kind, const void *handle) {
    const char *noun = kinds[kind].noun;
    int error_class = kinds[kind].error_class;
    if (handle == kinds[kind].null) return fs_error(error_class, "the %s handle is null", noun);
    return fs_error(error_class, "%#zx is not a valid %s handle%s", (size_t)handle, noun,
                    (uintptr_t)handle > LAST_PREDEFINED ? ", or was freed" : " here");
}

fs_handle_attributes *fs_attributes_of(const void *handle) {
    fs_handle_attributes *attributes = fs_map_find(&attributes_by_handle, (uintptr_t)handle);
    if (!attributes)
        fs_map_set(&attributes_by_handle, (uintptr_t)handle,
                   attributes = FS_NEW(fs_handle_attributes));
    return attributes;
}

bool fs_has_attributes(const void *handle) {
    return fs_map_find(&attributes_by_handle, (uintptr_t)handle);
}

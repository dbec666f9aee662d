// One operation that has been put off, and the order in which several are issued.
#ifndef FS_OSC_HOSTILE_DELAYED_H
#define FS_OSC_HOSTILE_DELAYED_H

#include "core/span.h"
#include "osc/fragment/operation.h"

typedef struct {
    fs_osc_operation operation; // holds a reference on the type of each buffer that it uses
    ptrdiff_t displacement;
    fs_span touched;
    uint64_t serial, delayed_ns;
    void *copy; // of the origin buffer, which the operation then reads in its place; or NULL
    size_t copy_bytes;
    bool is_due;
} fs_delayed;

// ---- delayed.c

void fs_delayed_retain_types(const fs_delayed *delayed);
// Frees the origin buffer for the program, by a copy. Returns false if memory is too short for
// that.
bool fs_delayed_copy_origin(fs_delayed *delayed);
// For one that is complete here, or that is dropped.
void fs_delayed_release(fs_delayed *delayed);

// ---- shuffle.c

uint64_t fs_hostile_random(uint64_t *state);

// Moves the operations that are due from `list`, oldest first, to `taken`, in an order that the
// standard allows. Earlier accumulates that must precede one of them go too. Returns how many
// moved; the others close ranks. `waived` is a window's waived_orderings.
size_t fs_delayed_take_due(fs_delayed *list, size_t count, unsigned waived, uint64_t *random,
                           fs_delayed *taken);

#endif

#include "model.h"

#include "../common/job.h"

#include <stdlib.h>
#include <string.h>

enum { WINDOW, SENT, FETCHED, COMPARED, BUFFERS };

origin_buffers origin_buffers_create(const pattern *p) {
    size_t bytes = p->origin.bytes;
    return (origin_buffers){
        .sent = p->operation != GET ? allocate(bytes, 1) : NULL,
        .fetched = fetches(p->operation) ? allocate(bytes, 1) : NULL,
        .compared = p->operation == COMPARE_AND_SWAP ? allocate(bytes, 1) : NULL,
    };
}

void origin_buffers_free(origin_buffers *b) {
    free(b->sent);
    free(b->fetched);
    free(b->compared);
}

// ---- Before an epoch

static void fill(const pattern *p, int owner, int buffer, void *memory) {
    size_t bytes = buffer == WINDOW ? p->target.bytes : p->origin.bytes;
    if (memory) element_fill(p->element, memory, bytes, (word)owner * BUFFERS + (word)buffer);
}

void model_fill_window(const pattern *p, int owner, void *window) {
    fill(p, owner, WINDOW, window);
}

void model_fill_origin(const pattern *p, int origin, const void *target_window, origin_buffers *b) {
    fill(p, origin, SENT, b->sent);
    fill(p, origin, FETCHED, b->fetched);
    fill(p, origin, COMPARED, b->compared);
    if (!b->compared) return;

    // Every other compare-and-swap is to succeed.
    size_t extent = p->element->extent;
    for (int call = 0; call < p->calls; call += 2)
        memcpy(b->compared + (size_t)p->origin.slot_starts[call] * extent,
               (const char *)target_window + (size_t)p->target.slot_starts[call] * extent, extent);
}

// ---- An epoch

// A position in one call's blocks.
typedef struct {
    const layout *layout;
    int slot_start, block, done; // `done` elements of the block lie behind it
} cursor;

static int left_in_block(const cursor *c) { return c->layout->lengths[c->block] - c->done; }

// Returns the element of the buffer at which it stood.
static size_t advance(cursor *c, int count) {
    int position = c->slot_start + c->layout->starts[c->block] + c->done;
    c->done += count;
    if (left_in_block(c) == 0) *c = (cursor){c->layout, c->slot_start, c->block + 1};
    return (size_t)position;
}

// `count` elements that are adjacent on both sides, `at` bytes into the origin's buffers.
static void apply(const pattern *p, origin_buffers *b, size_t at, char *target, size_t count) {
    const element *e = p->element;
    if (b->fetched) element_combine(e, REPLACE, b->fetched + at, target, count);
    if (b->compared && memcmp(b->compared + at, target, e->extent) != 0) return;
    if (b->sent) element_combine(e, p->reduction, target, b->sent + at, count);
}

void model_run_epoch(const pattern *p, origin_buffers *b, void *target_window) {
    size_t extent = p->element->extent;
    for (int call = 0; call < p->calls; call++) {
        cursor origin = {&p->origin.layout, p->origin.slot_starts[call]};
        cursor target = {&p->target.layout, p->target.slot_starts[call]};
        while (origin.block < origin.layout->blocks) {
            int count = left_in_block(&origin);
            if (count > left_in_block(&target)) count = left_in_block(&target);
            apply(p, b, advance(&origin, count) * extent,
                  (char *)target_window + advance(&target, count) * extent, (size_t)count);
        }
    }
}

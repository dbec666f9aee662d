// Writes to one of our own standard streams, without ever waiting long for its reader.
#ifndef MPIEXEC_SINK_H
#define MPIEXEC_SINK_H

#include "events.h"

typedef struct sink {
    watch room;
    char *queue;
    size_t written, queued, capacity;
    int failure; // the errno value of the write that failed; from then on all text is dropped
    void (*caught_up)(struct sink *self);
} sink;

// `caught_up` is called from the event loop, when a sink that was behind no longer is.
void sink_open(sink *out, int descriptor, void (*caught_up)(sink *self));
void sink_add(sink *out, const char *text, size_t bytes);
// Writes what the reader takes now. The event loop writes the rest.
void sink_flush(sink *out);

static inline bool sink_is_behind(const sink *out) { return out->queued > 0; }

#endif

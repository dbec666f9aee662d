// Forwards the ranks' output in whole lines, so that they do not interleave.
#ifndef MPIEXEC_OUTPUT_H
#define MPIEXEC_OUTPUT_H

#include "events.h"

typedef struct {
    watch source;
    int destination, rank;
    char *held; // the start of an unfinished line
    size_t held_bytes;
    bool mid_line; // part of an overlong line has been written, with its tag
} output_stream;

// `source` is the reading end of a pipe.
void output_start(output_stream *stream, int source, int destination, int rank);
// Forwards all that the pipe holds now, and closes it.
void output_finish(output_stream *stream);

#endif

// Forwards the ranks' output, so that their lines do not interleave and their prompts still show.
#ifndef MPIEXEC_OUTPUT_H
#define MPIEXEC_OUTPUT_H

#include "events.h"

typedef struct output_stream {
    watch source;
    struct destination *destination;
    struct destination *copy; // a file that gets the text as well, or NULL
    int rank;
    char *held; // the start of an unfinished line
    size_t held_bytes;
    timeout hold;  // how much longer that waits for the rest
    bool mid_line; // part of the current line has been forwarded
    bool is_waiting;
    TAILQ_ENTRY(output_stream) link; // while it waits for its destination
} output_stream;

// Exits if a file that the options name cannot be written.
void output_open(void);
// Whether the options ask for more than passing the text on.
bool output_is_altered(void);

// `source` is the reading end of a pipe, and `target` is STDOUT_FILENO or STDERR_FILENO.
void output_start(output_stream *stream, int source, int target, int rank);
// Takes all that the pipe holds now, and closes it.
void output_finish(output_stream *stream);

// A line of our own on standard error. Unlike warnx, it keeps its place and does not block.
void output_say(const char *format, ...) FS_PRINTF(1);

// Whether some output has yet to be written, which the event loop does.
bool output_is_pending(void);
// The errno value with which some output was lost, or 0.
int output_failure(void);

#endif

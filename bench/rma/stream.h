// A stream is one thread's operations on one target. Each operation of a burst has a slot of its
// own, so that none conflict. Those that update a word all add sent_word(target, index) to it.
#ifndef BENCH_STREAM_H
#define BENCH_STREAM_H

#include "../common/window.h"

// How the data lies in the target's window.
typedef struct {
    size_t words; // of one slot
    size_t block; // words after which comes a gap of as many; 0 for no gaps
    int slots;    // of one stream
} slot_layout;

// The place in the window of the data's word `index`.
size_t layout_position(const slot_layout *l, size_t index);

typedef struct {
    rma_operation operation;
    slot_layout layout;
    MPI_Win win;
    int target;
    size_t first;          // the index of its first word in the data of all streams
    MPI_Aint start, pitch; // the displacement of the first slot, and from one to the next
    MPI_Datatype target_type;
    int target_count;
    word *sent, *fetched;
    word *guess, *swap; // the arguments of a compare-and-swap
    long missed_swaps;  // not counting the last burst's
} stream;

// `number` says which of the origin's streams this is.
stream stream_create(const window *w, rma_operation operation, slot_layout layout, int target,
                     int number);
void stream_free(stream *s);

void stream_issue_burst(stream *s);

// Of a stream with one slot.
long stream_missed_swaps(const stream *s);
// Verifies what the last burst fetched, given how often we and other origins updated each word.
void stream_verify_origin(const stream *s, long our_updates, long other_updates);
// Verifies the window of a target whose words were all updated that many times.
void stream_verify_target(const window *w, rma_operation operation, const slot_layout *l,
                          long updates);

#endif

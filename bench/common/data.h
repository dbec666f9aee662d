// The data that tests move, and its verification.
#ifndef BENCH_DATA_H
#define BENCH_DATA_H

#include <mpi.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// All data is words, so that every operation applies to it and sums are exact.
typedef uint64_t word;
#define WORD_TYPE MPI_UINT64_T

word scramble(word value);

// What a rank's window holds at first.
word initial_word(int owner, size_t index);
// What is sent to a rank. Never 0, and small enough for sums of it not to wrap.
word sent_word(int target, size_t index);

// Prints this rank's first mismatch in a trial.
void verify_word(const char *what, size_t index, word found, word expected);
// Collective. Whether all words were right on all ranks since the last call.
bool data_was_right(void);

#endif

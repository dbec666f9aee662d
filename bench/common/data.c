#include "data.h"

#include "job.h"

#include <inttypes.h>
#include <stdio.h>

static bool found_mismatch;

// The finaliser of SplitMix64.
word scramble(word value) {
    value += 0x9e3779b97f4a7c15U;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27) * 0x94d049bb133111ebU;
    return value ^ value >> 31;
}

word initial_word(int owner, size_t index) { return scramble(((word)owner << 40) + index); }

word sent_word(int target, size_t index) { return scramble(initial_word(target, index)) >> 40 | 1; }

void verify_word(const char *what, size_t index, word found, word expected) {
    if (found == expected || found_mismatch) return;
    found_mismatch = true;
    fprintf(stderr, "%s: rank %d: word %zu of %s is %#" PRIx64 ", not %#" PRIx64 "\n", program_name,
            rank, index, what, found, expected);
}

bool data_was_right(void) {
    int is_right = !found_mismatch;
    found_mismatch = false;
    MPI_Allreduce(MPI_IN_PLACE, &is_right, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    return is_right;
}

// What every fuzz target uses.
#ifndef FS_TESTS_FUZZ_H
#define FS_TESTS_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// A failure must be a crash, for the fuzzer to keep its input.
#define REQUIRE(condition) ((condition) ? (void)0 : (fputs(#condition "\n", stderr), abort()))

typedef struct {
    const uint8_t *next;
    size_t left;
} fuzz_input;

// What the input lacks reads as zeros.
static inline void fuzz_take(fuzz_input *input, void *out, size_t bytes) {
    size_t taken = bytes < input->left ? bytes : input->left;
    memset(out, 0, bytes);
    memcpy(out, input->next, taken);
    input->next += taken;
    input->left -= taken;
}

#endif

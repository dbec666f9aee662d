#include "io/coverage.h"

static void mark_block(uint64_t *bits, size_t first, size_t last) {
    uint64_t mask = UINT64_MAX << first % 64;
    for (size_t word = first / 64; word < last / 64; word++, mask = UINT64_MAX) bits[word] |= mask;
    bits[last / 64] |= mask & UINT64_MAX >> (63 - last % 64);
}

void fs_coverage_mark(uint64_t *bits, ptrdiff_t origin, const fs_run *runs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        fs_run run = runs[i];
        for (size_t first = (size_t)(origin + run.offset); run.count--; first += (size_t)run.stride)
            mark_block(bits, first, first + run.length - 1);
    }
}

size_t fs_coverage_find(const uint64_t *bits, size_t from, size_t end, bool marked) {
    for (; from < end; from = (from | 63) + 1) {
        uint64_t found = (marked ? bits[from / 64] : ~bits[from / 64]) >> from % 64;
        if (found) return FS_MIN(from + (size_t)__builtin_ctzll(found), end);
    }
    return end;
}

// What every multi-rank test uses. A test is a program whose first lines tell tests/run how to
// start it, and whose main is test_start(), some checks, and `return test_finish()`.
#ifndef FS_TESTS_CHECK_H
#define FS_TESTS_CHECK_H

#include <mpi.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

enum { TEST_SKIPPED = 77 };

static int rank, ranks, left, right;
// Names the variant under way in a failure's message.
static _Thread_local const char *test_context = "";

__attribute__((format(printf, 3, 4))) static inline _Noreturn void
test_fail(const char *file, int line, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s:%d: rank %d %s: %s\n", file, line, rank, test_context, text);
    _Exit(1);
}

#define CHECK(condition) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, "%s", #condition))

static inline void test_equal(const char *file, int line, const char *what, long long got,
                              long long expected) {
    if (got != expected) test_fail(file, line, "%s is %lld, not %lld", what, got, expected);
}
#define CHECK_EQUAL(got, expected)                                                                 \
    test_equal(__FILE__, __LINE__, #got, (long long)(got), (long long)(expected))

static inline int test_class_of(int code) {
    int error_class = -1;
    MPI_Error_class(code, &error_class);
    return error_class;
}
#define CHECK_ERROR(call, error_class)                                                             \
    test_equal(__FILE__, __LINE__, "the class of " #call, test_class_of(call), error_class)

static inline void test_start_threads(int level) {
    int provided;
    MPI_Init_thread(NULL, NULL, level, &provided);
    CHECK(provided >= level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    left = (rank + ranks - 1) % ranks;
    right = (rank + 1) % ranks;
}

static inline void test_start(void) { test_start_threads(MPI_THREAD_SINGLE); }

static inline int test_finish(void) { return MPI_Finalize(); }

// Every rank returns this from main instead of test_finish.
static inline int test_skip(const char *why) {
    if (rank == 0) printf("%s\n", why);
    fflush(stdout);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return TEST_SKIPPED;
}

// A number from the environment, for a longer or a different run of a seeded test.
static inline long test_setting(const char *name, long fallback) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 0) : fallback;
}

// FARSIDE_HOSTILE forgives nothing that the standard forbids, and issues nothing early.
static inline bool test_is_hostile(void) {
    const char *seed = getenv("FARSIDE_HOSTILE");
    return seed && *seed;
}

// SplitMix64: the same sequence from the same seed on every machine.
static inline uint64_t test_random(uint64_t *state) {
    uint64_t value = *state += 0x9e3779b97f4a7c15U;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27) * 0x94d049bb133111ebU;
    return value ^ value >> 31;
}

#endif

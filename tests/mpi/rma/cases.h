// For tests that consist of named cases. An argument to the program runs only the case of that
// name.
#ifndef FS_TESTS_CASES_H
#define FS_TESTS_CASES_H

#include "../check.h"

static const char *chosen_case;
static bool has_run_a_case;

static inline void cases_start(int argc, char **argv, int thread_level) {
    chosen_case = argc > 1 ? argv[1] : NULL;
    test_start_threads(thread_level);
}

// Prints the name, so that the output of a test that hangs ends with the case at fault.
static inline bool case_begins(const char *name) {
    if (chosen_case && strcmp(chosen_case, name) != 0) return false;
    has_run_a_case = true;
    if (rank == 0) printf("%s\n", name);
    fflush(stdout);
    return true;
}

// Calls a function as the case of the same name.
#define RUN_CASE(function, ...) (case_begins(#function) ? function(__VA_ARGS__) : (void)0)

static inline int cases_finish(void) {
    if (!has_run_a_case) test_fail(__FILE__, __LINE__, "no case is named %s", chosen_case);
    return test_finish();
}

#endif

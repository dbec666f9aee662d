// The command line.
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "trial.h"

enum { MOST_SIZES = 64 };

typedef enum { TABLE, CSV, JSON, FORMATS } report_format;

typedef struct {
    set tests, flavors, sync_modes;
    set operations; // none: each test's usual ones
    size_t sizes[MOST_SIZES];
    int size_count;
    size_t block;
    int threads;
    double seconds;
    report_format format;
    bool shows_paths, wants_help;
} command_line;

extern command_line options;

// Returns NULL, or what is wrong. It runs before MPI starts, since it decides the thread level.
const char *options_parse(int count, char **words);
void options_print_help(void);

#endif

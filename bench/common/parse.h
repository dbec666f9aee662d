// Names and numbers on a command line.
#ifndef BENCH_PARSE_H
#define BENCH_PARSE_H

#include "choices.h"

#include <stddef.h>

// The choices of an axis. They may be the first members of larger entries.
typedef struct {
    const char *noun;
    const void *entries;
    size_t entry_size;
    int count;
} axis;

#define AXIS(noun, array, count) ((axis){noun, array, sizeof *(array), count})
#define OPERATION_AXIS AXIS("operation", operations, OPERATIONS)
#define WINDOW_AXIS AXIS("window", flavors, FLAVORS)

void print_choices(const char *title, axis a);

char *trim(char *text);
// MPI's own spelling, such as Lock_all, works too.
bool is_name(const char *typed, const char *name);

// Complaints are appended to this, and return false.
extern char mistake[1024];
__attribute__((format(printf, 1, 2))) bool complain(const char *format, ...);
// For the ':' or '?' that getopt_long returned.
bool complain_of_option(int option, const char *last_word);

// These complain of text that they cannot take.
bool take_choice(axis a, const char *name, int *index);
bool take_number(const char *what, char *text, double least, double most, double *number);
bool take_integer(const char *what, char *text, int least, int most, int *integer);
// The value of --time, which is in milliseconds.
bool take_time(char *text, double *seconds);

#endif

// Every option: its names, and what it does.
#ifndef MPIEXEC_OPTION_TABLE_H
#define MPIEXEC_OPTION_TABLE_H

#include "options.h"

// An option as it was given.
typedef struct {
    const char *typed;  // with its dashes
    char *value;        // NULL if it takes none
    char ***rest;       // the words after it, for an option that takes more
    const char *detail; // from the table
    command_line *job;
    application *program;
} option_use;

typedef struct {
    const char *names; // with spaces between them
    bool has_value;
    void (*take)(const option_use *use);
    const char *detail; // what tells the options apart that share a function
} option;

// Both end with an entry that has no names. Those of the first may be abbreviated.
extern const option own_options[], borrowed_options[];

// The options that were taken and have no effect, as they were typed; "" if there are none.
const char *ignored_options(void);

// SECONDS, MINUTES:SECONDS or HOURS:MINUTES:SECONDS.
int seconds_in(const char *source, const char *text);

#endif

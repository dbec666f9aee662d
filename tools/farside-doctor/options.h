// The command line.
#ifndef DOCTOR_OPTIONS_H
#define DOCTOR_OPTIONS_H

#include "core/text.h"

typedef struct {
    bool help, json;
    double timeout_s;
    double slow_factor;
    bool has_slow_factor;   // from the user, who then wants speeds compared even on shared cores
    uint64_t least_memlock; // in bytes
} doctor_options;

// Constant once it is parsed.
extern doctor_options options;
extern const char options_usage[];

bool options_parse(int argc, char **argv, fs_text *mistake);

#endif

// The command line.
#ifndef MPIEXEC_OPTIONS_H
#define MPIEXEC_OPTIONS_H

#include "core/info.h"
#include "hosts.h"

enum { EXIT_USAGE = 2, RANKS_MAX = 1 << 20 };

// One of the programs between the colons.
typedef struct {
    int ranks;
    char **arguments; // ends with NULL
    const char *directory;
    fs_info *environment;
} application;

typedef enum { BIND_IF_RANKS_FIT, BIND_TO_CORE, BIND_TO_NUMA, BIND_TO_NONE } binding_policy;

typedef struct {
    application *applications;
    int application_count;
    int ranks;
    fs_info *environment; // for every application
    binding_policy binding;
    bool map_by_numa, report_bindings;
    bool tag_output;
    bool mpich_abi;
    host_list hosts; // empty for this host
} command_line;

extern command_line options;

// Exits after --help and --version, and on a mistake.
void options_parse(int count, char **words);

// Sets the variables in this process.
void export_variables(const fs_info *variables);

#endif

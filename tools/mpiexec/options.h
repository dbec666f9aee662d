// What the command line asks for.
#ifndef MPIEXEC_OPTIONS_H
#define MPIEXEC_OPTIONS_H

#include "core/info.h"
#include "hosts.h"
#include "policy.h"
#include "usage.h"

enum { NO_RANK = -1 };

typedef enum { INHERIT_AS_THE_JOB_DOES, INHERIT_ALL, INHERIT_NOTHING } inheritance_rule;

// One of the programs between the colons.
typedef struct {
    int ranks;        // 0 until the hosts are known, if no option says
    char **arguments; // ends with NULL
    const char *directory, *search_path;
    fs_info *environment;
    inheritance_rule inheritance;
} application;

typedef enum { RANK_OUTPUT, RANK_ERRORS, RANK_STREAMS } rank_stream;

// The texts are patterns, or NULL.
typedef struct {
    const char *tag;
    const char *files[RANK_STREAMS];
    bool files_are_copies; // of what still goes to our own streams
    bool merges;           // the ranks' errors into their output
} output_options;

typedef struct {
    application *applications;
    int application_count;
    int ranks;
    fs_info *environment; // for every application
    inheritance_rule inheritance;
    host_list hosts; // empty for this host
    placement_policy placement;
    output_options output;
    int input_rank;
    int timeout_s; // 0 for none
    bool mpich_abi, is_quiet;
} command_line;

extern command_line options;

// Exits after --help and --version, and on a mistake.
void options_parse(char **words);

#endif

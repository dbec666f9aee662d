#include "handover.h"

#include "options.h"

#include <err.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct {
    const char *hydra, *srun;
} bindings[] = {[BIND_TO_CORE] = {"core", "cores"},
                [BIND_TO_NUMA] = {"numa", "ldoms"},
                [BIND_TO_NONE] = {"none", "none"}};

typedef struct {
    char **words; // ends with NULL
    size_t count;
} command;

FS_PRINTF(2) static void add(command *line, const char *format, ...) {
    line->words = fs_reallocate(line->words, line->count + 2, sizeof *line->words);
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&line->words[line->count], format, arguments) < 0) err(EXIT_FAILURE, NULL);
    va_end(arguments);
    line->words[++line->count] = NULL;
}

static void add_arguments(command *line, const application *program) {
    for (char **word = program->arguments; *word; word++) add(line, "%s", *word);
}

// Returns only if the launcher is not installed.
static void become(command *line) {
    execvp(line->words[0], line->words);
    if (errno != ENOENT) err(EXIT_FAILURE, "cannot run %s", line->words[0]);
    for (size_t i = 0; i < line->count; i++) free(line->words[i]);
    free(line->words);
}

// Both launchers read a file of hosts, which has no limit on its length as an argument has. It
// lives in memory, and so goes when they do.
static FILE *open_host_file(char path[static 32]) {
    int descriptor = memfd_create("hosts", 0);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!file) err(EXIT_FAILURE, "cannot list the hosts");
    snprintf(path, 32, "/proc/self/fd/%d", descriptor);
    return file;
}

static void add_hydra_variables(command *line, const char *option, const fs_info *variables) {
    for (size_t i = 0; i < fs_info_count(variables); i++) {
        const char *name = fs_info_key(variables, i);
        add(line, "%s", option);
        add(line, "%s", name);
        add(line, "%s", fs_info_get(variables, name));
    }
}

static void try_hydra(void) {
    char path[32];
    FILE *file = open_host_file(path);
    for (size_t i = 0; i < options.hosts.count; i++)
        fprintf(file, "%s:%d\n", options.hosts.entries[i].name, options.hosts.entries[i].slots);
    fflush(file);

    command line = {0};
    add(&line, "mpiexec.hydra");
    add(&line, "-f=%s", path);
    if (options.tag_output) add(&line, "-prepend-rank");
    if (options.binding != BIND_IF_RANKS_FIT)
        add(&line, "-bind-to=%s", bindings[options.binding].hydra);
    if (options.map_by_numa) add(&line, "-map-by=numa");
    add_hydra_variables(&line, "-genv", options.environment);
    for (int index = 0; index < options.application_count; index++) {
        const application *program = &options.applications[index];
        if (index > 0) add(&line, ":");
        add(&line, "-n=%d", program->ranks);
        if (program->directory) add(&line, "-wdir=%s", program->directory);
        add_hydra_variables(&line, "-env", program->environment);
        add_arguments(&line, program);
    }
    become(&line);
    fclose(file);
}

static void list_host_of_each_rank(FILE *file) {
    for (int rank = 0, turn = 0; rank < options.ranks; turn++) {
        const host *next = &options.hosts.entries[(size_t)turn % options.hosts.count];
        for (int end = FS_MIN(rank + next->slots, options.ranks); rank < end; rank++)
            fprintf(file, "%s\n", next->name);
    }
    fflush(file);
}

// srun takes these for options, and an allocation's would contradict the list of hosts.
static void forget_allocations_shape(void) {
    static const char *const names[] = {"SLURM_NNODES", "SLURM_JOB_NUM_NODES",
                                        "SLURM_NTASKS_PER_NODE"};
    for (size_t i = 0; i < FS_LENGTH(names); i++) unsetenv(names[i]);
}

static void try_srun(void) {
    const application *program = &options.applications[0];
    if (options.map_by_numa) warnx("--map-by has no effect on a job that srun starts");
    char path[32];
    FILE *file = open_host_file(path);
    list_host_of_each_rank(file);
    forget_allocations_shape();
    export_variables(options.environment);
    export_variables(program->environment);

    command line = {0};
    add(&line, "srun");
    add(&line, "--mpi=pmi2");
    add(&line, "--kill-on-bad-exit");
    add(&line, "--overcommit");
    add(&line, "--export=ALL");
    add(&line, "--input=0");
    add(&line, "--distribution=arbitrary");
    add(&line, "--nodelist=%s", path);
    add(&line, "--ntasks=%d", options.ranks);
    if (options.tag_output) add(&line, "--label");
    if (options.binding != BIND_IF_RANKS_FIT)
        add(&line, "--cpu-bind=%s", bindings[options.binding].srun);
    if (program->directory) add(&line, "--chdir=%s", program->directory);
    add_arguments(&line, program);
    become(&line);
    fclose(file);
}

const char *hand_over(void) {
    if (options.report_bindings) warnx("--report-bindings has no effect on a job for other hosts");
    try_hydra();
    if (options.application_count > 1) return "Hydra (mpiexec.hydra, in the package mpich)";
    try_srun();
    return "Hydra (mpiexec.hydra, in the package mpich) or Slurm's srun";
}

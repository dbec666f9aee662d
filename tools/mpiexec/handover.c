#include "handover.h"

#include "pattern.h"
#include "program.h"
#include "remote_rank.h"

#include "core/text.h"

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define HYDRA "mpiexec.hydra"
#define SRUN "srun"

// The launchers' names for the parts of a host. srun lacks some.
static const struct {
    const char *hydra, *srun;
} parts[] = {[FS_LEVEL_PACKAGE] = {"socket", "sockets"},
             [FS_LEVEL_DIE] = {"socket", "sockets"},
             [FS_LEVEL_NUMA] = {"numa", "ldoms"},
             [FS_LEVEL_L3] = {"l3cache"},
             [FS_LEVEL_L2] = {"l2cache"},
             [FS_LEVEL_L1] = {"l1cache"},
             [FS_LEVEL_CORE] = {"core", "cores"},
             [FS_LEVEL_THREAD] = {"hwthread", "threads"}};

typedef struct {
    char **words; // ends with NULL
    size_t count;
    fs_text lost; // the options that the launcher has no equivalent of
} command;

FS_PRINTF(2) static void add(command *line, const char *format, ...) {
    line->words = fs_reallocate(line->words, line->count + 2, sizeof *line->words);
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&line->words[line->count], format, arguments) < 0) err(EXIT_FAILURE, NULL);
    va_end(arguments);
    line->words[++line->count] = NULL;
}

// A program that is not on this host shows that the others have their own files, perhaps without
// this one. Its ranks start directly, and have only the other launcher's variables.
static void add_arguments(command *line, const application *program) {
    if (program_is_here(program)) {
        char *layout = remote_rank_layout(&options.hosts, options.ranks);
        add(line, "%s", launcher_file());
        add(line, REMOTE_RANK);
        add(line, "%s", layout);
        free(layout);
    }
    for (char **word = program->arguments; *word; word++) add(line, "%s", *word);
}

static void lose_if(bool is_given, command *line, const char *option) {
    if (is_given) fs_text_add(&line->lost, ", ", "%s", option);
}

static _Noreturn void become(command *line) {
    const placement_policy *policy = &options.placement;
    lose_if(policy->is_reported, line, "--report-bindings");
    lose_if(policy->listed.count && policy->binding != BIND_TO_LIST, line, "--cpu-set");
    lose_if(options.output.merges, line, "--merge-stderr-to-stdout");
    if (*line->lost.chars)
        warnx("%s has no effect on a job that %s starts", line->lost.chars, line->words[0]);
    execvp(line->words[0], line->words);
    err(EXIT_FAILURE, "cannot run %s", line->words[0]);
}

// The launcher opens the files, but does not make their folders.
static void prepare_output_files(void) {
    for (rank_stream which = 0; which < RANK_STREAMS; which++)
        for (int rank = 0; options.output.files[which] && rank < options.ranks; rank++)
            free(pattern_prepare_file(options.output.files[which], rank));
}

static bool deals_ranks_to_parts(const placement_policy *policy) {
    return policy->is_mapped && policy->map_level < FS_LEVEL_CORE;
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

// ---- Hydra

static void add_hydra_variables(command *line, const char *option, const fs_info *variables) {
    for (size_t i = 0; i < fs_info_count(variables); i++) {
        const char *name = fs_info_key(variables, i);
        add(line, "%s", option);
        add(line, "%s", name);
        add(line, "%s", fs_info_get(variables, name));
    }
}

static void add_hydra_cpu_list(command *line, const cpu_list *list) {
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    if (!stream) err(EXIT_FAILURE, NULL);
    for (size_t i = 0; i < list->count; i++) {
        const char *separator = i ? "," : "";
        for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
            if (!CPU_ISSET(cpu, &list->entries[i])) continue;
            fprintf(stream, "%s%zu", separator, cpu);
            separator = "+";
        }
    }
    fclose(stream);
    add(line, "-bind-to=user:%s", text);
    free(text);
}

static void add_hydra_placement(command *line, const placement_policy *policy) {
    if (policy->binding == BIND_TO_NONE)
        add(line, "-bind-to=none");
    else if (policy->binding == BIND_TO_LIST)
        add_hydra_cpu_list(line, &policy->listed);
    else if (policy->width > 1)
        add(line, "-bind-to=%s:%d", parts[policy_unit(policy)].hydra, policy->width);
    else if (policy->binding == BIND_TO_PART && policy->bind_level != WHOLE_HOST)
        add(line, "-bind-to=%s", parts[policy->bind_level].hydra);
    if (policy->stride)
        add(line, "-map-by=%s:%d", parts[policy->map_level].hydra, policy->stride);
    else if (deals_ranks_to_parts(policy))
        add(line, "-map-by=%s", parts[policy->map_level].hydra);
}

static void add_hydra_output(command *line, const output_options *output) {
    if (output->tag && strcmp(output->tag, RANK_TAG) == 0)
        add(line, "-prepend-rank");
    else if (output->tag)
        add(line, "-prepend-pattern=%s", output->tag);
    if (output->files[RANK_OUTPUT]) add(line, "-outfile-pattern=%s", output->files[RANK_OUTPUT]);
    if (output->files[RANK_ERRORS]) add(line, "-errfile-pattern=%s", output->files[RANK_ERRORS]);
    lose_if(options.input_rank != 0, line, "--stdin");
}

static _Noreturn void become_hydra(void) {
    char path[32];
    FILE *file = open_host_file(path);
    for (size_t i = 0; i < options.hosts.count; i++)
        fprintf(file, "%s:%d\n", options.hosts.entries[i].name, options.hosts.entries[i].slots);
    fflush(file);
    if (options.timeout_s) export_number("MPIEXEC_TIMEOUT", options.timeout_s);

    command line = {0};
    add(&line, HYDRA);
    add(&line, "-f=%s", path);
    add_hydra_output(&line, &options.output);
    add_hydra_placement(&line, &options.placement);
    add_hydra_variables(&line, "-genv", options.environment);
    for (int index = 0; index < options.application_count; index++) {
        const application *program = &options.applications[index];
        if (index > 0) add(&line, ":");
        add(&line, "-n=%d", program->ranks);
        if (program->directory) add(&line, "-wdir=%s", program->directory);
        if (!program_inherits(program)) add(&line, "-envnone");
        add_hydra_variables(&line, "-env", program->environment);
        add_arguments(&line, program);
    }
    become(&line);
}

// ---- srun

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

static void add_srun_placement(command *line, const placement_policy *policy) {
    bool has_part = policy->binding == BIND_TO_PART && policy->bind_level != WHOLE_HOST;
    const char *part = has_part ? parts[policy->bind_level].srun : NULL;
    if (policy->width > 1)
        add(line, "--cpus-per-task=%d", policy->width);
    else
        add(line, "--overcommit");
    if (part || policy->binding == BIND_TO_NONE) add(line, "--cpu-bind=%s", part ? part : "none");
    lose_if(policy->binding == BIND_TO_LIST || (has_part && !part), line, "--bind-to");
    lose_if(policy->stride || deals_ranks_to_parts(policy), line, "--map-by");
}

static void add_srun_file(command *line, const char *option, const char *pattern) {
    if (!pattern) return;
    add(line, "%s=%s", option, pattern);
    for (char *next = line->words[line->count - 1]; (next = strchr(next, '%')) && *++next; next++) {
        if (*next == 'r') *next = 't';
        if (*next == 'h') *next = 'N';
    }
}

static void add_srun_streams(command *line, const output_options *output) {
    if (options.input_rank == NO_RANK)
        add(line, "--input=none");
    else
        add(line, "--input=%d", options.input_rank);
    if (output->tag) add(line, "--label");
    add_srun_file(line, "--output", output->files[RANK_OUTPUT]);
    add_srun_file(line, "--error", output->files[RANK_ERRORS]);
}

static _Noreturn void become_srun(void) {
    const application *program = &options.applications[0];
    char path[32];
    list_host_of_each_rank(open_host_file(path));
    forget_allocations_shape();
    export_variables(options.environment);
    export_variables(program->environment);

    command line = {0};
    add(&line, SRUN);
    add(&line, "--mpi=pmi2");
    add(&line, "--kill-on-bad-exit");
    add(&line, "--export=ALL");
    lose_if(!program_inherits(program), &line, "-envnone");
    add_srun_streams(&line, &options.output);
    add_srun_placement(&line, &options.placement);
    if (options.timeout_s) add(&line, "--time=0:%d", options.timeout_s);
    add(&line, "--distribution=arbitrary");
    add(&line, "--nodelist=%s", path);
    add(&line, "--ntasks=%d", options.ranks);
    if (program->directory) add(&line, "--chdir=%s", program->directory);
    add_arguments(&line, program);
    become(&line);
}

const char *hand_over(void) {
    prepare_output_files();
    if (command_is_installed(HYDRA)) become_hydra();
    if (options.application_count > 1) return "Hydra (mpiexec.hydra, in the package mpich)";
    if (command_is_installed(SRUN)) become_srun();
    return "Hydra (mpiexec.hydra, in the package mpich) or Slurm's srun";
}

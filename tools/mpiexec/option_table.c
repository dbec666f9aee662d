#include "option_table.h"

#include "core/settings.h"
#include "core/text.h"
#include "pattern.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

// ---- Programs and their variables

static void take_ranks(const option_use *use) {
    use->program->ranks = usage_number(use->typed, use->value, 1, RANKS_MAX);
}

static void take_directory(const option_use *use) { use->program->directory = use->value; }

static void take_search_path(const option_use *use) { use->program->search_path = use->value; }

static const char JOB[] = "for the job", PROGRAM[] = "for one program";

static fs_info *variables_for(const option_use *use) {
    return use->detail == PROGRAM ? use->program->environment : use->job->environment;
}

static void set_inheritance(const option_use *use, inheritance_rule rule) {
    *(use->detail == PROGRAM ? &use->program->inheritance : &use->job->inheritance) = rule;
}

// NAME=VALUE, or NAME with the value in the next word.
static void take_variable(const option_use *use) {
    char *value = use->value;
    const char *name = strsep(&value, "=");
    if (!value && !**use->rest) usage_error("the variable %s needs a value", name);
    if (!*name) usage_error("a variable needs a name");
    fs_info_set(variables_for(use), name, value ? value : *(*use->rest)++);
}

static void pass_on(const option_use *use, const char *name) {
    const char *value = getenv(name);
    if (value) fs_info_set(variables_for(use), name, value);
}

static void take_export(const option_use *use) {
    if (strchr(use->value, '='))
        take_variable(use);
    else if (use->job->inheritance == INHERIT_NOTHING)
        pass_on(use, use->value);
}

static void inherit_all(const option_use *use) { set_inheritance(use, INHERIT_ALL); }

static void inherit_nothing(const option_use *use) { set_inheritance(use, INHERIT_NOTHING); }

static void inherit_listed(const option_use *use) {
    inherit_nothing(use);
    char *rest = use->value;
    for (const char *name; (name = strtok_r(NULL, ", \t", &rest));) pass_on(use, name);
}

// The detail is the variable's name. An option without a value switches it on.
static void set_for_ranks(const option_use *use) {
    fs_info_set(use->job->environment, use->detail, use->value ? use->value : "1");
}

static void set_for_hydra(const option_use *use) { setenv(use->detail, use->value, true); }

// ---- Hosts and CPUs. An option without a value has it as its detail.

static const char *value_of(const option_use *use) { return use->value ? use->value : use->detail; }

static void take_hosts(const option_use *use) { hosts_take_list(&use->job->hosts, use->value); }

static void take_host_file(const option_use *use) { hosts_take_file(&use->job->hosts, use->value); }

static void take_ranks_per_host(const option_use *use) {
    use->job->placement.ranks_per_host = usage_number(use->typed, value_of(use), 1, RANKS_MAX);
}

static void map_by(const option_use *use) { policy_map_by(&use->job->placement, value_of(use)); }

static void bind_to(const option_use *use) { policy_bind_to(&use->job->placement, value_of(use)); }

static void rank_by(const option_use *use) { policy_rank_by(&use->job->placement, use->value); }

static void take_cpu_set(const option_use *use) {
    policy_cpu_set(&use->job->placement, use->value);
}

// The detail is what follows the value in the equivalent ppr: mapping.
static void take_ranks_per_part(const option_use *use) {
    fs_text mapping = {0};
    fs_text_add(&mapping, "", "ppr:%s%s", use->value, use->detail);
    policy_map_by(&use->job->placement, mapping.chars);
}

static void take_width(const option_use *use) {
    use->job->placement.width = usage_number(use->typed, use->value, 1, CPU_SETSIZE);
}

static void report_bindings(const option_use *use) { use->job->placement.is_reported = true; }

// ---- Input and output

static void take_input_rank(const option_use *use) {
    use->job->input_rank = fs_text_matches(use->value, "none")
                               ? NO_RANK
                               : usage_number(use->typed, use->value, 0, RANKS_MAX - 1);
}

// The time comes before the rank, in whichever order they were asked for.
static void add_to_tag(output_options *output, bool time, bool rank) {
    time |= output->tag && strstr(output->tag, "%t");
    rank |= output->tag && strstr(output->tag, "%r");
    output->tag = !time ? RANK_TAG : rank ? "%t " RANK_TAG : "%t ";
}

static void take_tag_pattern(const option_use *use) { use->job->output.tag = use->value; }

static void take_output_pattern(const option_use *use) {
    use->job->output.files[RANK_OUTPUT] = use->value;
}

static void take_error_pattern(const option_use *use) {
    use->job->output.files[RANK_ERRORS] = use->value;
}

// Removes the qualifier from the end of the text, if it is there.
static bool cut_qualifier(char *text, const char *qualifier) {
    char *colon = strrchr(text, ':');
    if (!colon || !fs_text_matches(colon + 1, qualifier)) return false;
    *colon = '\0';
    return true;
}

static void write_files(output_options *output, char *name, bool is_folder) {
    output->files_are_copies = !cut_qualifier(name, "nocopy");
    cut_qualifier(name, "copy");
    if (!*name) usage_error("the files for the output need a name");
    output->files[RANK_OUTPUT] =
        pattern_after_text(name, is_folder ? "/1/rank.%r/stdout" : ".%r.out");
    output->files[RANK_ERRORS] =
        pattern_after_text(name, is_folder ? "/1/rank.%r/stderr" : ".%r.err");
}

static void take_output_folder(const option_use *use) {
    write_files(&use->job->output, use->value, true);
}

static void take_output_directive(output_options *output, char *directive) {
    const char *name = strsep(&directive, "=");
    if (directive && (fs_text_matches(name, "dir") || fs_text_matches(name, "directory")))
        write_files(output, directive, true);
    else if (directive && (fs_text_matches(name, "file") || fs_text_matches(name, "filename")))
        write_files(output, directive, false);
    else if (fs_text_matches(name, "tag") || fs_text_matches(name, "tag-detailed") ||
             fs_text_matches(name, "tag-fullname") || fs_text_matches(name, "rank"))
        add_to_tag(output, false, true);
    else if (fs_text_matches(name, "timestamp"))
        add_to_tag(output, true, false);
    else if (fs_text_matches(name, "merge") || fs_text_matches(name, "merge-stderr-to-stdout"))
        output->merges = true;
    else
        usage_error("--output takes tag, timestamp, merge, dir=NAME or file=NAME, not \"%s\"",
                    name);
}

static void take_output(const option_use *use) {
    char *list = fs_duplicate(value_of(use)), *rest = list;
    while (rest) take_output_directive(&use->job->output, strsep(&rest, ","));
    free(list);
}

// ---- The job

int seconds_in(const char *source, const char *text) {
    char *fields = fs_duplicate(text), *rest = fields;
    int64_t seconds = 0;
    while (rest && seconds <= INT_MAX)
        seconds = 60 * seconds + usage_number(source, strsep(&rest, ":"), 0, INT_MAX);
    free(fields);
    return (int)FS_MIN(seconds, INT_MAX);
}

static void take_timeout(const option_use *use) {
    use->job->timeout_s = seconds_in(use->typed, use->value);
}

static void use_mpich_abi(const option_use *use) { use->job->mpich_abi = true; }

static void be_quiet(const option_use *use) { use->job->is_quiet = true; }

static void print_and_exit(const option_use *use) {
    fputs(use->detail, stdout);
    exit(EXIT_SUCCESS);
}

// ---- What has no effect here

static fs_text ignored;

const char *ignored_options(void) { return ignored.chars; }

static void is_the_default(FS_UNUSED const option_use *use) {}

static void ignore(const option_use *use) {
    fs_text_add(&ignored, ", ", "%s", use->typed);
    if (use->value) fs_text_add(&ignored, " ", "%s", use->value);
}

static void ignore_parameter(const option_use *use) {
    if (!**use->rest) usage_error("%s needs a name and a value", use->typed);
    ignore(use);
    fs_text_add(&ignored, " ", "%s", *(*use->rest)++);
}

static void take_display(const option_use *use) {
    if (strcasestr(use->value, "bind") || strcasestr(use->value, "map"))
        report_bindings(use);
    else
        ignore(use);
}

// A job that ran without one of these would not be the job that was asked for.
static void refuse(const option_use *use) {
    usage_error("%s is not supported; %s", use->typed, use->detail);
}

// ---- The tables

enum { FLAG = false, VALUE = true };

const option own_options[] = {
    {"n np", VALUE, take_ranks},
    {"env", VALUE, take_variable, PROGRAM},
    {"wdir", VALUE, take_directory},
    {"genv", VALUE, take_variable, JOB},
    {"x", VALUE, take_export, JOB},
    {"hosts host H", VALUE, take_hosts},
    {"hostfile machinefile f", VALUE, take_host_file},
    {"bind-to", VALUE, bind_to},
    {"map-by", VALUE, map_by},
    {"report-bindings", FLAG, report_bindings},
    {"check", FLAG, set_for_ranks, "FARSIDE_CHECK"},
    {"mpich-abi", FLAG, use_mpich_abi},
    {"tag-output", FLAG, take_output, "tag"},
    {"oversubscribe", FLAG, map_by, ":oversubscribe"},
    {"allow-run-as-root", FLAG, is_the_default},
    {"verbose v", FLAG, set_for_ranks, "FARSIDE_VERBOSE"},
    {"help h", FLAG, print_and_exit, usage},
    {"version V", FLAG, print_and_exit, "mpiexec (Farside) " FS_VERSION "\n"},
    {0},
};

const option borrowed_options[] = {
    {"c", VALUE, take_ranks},
    {"wd", VALUE, take_directory},
    {"path", VALUE, take_search_path},
    {"configfile app", VALUE}, // the parser itself reads the file
    {"genvall", FLAG, inherit_all, JOB},
    {"envall", FLAG, inherit_all, PROGRAM},
    {"genvnone", FLAG, inherit_nothing, JOB},
    {"envnone", FLAG, inherit_nothing, PROGRAM},
    {"genvlist", VALUE, inherit_listed, JOB},
    {"envlist", VALUE, inherit_listed, PROGRAM},

    {"default-hostfile", VALUE, take_host_file},
    {"ppn npernode N perhost", VALUE, take_ranks_per_host},
    {"pernode", FLAG, take_ranks_per_host, "1"},
    {"npersocket", VALUE, take_ranks_per_part, ":socket"},
    {"ppr", VALUE, take_ranks_per_part, ""},
    {"bynode", FLAG, map_by, "node"},
    {"byslot", FLAG, map_by, "slot"},
    {"bycore", FLAG, map_by, "core"},
    {"bysocket", FLAG, map_by, "socket"},
    {"use-hwthread-cpus", FLAG, map_by, ":hwtcpus"},
    {"nooversubscribe", FLAG, map_by, ":nooversubscribe"},
    {"rank-by", VALUE, rank_by},
    {"binding", VALUE, bind_to},
    {"bind-to-core", FLAG, bind_to, "core"},
    {"bind-to-socket", FLAG, bind_to, "socket"},
    {"bind-to-none", FLAG, bind_to, "none"},
    {"cpus-per-proc cpus-per-rank", VALUE, take_width},
    {"cpu-set cpu-list", VALUE, take_cpu_set},
    {"display-map display-devel-map", FLAG, report_bindings},
    {"display", VALUE, take_display},
    {"iface", VALUE, set_for_ranks, "FARSIDE_TCP_INTERFACE"},
    {"launcher bootstrap", VALUE, set_for_hydra, "HYDRA_LAUNCHER"},
    {"launcher-exec bootstrap-exec", VALUE, set_for_hydra, "HYDRA_LAUNCHER_EXEC"},

    {"stdin", VALUE, take_input_rank},
    {"l prepend-rank", FLAG, take_output, "tag"},
    {"timestamp-output", FLAG, take_output, "timestamp"},
    {"merge-stderr-to-stdout", FLAG, take_output, "merge"},
    {"output", VALUE, take_output},
    {"output-filename output-directory", VALUE, take_output_folder},
    {"prepend-pattern", VALUE, take_tag_pattern},
    {"outfile-pattern outfile", VALUE, take_output_pattern},
    {"errfile-pattern errfile", VALUE, take_error_pattern},
    {"timeout", VALUE, take_timeout},
    {"quiet q", FLAG, be_quiet},
    {"info", FLAG, print_and_exit, "mpiexec (Farside) " FS_VERSION "\n"},

    {"mca gmca omca prtemca pmixmca gpmixmca", VALUE, ignore_parameter},
    {"tune am prefix launch-agent personality runtime-options rtos rmk demux topolib membind usize "
     "localhost nameserver order-nodes memory-alloc-kinds arch forward-signals",
     VALUE, ignore},
    {"noprefix novm fwd-mpirun-port leave-session-attached debug-daemons show-progress "
     "display-allocation display-topo get-stack-traces report-state-on-timeout enable-x disable-x "
     "pmi-port profile print-all-exitcodes disable-hostname-propagation disable-auto-cleanup "
     "hetero-nodes",
     FLAG, ignore},

    {"rankfile rf rankmap", FLAG, refuse, "use -hostfile, and --bind-to user:CPUS"},
    {"nolocal skip-launch-node", FLAG, refuse, "name the other hosts with -hosts"},
    {"gpus-per-proc", FLAG, refuse, "a wrapper script can choose a GPU by FARSIDE_LOCAL_RANK"},
    {"enable-recovery with-ft continuous", FLAG, refuse,
     "the failure of a rank always ends the job"},
    {"preload-binary preload-files", FLAG, refuse, "the files must be on every host"},
    {"xterm", FLAG, refuse, "give xterm -e as the program"},
    {0},
};

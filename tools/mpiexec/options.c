#include "options.h"

#include "core/error.h"
#include "core/settings.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

command_line options;

static const char usage[] =
    "Usage: mpiexec [OPTION...] PROGRAM [ARGUMENT...] [: [OPTION...] PROGRAM [ARGUMENT...]]...\n"
    "Runs an MPI job on this host, or hands it to Hydra or srun for other hosts: those that\n"
    "an option names, or a batch system's if the ranks exceed this host's share.\n"
    "\n"
    "For one program:\n"
    "  -n, -np N             start N ranks (default 1, or one for each slot of the hosts)\n"
    "  -env NAME VALUE       set a variable\n"
    "  -wdir DIRECTORY       start in this directory\n"
    "For the whole job:\n"
    "  -genv NAME VALUE      set a variable\n"
    "  -x NAME[=VALUE]       the same; ranks inherit all other variables anyway\n"
    "  --bind-to core|numa|none\n"
    "                        by default, ranks get a core each if there are enough\n"
    "  --map-by core|numa    fill one NUMA node after another, or deal ranks to them in turn\n"
    "  --report-bindings     print each rank's CPUs\n"
    "  -hosts NAME[:SLOTS],...\n"
    "  -hostfile FILE        run on these hosts; a file has one on each line\n"
    "  --mpich-abi           run programs that were built for MPICH\n"
    "  --tag-output          start each line of output with its rank\n"
    "  --oversubscribe, --allow-run-as-root\n"
    "                        accepted; neither is needed\n"
    "  -v, --verbose         set FARSIDE_VERBOSE=1\n"
    "  -h, --help            print this text\n"
    "  --version             print the version\n";

enum {
    RANKS = 256,
    ENV,
    WDIR,
    GENV,
    EXPORT,
    HOSTS,
    HOST_FILE,
    BIND_TO,
    MAP_BY,
    REPORT_BINDINGS,
    MPICH_ABI,
    TAG_OUTPUT,
    VERBOSE,
    IGNORED,
    HELP,
    VERSION
};

static const struct option known[] = {
    {"n", required_argument, NULL, RANKS},
    {"np", required_argument, NULL, RANKS},
    {"env", required_argument, NULL, ENV},
    {"wdir", required_argument, NULL, WDIR},
    {"genv", required_argument, NULL, GENV},
    {"x", required_argument, NULL, EXPORT},
    {"H", required_argument, NULL, HOSTS},
    {"host", required_argument, NULL, HOSTS},
    {"hosts", required_argument, NULL, HOSTS},
    {"f", required_argument, NULL, HOST_FILE},
    {"hostfile", required_argument, NULL, HOST_FILE},
    {"machinefile", required_argument, NULL, HOST_FILE},
    {"bind-to", required_argument, NULL, BIND_TO},
    {"map-by", required_argument, NULL, MAP_BY},
    {"report-bindings", no_argument, NULL, REPORT_BINDINGS},
    {"mpich-abi", no_argument, NULL, MPICH_ABI},
    {"tag-output", no_argument, NULL, TAG_OUTPUT},
    {"oversubscribe", no_argument, NULL, IGNORED},
    {"allow-run-as-root", no_argument, NULL, IGNORED},
    {"v", no_argument, NULL, VERBOSE},
    {"verbose", no_argument, NULL, VERBOSE},
    {"h", no_argument, NULL, HELP},
    {"help", no_argument, NULL, HELP},
    {"version", no_argument, NULL, VERSION},
    {0},
};

static int rank_count(const char *text) {
    size_t count;
    if (!fs_parse_number(text, &count) || count < 1 || count > RANKS_MAX)
        errx(EXIT_USAGE, "-n needs a number of ranks from 1 to %d, not \"%s\"", RANKS_MAX, text);
    return (int)count;
}

static binding_policy binding_named(const char *name) {
    if (fs_text_matches(name, "core")) return BIND_TO_CORE;
    if (fs_text_matches(name, "numa")) return BIND_TO_NUMA;
    if (fs_text_matches(name, "none")) return BIND_TO_NONE;
    errx(EXIT_USAGE, "--bind-to takes core, numa or none, not \"%s\"", name);
}

static bool maps_by_numa(const char *name) {
    if (fs_text_matches(name, "core")) return false;
    if (fs_text_matches(name, "numa")) return true;
    errx(EXIT_USAGE, "--map-by takes core or numa, not \"%s\"", name);
}

// NAME=VALUE, or NAME with the value in the next word.
static void take_variable(fs_info *environment, char **words) {
    char *value = optarg;
    const char *name = strsep(&value, "=");
    if (!value && !words[optind]) errx(EXIT_USAGE, "the variable %s needs a value", name);
    if (!*name) errx(EXIT_USAGE, "a variable needs a name");
    fs_info_set(environment, name, value ? value : words[optind++]);
}

static void take_option(int option, char **words, application *program) {
    switch (option) {
    case RANKS: program->ranks = rank_count(optarg); break;
    case ENV: take_variable(program->environment, words); break;
    case WDIR: program->directory = optarg; break;
    case GENV: take_variable(options.environment, words); break;
    case EXPORT:
        if (strchr(optarg, '=')) take_variable(options.environment, words);
        break;
    case HOSTS: hosts_take_list(&options.hosts, optarg); break;
    case HOST_FILE: hosts_take_file(&options.hosts, optarg); break;
    case BIND_TO: options.binding = binding_named(optarg); break;
    case MAP_BY: options.map_by_numa = maps_by_numa(optarg); break;
    case REPORT_BINDINGS: options.report_bindings = true; break;
    case MPICH_ABI: options.mpich_abi = true; break;
    case TAG_OUTPUT: options.tag_output = true; break;
    case VERBOSE: setenv("FARSIDE_VERBOSE", "1", true); break;
    case IGNORED: break;
    case HELP: fputs(usage, stdout); exit(EXIT_SUCCESS);
    case VERSION: puts("mpiexec (Farside) " FS_VERSION); exit(EXIT_SUCCESS);
    case ':': errx(EXIT_USAGE, "%s needs a value", words[optind - 1]);
    default: errx(EXIT_USAGE, "unknown option %s; --help lists the options", words[optind - 1]);
    }
}

// Reads from words[1], and returns the index of the colon or the NULL that ends the program.
static int take_application(int count, char **words, application *program) {
    *program = (application){.environment = fs_info_create()};
    optind = 0;
    for (int option; (option = getopt_long_only(count, words, "+:", known, NULL)) != -1;)
        take_option(option, words, program);
    int end = optind;
    while (end < count && strcmp(words[end], ":") != 0) end++;
    if (end == optind) errx(EXIT_USAGE, "no program to run; --help shows the usage");
    program->arguments = &words[optind];
    words[end] = NULL;
    return end;
}

// A lone program fills the hosts.
static int default_ranks(bool is_last) {
    if (!is_last || options.application_count > 1 || options.hosts.count == 0) return 1;
    return (int)FS_MIN(hosts_slots(&options.hosts), RANKS_MAX + 1);
}

// The other settings are the ranks' to check.
static void take_own_settings(void) {
    static const fs_setting_id own[] = {FS_SETTING_GRACE_SECONDS, FS_SETTING_STALL_SECONDS};
    for (size_t i = 0; i < FS_LENGTH(own); i++) {
        const char *name = fs_settings[own[i]].name;
        const char *value = fs_info_get(options.environment, name);
        if (fs_setting_assign(own[i], value ? value : getenv(name)) != MPI_SUCCESS)
            errx(EXIT_USAGE, "%s", fs_error_cause());
    }
}

void options_parse(int count, char **words) {
    options.environment = fs_info_create();
    options.applications = fs_allocate_zeroed((size_t)count, sizeof *options.applications);
    for (int used = 0; used < count;) {
        application *program = &options.applications[options.application_count++];
        used += take_application(count - used, words + used, program);
        if (program->ranks == 0) program->ranks = default_ranks(used >= count);
        options.ranks += program->ranks;
        if (options.ranks > RANKS_MAX) errx(EXIT_USAGE, "a job has at most %d ranks", RANKS_MAX);
    }
    take_own_settings();
}

void export_variables(const fs_info *variables) {
    for (size_t i = 0; i < fs_info_count(variables); i++) {
        const char *name = fs_info_key(variables, i);
        setenv(name, fs_info_get(variables, name), true);
    }
}

#include "usage.h"

#include "core/settings.h"

#include <err.h>
#include <stdarg.h>
#include <stdio.h>

const char usage[] =
    "Usage: mpiexec [OPTION...] PROGRAM [ARGUMENT...] [: [OPTION...] PROGRAM [ARGUMENT...]]...\n"
    "Runs an MPI job on this host, or hands it to Hydra or srun for other hosts: those that\n"
    "an option names, or a batch system's if the ranks exceed this host's share.\n"
    "\n"
    "For one program:\n"
    "  -n, -np N             start N ranks (default 1, or one for each slot of the hosts)\n"
    "  -env NAME VALUE       set a variable\n"
    "  -wdir DIRECTORY       start in this directory\n"
    "For the whole job:\n"
    "  -configfile FILE      read programs and their options, one on each line\n"
    "  -genv NAME VALUE      set a variable\n"
    "  -x NAME[=VALUE]       the same; ranks inherit all other variables anyway\n"
    "  --check               find races, false assertions and deadlock\n"
    "  --mpich-abi           run programs that were built for MPICH\n"
    "  --timeout SECONDS     end the job after this long\n"
    "Hosts:\n"
    "  -hosts NAME[:SLOTS],...\n"
    "  -hostfile FILE        run on these hosts; a file has one on each line\n"
    "  -ppn N                put N ranks on each host\n"
    "CPUs, where PART is hwthread, core, l1cache, l2cache, l3cache, numa or socket:\n"
    "  --bind-to PART[:N]|none\n"
    "                        by default, a rank gets a core for each of its OMP_NUM_THREADS\n"
    "  --map-by PART|slot|node|ppr:N:PART[:PE=CORES]\n"
    "                        deal the ranks to these parts in turn, or N to each\n"
    "  --cpu-set LIST        use only these CPUs, as in 0-3,8\n"
    "  --use-hwthread-cpus   count hardware threads in place of cores\n"
    "  --report-bindings     print each rank's CPUs\n"
    "Input and output:\n"
    "  -l, --tag-output      start each line of output with its rank\n"
    "  --output-filename DIRECTORY\n"
    "                        also write each rank's output to files there\n"
    "  --stdin RANK|none     give the input to this rank (default 0)\n"
    "  -v, --verbose         set FARSIDE_VERBOSE=1\n"
    "  -h, --help            print this text\n"
    "  --version             print the version\n"
    "\n"
    "Most other options of Open MPI and Hydra work too. The manual's page migrating.md has them.\n";

static const char *location;

const char *usage_locate(const char *place) {
    const char *replaced = location;
    location = place;
    return replaced;
}

void usage_error(const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (location) errx(EXIT_USAGE, "%s: %s", location, text);
    errx(EXIT_USAGE, "%s", text);
}

int usage_number(const char *option, const char *text, int least, int most) {
    size_t number;
    if (!text || !fs_parse_number(text, &number) || number < (size_t)least || number > (size_t)most)
        usage_error("%s needs a number from %d to %d, not \"%s\"", option, least, most,
                    text ? text : "");
    return (int)number;
}

// mpiexec: starts the ranks of a job on this host, and serves them PMI-1.
#include "binding.h"
#include "check.h"
#include "distribution.h"
#include "handover.h"
#include "mpich_abi.h"
#include "program.h"
#include "remote_rank.h"
#include "supervisor.h"

#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

// Otherwise one of a rank's pipes could take the number of a standard stream.
static void open_standard_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
}

// If nobody asked for the other hosts, a job that cannot reach them still runs.
static void use_other_hosts(bool are_named) {
    const char *launchers = hand_over();
    if (are_named)
        errx(EXIT_FAILURE,
             "other hosts need a cluster's launcher, and none is on the PATH: install %s",
             launchers);
    warnx("all %d ranks run on this host; to spread them over the allocation, install %s",
          options.ranks, launchers);
}

int main(int count, char **words) {
    remote_rank_start(count, words);
    open_standard_streams();
    options_parse(words);
    bool hosts_are_named = options.hosts.count > 0;
    distribution_plan();
    for (int index = 0; index < options.application_count; index++)
        program_locate(&options.applications[index]);
    if (options.mpich_abi) mpich_abi_redirect();
    check_preload_hooks();
    if (!hosts_are_all_here(&options.hosts)) use_other_hosts(hosts_are_named);
    binding_plan();
    return supervisor_run();
}

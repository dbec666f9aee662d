// mpiexec: starts the ranks of a job on this host, and serves them PMI-1.
#include "allocation.h"
#include "binding.h"
#include "handover.h"
#include "mpich_abi.h"
#include "options.h"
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

static void use_named_hosts(void) {
    if (hosts_are_all_here(&options.hosts)) return;
    errx(EXIT_FAILURE, "other hosts need a cluster's launcher, and none is on the PATH: install %s",
         hand_over());
}

// Nobody asked for other hosts, so a job that cannot reach them still runs.
static void use_allocation(void) {
    options.hosts = allocation_to_spread_over(options.ranks);
    if (hosts_are_all_here(&options.hosts)) return;
    warnx("all %d ranks run on this host; to spread them over the allocation, install %s",
          options.ranks, hand_over());
}

int main(int count, char **words) {
    open_standard_streams();
    options_parse(count, words);
    if (options.mpich_abi) mpich_abi_redirect();
    if (options.hosts.count)
        use_named_hosts();
    else
        use_allocation();
    binding_plan();
    return supervisor_run();
}

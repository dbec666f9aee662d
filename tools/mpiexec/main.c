// mpiexec: starts the ranks of a job on this host, and serves them PMI-1.
#include "binding.h"
#include "handover.h"
#include "job.h"
#include "mpich_abi.h"
#include "options.h"

#include <fcntl.h>
#include <unistd.h>

// Otherwise one of a rank's pipes could take the number of a standard stream.
static void open_standard_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
}

int main(int count, char **words) {
    open_standard_streams();
    options_parse(count, words);
    if (options.mpich_abi) mpich_abi_redirect();
    if (!hosts_are_all_here(&options.hosts)) hand_over();
    binding_plan();
    return job_run();
}

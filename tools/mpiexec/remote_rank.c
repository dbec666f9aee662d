#include "remote_rank.h"

#include "program.h"

#include <err.h>
#include <stdlib.h>

static int number_in(const char *name) { return usage_number(name, getenv(name), 0, RANKS_MAX); }

// Slurm lists the numbers of this host's tasks, with commas between them.
static int slurm_local_size(void) {
    const char *tasks = getenv("SLURM_GTIDS");
    int count = 1;
    for (; tasks && *tasks; tasks++) count += *tasks == ',';
    return count;
}

void remote_rank_start(int count, char **words) {
    if (count < 3) return;
    if (strcmp(words[1], RANK_OF_HYDRA) == 0)
        export_place(number_in(getenv("PMI_RANK") ? "PMI_RANK" : "PMI_ID"),
                     number_in("MPI_LOCALRANKID"), number_in("MPI_LOCALNRANKS"));
    else if (strcmp(words[1], RANK_OF_SRUN) == 0)
        export_place(number_in("SLURM_PROCID"), number_in("SLURM_LOCALID"), slurm_local_size());
    else
        return;
    program_execute(&words[2]);
    err(program_failure_status(), "cannot run %s", words[2]);
}

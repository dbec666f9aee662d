// farside-bench times one-sided communication. It is standard MPI, so any MPI can build it:
//
//     mpicc -O2 bench/common/*.c bench/rma/*.c -o farside-bench -pthread -lm
#include "../common/data.h"
#include "../common/job.h"
#include "options.h"
#include "plan.h"
#include "progress.h"
#include "report.h"

#include <stdlib.h>

enum { MOST_SAMPLES = 1 << 20 };

const char program_name[] = "farside-bench";

// A figure for wrong data would mean nothing, so such a trial gets no row.
static int run_trials(plan p) {
    int status = EXIT_SUCCESS;
    report_start();
    for (int i = 0; i < p.count; i++) {
        const bench_trial *t = &p.trials[i];
        progress_show(i, p.count, trial_title(t));
        bench_result r = t->test->run(t);
        progress_clear();
        if (data_was_right()) {
            report_row(t, &r);
        } else {
            job_note("wrong data in %s", trial_title(t));
            status = EXIT_FAILURE;
        }
    }
    report_finish();
    return status;
}

static int run(void) {
    if (options.wants_help) {
        if (rank == 0) options_print_help();
        return EXIT_SUCCESS;
    }
    if (ranks < 2) return job_refuse("this needs two ranks or more: mpiexec -n 2 farside-bench");
    measure_set_budget(options.seconds, MOST_SAMPLES);
    if (options.shows_paths) measure_count_paths();
    plan p = plan_make();
    int status = p.count ? run_trials(p) : job_refuse("nothing is left to run");
    free(p.trials);
    return status;
}

int main(int argc, char **argv) {
    const char *mistake = options_parse(argc, argv);
    job_start(plan_needs_threads());
    int status = mistake ? job_refuse(mistake) : run();
    MPI_Finalize();
    return status;
}

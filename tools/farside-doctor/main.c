// Checks a job's nodes and the links between them, and says what is wrong. See docs/doctor.md.
#include "boot/boot.h"
#include "core/engine.h"
#include "core/log.h"
#include "diagnose.h"
#include "examine.h"
#include "mpi/env/runtime.h"
#include "options.h"
#include "print.h"
#include "survey.h"
#include "watchdog.h"

#include <stdlib.h>
#include <unistd.h>

enum { BAD_USAGE = 2 };

static own_facts own;
static job_facts job;

// Other threads may be stuck in the library, so no exit handler may run.
static _Noreturn void report_and_exit(const job_facts *gathered, const finding_list *findings) {
    (options.json ? print_json : print_text)(gathered, findings);
    bool is_written = fflush(stdout) == 0 && !ferror(stdout);
    if (!is_written) perror("farside-doctor: cannot write the report");
    _exit(is_written && findings_count(findings, FINDING) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

// MPI_Finalize would wait on a dead link, so the ranks take their leave of the launcher alone. Only
// rank 0 exits with the verdict, since a launcher may end the job when any rank fails.
static _Noreturn void conclude(void) {
    own.rank.failure = watchdog_failure();
    exchange_gather_links(&own, &job);
    exchange_gather_ranks(&own, &job);
    exchange_close();
    if (fs_job.rank != 0) _exit(EXIT_SUCCESS);
    finding_list findings = {0};
    diagnose_links(&job, &findings);
    diagnose_rdma(&job, &findings);
    diagnose_libfabric(&job, &findings);
    diagnose_placement(&job, &findings);
    report_and_exit(&job, &findings);
}

// Keeping the engine lock stops the library's other threads, and so leaves the launcher to this
// one.
static void stop_library(void) { fs_engine_enter(); }

static void take_over(void) {
    stop_library();
    exchange_all_can_go_on(false);
    conclude();
}

// For when the ranks cannot even compare notes.
static _Noreturn void give_up(const char *topic, const char *sentence, const char *remedy) {
    if (fs_log_rank() != 0) {
        fs_log("doctor", "%s", sentence);
        _exit(EXIT_FAILURE);
    }
    finding_list findings = {0};
    findings_add(&findings, FINDING, topic, NULL, remedy, "%s", sentence);
    report_and_exit(&(job_facts){0}, &findings);
}

static void launcher_is_silent(const char *awaited, double waited_s) {
    fs_text sentence = {0};
    fs_text_add(&sentence, "", "rank %d has waited %.0f s for %s", fs_log_rank(), waited_s,
                awaited);
    give_up("launcher", sentence.chars,
            "Check that every node is up and that the launcher can reach it, or raise --timeout.");
}

// MPI_Init would end the job if it failed, so the layers below it are opened first.
static void start_mpi(void) {
    watch_launcher("MPI to start on all ranks");
    fs_engine_enter();
    int status = fs_runtime_acquire();
    fs_engine_leave();
    if (status == MPI_SUCCESS) {
        MPI_Init(NULL, NULL);
        return;
    }
    watch_nothing();
    if (fs_log_rank() != 0) sleep((unsigned)options.timeout_s + 1); // rank 0 may be about to speak
    fs_text sentence = {0};
    fs_text_add(&sentence, "", "MPI cannot start: %s", fs_error_cause());
    give_up("start", sentence.chars,
            "Correct what it names. If a setting forces a component, run again without it.");
}

// Joining the launcher tells the ranks which of them is to speak.
static int explain_usage(const char *mistake) {
    bool has_joined = fs_settings_load() == MPI_SUCCESS && fs_boot_init() == MPI_SUCCESS;
    bool speaks = !has_joined || fs_job.rank == 0;
    if (speaks && *mistake) fprintf(stderr, "farside-doctor: %s\n%s", mistake, options_usage);
    if (speaks && !*mistake) fputs(options_usage, stdout);
    if (has_joined) fs_boot_finalize();
    return speaks && *mistake ? BAD_USAGE : EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    fs_text mistake = {0};
    if (!options_parse(argc, argv, &mistake) || options.help) return explain_usage(mistake.chars);
    int failure = watchdog_start((watchdog_handlers){take_over, launcher_is_silent});
    if (failure) {
        fprintf(stderr, "farside-doctor: cannot start a thread: %s (see ulimit -u)\n",
                strerror(failure));
        return EXIT_FAILURE;
    }
    survey_record_refusals(&own.rank);
    start_mpi();
    examine(&own, &job);
    stop_library();
    conclude();
}

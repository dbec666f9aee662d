#include "job.h"

#include "core/settings.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum {
    // A rank often aborts because a peer died, and its word can arrive before that death's.
    INQUEST_MS = 20,
    // A failed job ends within five seconds, however long a grace the user has set.
    LONGEST_GRACE_AFTER_FAILURE_MS = 3500,
};

process *processes;

job_state job;

// A wrapper may have given its program a process group of its own.
void job_signal_ranks(int number) {
    for (const process *rank = processes; rank < processes + job.started; rank++) {
        if (rank->address) kill(rank->address, number);
        if (rank->remade.socket.descriptor >= 0 && rank->remaker > 0 &&
            getpgid(rank->remaker) != -rank->address)
            kill(rank->remaker, number);
    }
}

void job_kill_ranks(FS_UNUSED timeout *timer) {
    job_signal_ranks(SIGKILL);
    job.phase = KILLED;
}

uint64_t job_grace_ms(void) { return (uint64_t)fs_setting_number(FS_SETTING_GRACE_SECONDS) * 1000; }

static void end_failed_job(FS_UNUSED timeout *timer) {
    job_signal_ranks(SIGTERM);
    job.phase = ENDING;
    timeout_set(&job.end_of_phase, FS_MIN(job_grace_ms(), LONGEST_GRACE_AFTER_FAILURE_MS),
                job_kill_ranks);
}

void job_fail(int exit_status, const char *format, ...) {
    if (job.phase != RUNNING) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(job.verdict, sizeof job.verdict, format, arguments);
    va_end(arguments);
    if (job.exit_status == 0) job.exit_status = exit_status;
    end_failed_job(NULL);
}

void job_abort(process *caller, int exit_status) {
    caller->state = ABORTED;
    if (job.phase != RUNNING) return;
    snprintf(job.verdict, sizeof job.verdict, "rank %d aborted the job with status %d",
             caller->rank, exit_status);
    // Only the low byte of a status survives, and a failure must not turn into success.
    if (job.exit_status == 0)
        job.exit_status = exit_status & 255 ? exit_status & 255 : !!exit_status;
    job.phase = INQUEST;
    timeout_set(&job.end_of_phase, INQUEST_MS, end_failed_job);
}

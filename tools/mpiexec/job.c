#include "job.h"

#include "core/settings.h"
#include "options.h"
#include "server.h"
#include "spawn.h"

#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    // A rank often aborts because a peer died, and its word can arrive before that death's.
    INQUEST_MS = 20,
    // A failed job ends within five seconds, however long a grace the user has set.
    LONGEST_GRACE_AFTER_FAILURE_MS = 3500,
    // timeout(1) signals us and then our group, and that is one request, not two.
    ECHO_NS = 200000000,
    // After a signal, the readers of our output get this long to take the last of it.
    LAST_OUTPUT_MS = 1500,
    SIGNAL_STATUS = 128,
};

process *processes;

static struct {
    enum { RUNNING, INQUEST, ENDING, KILLED, DELIVERING_OUTPUT, OVER } phase;
    timeout end_of_phase;
    uint64_t interrupted_ns; // when the first signal to end the job came, or 0
    int started, alive;
    int exit_status;
    char verdict[512];
} job;

// A wrapper may have given its program a process group of its own.
static void signal_ranks(int number) {
    for (const process *rank = processes; rank < processes + job.started; rank++) {
        if (rank->address) kill(rank->address, number);
        if (rank->remade.socket.descriptor >= 0 && rank->remaker > 0 &&
            getpgid(rank->remaker) != -rank->address)
            kill(rank->remaker, number);
    }
}

static void kill_ranks(FS_UNUSED timeout *timer) {
    signal_ranks(SIGKILL);
    job.phase = KILLED;
}

static uint64_t grace_ms(void) {
    return (uint64_t)fs_setting_number(FS_SETTING_GRACE_SECONDS) * 1000;
}

static void end_failed_job(FS_UNUSED timeout *timer) {
    signal_ranks(SIGTERM);
    job.phase = ENDING;
    timeout_set(&job.end_of_phase, FS_MIN(grace_ms(), LONGEST_GRACE_AFTER_FAILURE_MS), kill_ranks);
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

static void judge_signal(const process *ended, int number) {
    if (job.phase == INQUEST && ended->state != ABORTED) {
        job.phase = RUNNING;
        job.exit_status = 0;
    }
    job_fail(SIGNAL_STATUS + number, "rank %d was killed by signal %d (%s)", ended->rank, number,
             strsignal(number));
}

static void judge_exit(const process *ended, int status) {
    const char *trouble = spawn_failure(ended);
    if (trouble)
        job_fail(status, "%s", trouble);
    else if (ended->state == JOINED)
        job_fail(status ? status : EXIT_FAILURE,
                 "rank %d exited with status %d without calling MPI_Finalize", ended->rank, status);
    else if (ended->state == NEVER_JOINED && status)
        job_fail(status, "rank %d exited with status %d", ended->rank, status);
    else if (job.phase == RUNNING && job.exit_status == 0)
        job.exit_status = status; // nobody waits for a rank that has finalized: let the rest finish
}

// The number of a group that has emptied may be given to a stranger's.
static void forget_ended_groups(void) {
    for (process *rank = processes; rank < processes + job.started; rank++)
        if (!rank->pid && (rank->address > 0 || (rank->address && kill(rank->address, 0) != 0)))
            rank->address = 0;
}

static void reap(void) {
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        process *ended = processes;
        while (ended < processes + options.ranks && ended->pid != pid) ended++;
        if (ended == processes + options.ranks) continue; // an orphan, or older than our exec
        ended->pid = 0;
        job.alive--;
        server_drain(ended);
        if (WIFSIGNALED(status))
            judge_signal(ended, WTERMSIG(status));
        else
            judge_exit(ended, WEXITSTATUS(status));
        server_note_departure(ended);
    }
    forget_ended_groups();
}

static void abandon_output(FS_UNUSED timeout *timer) { job.phase = OVER; }

// The ranks get the same signal, and some time to act on it. A batch system signals them too, so
// one may have died of it before we hear; the others get their full time all the same.
static void begin_grace(int number) {
    if (job.phase == RUNNING) {
        snprintf(job.verdict, sizeof job.verdict, "the job was ended by signal %d (%s)", number,
                 strsignal(number));
        job.exit_status = SIGNAL_STATUS + number;
    }
    if (job.phase < ENDING) signal_ranks(number);
    job.phase = ENDING;
    timeout_set(&job.end_of_phase, grace_ms(), kill_ranks);
}

// A second signal cuts the wait short.
static void interrupt(int number) {
    uint64_t now_ns = fs_now_ns();
    bool is_first = !job.interrupted_ns;
    if (is_first)
        job.interrupted_ns = now_ns;
    else if (now_ns - job.interrupted_ns < ECHO_NS)
        return;

    if (job.phase >= DELIVERING_OUTPUT) {
        if (job.exit_status == 0) job.exit_status = SIGNAL_STATUS + number;
        timeout_set(&job.end_of_phase, is_first ? LAST_OUTPUT_MS : 0, abandon_output);
    } else if (is_first && job.phase != KILLED) {
        begin_grace(number);
    } else {
        kill_ranks(NULL);
    }
}

static void on_signal(watch *signals) {
    struct signalfd_siginfo received;
    if (read(signals->descriptor, &received, sizeof received) != sizeof received) return;
    int number = (int)received.ssi_signo;
    switch (number) {
    case SIGCHLD: reap(); break;
    case SIGPIPE:
    case SIGXFSZ: break; // the write that caused it fails too
    case SIGUSR1:
    case SIGUSR2:
    case SIGCONT: signal_ranks(number); break;
    case SIGTSTP:
        signal_ranks(SIGSTOP);
        raise(SIGSTOP);
        break;
    default: interrupt(number);
    }
}

static void catch_signals(sigset_t *old_mask) {
    static const int numbers[] = {SIGPIPE, SIGXFSZ, SIGUSR1, SIGUSR2, SIGCONT, SIGTSTP,
                                  SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGCHLD};
    static watch signals;
    signal(SIGCHLD, SIG_DFL);
    sigset_t caught;
    sigemptyset(&caught);
    for (size_t i = 0; i < FS_LENGTH(numbers); i++) {
        struct sigaction inherited; // what nohup ignores stays ignored
        sigaction(numbers[i], NULL, &inherited);
        if (inherited.sa_handler != SIG_IGN) sigaddset(&caught, numbers[i]);
    }
    sigprocmask(SIG_BLOCK, &caught, old_mask);
    int descriptor = signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
    if (descriptor < 0) err(EXIT_FAILURE, "cannot catch signals");
    watch_start(&signals, descriptor, on_signal);
}

static void start_ranks(void) {
    for (int index = 0; index < options.application_count; index++) {
        for (int i = 0; i < options.applications[index].ranks; i++) {
            process *rank = &processes[job.started];
            rank->rank = job.started;
            rank->application = index;
            if (!spawn(rank)) return;
            job.started++;
            job.alive++;
        }
    }
}

// A wrapper dies of the signal at once, while its program may need the time that it was promised.
static bool ranks_remain(void) {
    if (job.alive) return true;
    for (int rank = 0; job.phase == ENDING && rank < job.started; rank++)
        if (processes[rank].address || server_has_client(&processes[rank])) return true;
    return false;
}

// A slow reader is waited for, unless we have been told to end.
static void deliver_output(void) {
    job.phase = DELIVERING_OUTPUT;
    timeout_cancel(&job.end_of_phase);
    if (job.interrupted_ns) timeout_set(&job.end_of_phase, LAST_OUTPUT_MS, abandon_output);
    for (int rank = 0; rank < job.started; rank++) {
        output_finish(&processes[rank].output);
        output_finish(&processes[rank].errors);
    }
    if (*job.verdict) output_say("%s", job.verdict);
    while (output_is_pending() && job.phase != OVER) events_dispatch();
    if (output_is_pending()) output_say("the last output is lost, because nobody reads it");
}

static int final_status(void) {
    if (job.exit_status) return job.exit_status;
    if (output_failure() == EPIPE) return SIGNAL_STATUS + SIGPIPE;
    return output_failure() || output_is_pending() ? EXIT_FAILURE : EXIT_SUCCESS;
}

int job_run(void) {
    processes = fs_allocate_zeroed((size_t)options.ranks, sizeof *processes);
    sigset_t old_mask;
    catch_signals(&old_mask);
    spawn_prepare(&old_mask);
    output_open();
    server_open();

    start_ranks();
    while (ranks_remain()) events_dispatch();
    deliver_output();
    return final_status();
}

#include "job.h"

#include "options.h"
#include "server.h"
#include "spawn.h"

#include <err.h>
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
    GRACE_MS = 1000, // between asking the ranks to end and killing them
    SIGNAL_STATUS = 128,
};

process *processes;

static struct {
    enum { RUNNING, INQUEST, ENDING, KILLED } phase;
    uint64_t deadline_ns; // of INQUEST and ENDING
    int alive;
    int exit_status;
    char verdict[512];
} job;

static void signal_ranks(int number) {
    for (int rank = 0; rank < options.ranks; rank++)
        if (processes[rank].pid) kill(processes[rank].address, number);
}

static void allow_ms(uint64_t milliseconds) {
    job.deadline_ns = fs_now_ns() + milliseconds * 1000000;
}

static void end_ranks(int signal_number) {
    signal_ranks(signal_number);
    job.phase = signal_number == SIGKILL ? KILLED : ENDING;
    allow_ms(GRACE_MS);
}

void job_fail(int exit_status, const char *format, ...) {
    if (job.phase != RUNNING) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(job.verdict, sizeof job.verdict, format, arguments);
    va_end(arguments);
    if (job.exit_status == 0) job.exit_status = exit_status;
    end_ranks(SIGTERM);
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
    allow_ms(INQUEST_MS);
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

static void reap(void) {
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        process *ended = processes;
        while (ended < processes + options.ranks && ended->pid != pid) ended++;
        if (ended == processes + options.ranks) continue; // inherited from whoever exec'd us
        ended->pid = 0;
        job.alive--;
        server_drain(ended);
        if (WIFSIGNALED(status))
            judge_signal(ended, WTERMSIG(status));
        else
            judge_exit(ended, WEXITSTATUS(status));
        server_detach(ended);
    }
}

// The ranks get the same signal, and some time to act on it. A second one kills them.
static void interrupt(int number) {
    if (job.phase == RUNNING) {
        snprintf(job.verdict, sizeof job.verdict, "the job was ended by signal %d (%s)", number,
                 strsignal(number));
        job.exit_status = SIGNAL_STATUS + number;
    }
    end_ranks(job.phase < ENDING ? number : SIGKILL);
}

static void on_signal(watch *signals) {
    struct signalfd_siginfo received;
    if (read(signals->descriptor, &received, sizeof received) != sizeof received) return;
    int number = (int)received.ssi_signo;
    switch (number) {
    case SIGCHLD: reap(); break;
    case SIGPIPE: break; // the write that caused it fails too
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
    static const int numbers[] = {SIGPIPE, SIGUSR1, SIGUSR2, SIGCONT, SIGTSTP,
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

// Returns how many ranks started.
static int start_ranks(void) {
    int rank = 0;
    for (int index = 0; index < options.application_count; index++) {
        for (int i = 0; i < options.applications[index].ranks; i++, rank++) {
            processes[rank].rank = rank;
            processes[rank].application = index;
            if (!spawn(&processes[rank])) return rank;
        }
    }
    return rank;
}

static void serve_once(void) {
    uint64_t now = fs_now_ns();
    if (job.phase == RUNNING || job.phase == KILLED)
        events_dispatch(-1);
    else if (now < job.deadline_ns)
        events_dispatch((int)((job.deadline_ns - now) / 1000000) + 1);
    else
        end_ranks(job.phase == INQUEST ? SIGTERM : SIGKILL);
}

int job_run(void) {
    processes = fs_allocate_zeroed((size_t)options.ranks, sizeof *processes);
    sigset_t old_mask;
    catch_signals(&old_mask);
    spawn_prepare(&old_mask);
    server_open();

    int started = job.alive = start_ranks();
    while (job.alive) serve_once();

    for (int rank = 0; rank < started; rank++) {
        output_finish(&processes[rank].output);
        output_finish(&processes[rank].errors);
    }
    if (*job.verdict) warnx("%s", job.verdict);
    return job.exit_status;
}

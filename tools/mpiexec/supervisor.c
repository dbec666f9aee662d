#include "supervisor.h"

#include "crowding.h"
#include "job.h"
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
    // timeout(1) signals us and then our group, and that is one request, not two.
    ECHO_NS = 200000000,
    // After a signal, the readers of our output get this long to take the last of it.
    LAST_OUTPUT_MS = 1500,
    SIGNAL_STATUS = 128,
    TIMEOUT_STATUS = 110, // as from Open MPI
};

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
    if (job.phase < ENDING) job_signal_ranks(number);
    job.phase = ENDING;
    timeout_set(&job.end_of_phase, job_grace_ms(), job_kill_ranks);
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
        job_kill_ranks(NULL);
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
    case SIGCONT: job_signal_ranks(number); break;
    case SIGTSTP:
        job_signal_ranks(SIGSTOP);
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

static void on_time_limit(FS_UNUSED timeout *timer) {
    job_fail(TIMEOUT_STATUS, "the job timed out after %d s", options.timeout_s);
}

int supervisor_run(void) {
    static timeout time_limit;
    processes = fs_allocate_zeroed((size_t)options.ranks, sizeof *processes);
    sigset_t old_mask;
    catch_signals(&old_mask);
    spawn_prepare(&old_mask);
    output_open();
    server_open();

    if (options.timeout_s)
        timeout_set(&time_limit, (uint64_t)options.timeout_s * 1000, on_time_limit);
    start_ranks();
    crowding_watch();
    while (ranks_remain()) events_dispatch();
    deliver_output();
    return final_status();
}

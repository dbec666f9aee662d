#include "spawn.h"

#include "binding.h"
#include "program.h"
#include "server.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

enum { RANK_END, OUR_END }; // of a channel

typedef struct {
    int control[2], output[2], errors[2];
    int lifeline[2]; // never written, and held open for as long as we live
} channels;

// Shared with the children. Each writes its own entry before it exits; we read it after the wait.
typedef char excuse[256];
static excuse *excuses;

static sigset_t rank_signal_mask;
static struct rlimit rank_file_limit;
static pid_t launcher;

void spawn_prepare(const sigset_t *mask) {
    rank_signal_mask = *mask;
    launcher = getpid();
    prctl(PR_SET_CHILD_SUBREAPER, 1); // we then hear when a program that outlived its wrapper ends
    getrlimit(RLIMIT_NOFILE, &rank_file_limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){rank_file_limit.rlim_max, rank_file_limit.rlim_max});
    excuses = mmap(NULL, (size_t)options.ranks * sizeof *excuses, PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (excuses == MAP_FAILED) err(EXIT_FAILURE, "cannot map memory");
}

const char *spawn_failure(const process *rank) {
    return *excuses[rank->rank] ? excuses[rank->rank] : NULL;
}

// ---- In the child

static _Noreturn void give_up(const process *rank, const char *action, const char *object) {
    int status = program_failure_status();
    snprintf(excuses[rank->rank], sizeof *excuses, "cannot %s %s: %m", action, object);
    _exit(status);
}

// However the launcher ends, the pipe then closes, and the kernel kills the pipe's owner: the rank
// and all that it started. The parent-death signal covers a rank that closes stray descriptors.
static void tie_to_launcher(int lifeline, pid_t address) {
    fcntl(lifeline, F_SETOWN, address);
    fcntl(lifeline, F_SETSIG, SIGKILL);
    fcntl(lifeline, F_SETFL, O_ASYNC);
    fcntl(lifeline, F_SETFD, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != launcher) _exit(EXIT_FAILURE);
}

static void connect_streams(const process *rank, const channels *ends) {
    if (rank->rank != options.input_rank)
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    // A lone rank has nobody to interleave with, so it keeps the terminal, prompts and all.
    if (options.ranks > 1 || output_is_altered()) {
        dup2(ends->output[RANK_END], STDOUT_FILENO);
        dup2(ends->errors[RANK_END], STDERR_FILENO);
    }
    fcntl(ends->control[RANK_END], F_SETFD, 0);
}

static _Noreturn void become(const process *rank, const channels *ends, bool own_group) {
    const application *program = &options.applications[rank->application];
    if (own_group) setpgid(0, 0);
    tie_to_launcher(ends->lifeline[RANK_END], own_group ? -getpid() : getpid());
    connect_streams(rank, ends);
    binding_apply(rank->rank);

    program_export_environment(program);
    export_place(rank->rank, rank->rank, options.ranks);
    export_number("PMI_FD", ends->control[RANK_END]);
    export_number("PMI_RANK", rank->rank);
    export_number("PMI_SIZE", options.ranks);
    setenv(FS_PMI_ADDRESS_VARIABLE, server_address(), true);
    // The library has C's stdout written line by line, but Python keeps a buffer of its own.
    setenv("PYTHONUNBUFFERED", "1", false);

    if (program->directory && chdir(program->directory) != 0)
        give_up(rank, "change to", program->directory);
    setrlimit(RLIMIT_NOFILE, &rank_file_limit);
    sigprocmask(SIG_SETMASK, &rank_signal_mask, NULL);
    program_execute(program->arguments);
    give_up(rank, "run", program->arguments[0]);
}

// ---- In the launcher

static bool open_pipe_from_rank(int ends[2]) {
    int reader_writer[2];
    if (pipe2(reader_writer, O_CLOEXEC) != 0) return false;
    ends[OUR_END] = reader_writer[0];
    ends[RANK_END] = reader_writer[1];
    return true;
}

static bool open_channels(channels *ends) {
    return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends->control) == 0 &&
           open_pipe_from_rank(ends->output) && open_pipe_from_rank(ends->errors) &&
           pipe2(ends->lifeline, O_CLOEXEC) == 0;
}

bool spawn(process *rank) {
    // A group of its own lets signals reach a rank's children, but only our group may read the
    // terminal.
    bool own_group = rank->rank != options.input_rank || !isatty(STDIN_FILENO);
    channels ends;
    pid_t pid = open_channels(&ends) ? fork() : -1;
    if (pid < 0) {
        job_fail(EXIT_FAILURE, "cannot start rank %d: %m%s", rank->rank,
                 errno == EMFILE ? "; each rank takes four, so raise \"ulimit -Hn\"" : "");
        return false;
    }
    if (pid == 0) become(rank, &ends, own_group);

    if (own_group) setpgid(pid, pid); // in both processes, since either may run first
    rank->pid = pid;
    rank->address = own_group ? -pid : pid;
    close(ends.control[RANK_END]);
    close(ends.output[RANK_END]);
    close(ends.errors[RANK_END]);
    close(ends.lifeline[RANK_END]);
    server_attach(rank, ends.control[OUR_END]);
    output_start(&rank->output, ends.output[OUR_END], STDOUT_FILENO, rank->rank);
    output_start(&rank->errors, ends.errors[OUR_END], STDERR_FILENO, rank->rank);
    return true;
}

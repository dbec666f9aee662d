// The ranks, and how the job ends.
#ifndef MPIEXEC_JOB_H
#define MPIEXEC_JOB_H

#include "boot/pmi1/wire.h"
#include "output.h"

#include <sys/types.h>

typedef enum { NEVER_JOINED, JOINED, FINALIZED, ABORTED } membership;

// A socket on which a rank speaks PMI.
typedef struct {
    watch socket;
    fs_pmi_reader requests;
    struct process *rank;
} connection;

typedef struct process {
    int rank, application;
    pid_t pid;     // 0 before it starts and after it is reaped
    pid_t address; // for kill: its process group, unless it shares ours; 0 once that has ended
    output_stream output, errors;

    connection inherited; // PMI_FD
    connection remade;    // by a program whose wrapper has closed that
    pid_t remaker;        // that program
    connection *control;  // whichever of the two spoke last
    membership state;
    bool in_barrier;
} process;

extern process *processes; // options.ranks of them

typedef struct {
    enum { RUNNING, INQUEST, ENDING, KILLED, DELIVERING_OUTPUT, OVER } phase;
    timeout end_of_phase;
    uint64_t interrupted_ns; // when the first signal to end the job came, or 0
    int started, alive;
    int exit_status;
    char verdict[512];
} job_state;

extern job_state job;

void job_signal_ranks(int number);
// Also serves as the end of a timeout.
void job_kill_ranks(timeout *timer);
// How long the ranks may take to act on a signal.
uint64_t job_grace_ms(void);

// Ends the job. Only its first failure is reported, after the last of the ranks' output.
void job_fail(int exit_status, const char *format, ...) FS_PRINTF(2);
void job_abort(process *caller, int exit_status);

#endif

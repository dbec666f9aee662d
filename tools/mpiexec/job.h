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

// Starts the ranks, serves them until all have ended, and returns the job's exit status.
int job_run(void);

// Ends the job. Only its first failure is reported, after the last of the ranks' output.
void job_fail(int exit_status, const char *format, ...) FS_PRINTF(2);
void job_abort(process *caller, int exit_status);

#endif

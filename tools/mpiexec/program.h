// A program of the job: where its file is, which variables it gets, and becoming it.
#ifndef MPIEXEC_PROGRAM_H
#define MPIEXEC_PROGRAM_H

#include "options.h"

// The path of mpiexec itself.
const char *launcher_file(void);
bool command_is_installed(const char *name);
bool program_is_here(const application *program);
// Replaces the program's name by its path, if the ranks' own PATH might not lead there.
void program_locate(application *program);

// Whether its ranks get the launcher's variables.
bool program_inherits(const application *program);
// The value that its ranks get, or "".
const char *program_variable(const application *program, const char *name);
// How many threads OpenMP is asked to run in each of its ranks.
int program_threads(const application *program);

// These set variables in this process.
void program_export_environment(const application *program);
void export_variables(const fs_info *variables);
void export_number(const char *name, int value);
// For wrapper scripts: a rank's number in the job and on its host, and how many ranks that has.
void export_place(int rank, int local_rank, int local_size);

// Returns only if it fails. The exit status for that follows from errno.
void program_execute(char *const *arguments);
int program_failure_status(void);

#endif

// Putting Farside's own libraries in front of those that a program would load.
#ifndef MPIEXEC_PRELOAD_H
#define MPIEXEC_PRELOAD_H

#include "options.h"

#include <limits.h>

// Finds a path under Farside's lib folder. It returns false, with errno set, if nothing is there.
bool find_in_lib(const char *name, char path[static PATH_MAX]);
// Sets a variable of the program's to two lists of paths or options, either of which may be empty.
void set_list(application *program, const char *variable, const char *head, const char *tail);
// After those that the user has asked for.
void preload(application *program, const char *folder, const char *library);

#endif

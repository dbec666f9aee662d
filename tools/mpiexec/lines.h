// Reading a text file that the user has written.
#ifndef MPIEXEC_LINES_H
#define MPIEXEC_LINES_H

// Calls `take` with each line, without its end. It may change the line, but not keep it.
// Mistakes that are reported meanwhile name the line. `noun` says what kind of file it is.
void lines_read(const char *path, const char *noun, void (*take)(char *line, void *context),
                void *context);

#endif

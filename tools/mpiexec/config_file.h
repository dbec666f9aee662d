// A file with a program and its options on each line.
#ifndef MPIEXEC_CONFIG_FILE_H
#define MPIEXEC_CONFIG_FILE_H

// Calls `take` with the words of each line that has any. They end with NULL, and are its to keep.
void config_file_read(const char *path, void (*take)(char **words));

#endif

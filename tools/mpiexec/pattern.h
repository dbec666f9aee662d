// Patterns for the tags and the files of the ranks' output. They are Hydra's: %r is the rank, %h
// the host, %t the time, %g and %p the numbers of the job and of its host, and %% a percent sign.
#ifndef MPIEXEC_PATTERN_H
#define MPIEXEC_PATTERN_H

#define RANK_TAG "[%r] "

// All three return memory from malloc.
char *pattern_expand(const char *pattern, int rank);
// Also makes the folders that lead to the file, or exits.
char *pattern_prepare_file(const char *pattern, int rank);
// The pattern that gives `text`, whatever is in it, and then what `rest` gives.
char *pattern_after_text(const char *text, const char *rest);

#endif

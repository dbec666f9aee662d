// A line on rank 0's terminal that names the trial under way. Without a terminal these do nothing.
#ifndef BENCH_PROGRESS_H
#define BENCH_PROGRESS_H

void progress_show(int done, int total, const char *title);
void progress_clear(void);

#endif

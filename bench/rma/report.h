// Rank 0 prints each row as soon as it is measured, so a run that is cut short keeps its rows.
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "trial.h"

void report_start(void);
void report_row(const bench_trial *trial, const bench_result *result);
void report_finish(void);

// Such as "latency put allocate flush 8". The next call overwrites the text.
const char *trial_title(const bench_trial *trial);

#endif

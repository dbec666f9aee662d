// Turns the command line's choices into the trials that this job can run.
#ifndef BENCH_PLAN_H
#define BENCH_PLAN_H

#include "trial.h"

typedef struct {
    bench_trial *trials; // the caller frees them
    int count;
} plan;

bool plan_needs_threads(void);
// Says on standard error which chosen tests and windows are left out, and why.
plan plan_make(void);

#endif

// Checks and times one pattern.
#ifndef BENCH_RUN_H
#define BENCH_RUN_H

#include "pattern.h"

// Collective. Returns whether all bytes were right, and if so sets the median time of an epoch.
bool run_pattern(const pattern *p, double *seconds);

#endif

// Comparing the speed of each link with that of the others.
#ifndef DOCTOR_SPEEDS_H
#define DOCTOR_SPEEDS_H

#include "facts.h"

typedef struct {
    double best_ns, median_ns, worst_ns;
} spread;

// Over the links that have been checked. All zero if there are none.
spread speeds_spread(const job_facts *job, measure which);

// After the first measurement: decides whether speeds can be compared, and records the medians.
void speeds_compare(job_facts *job);

// How many times as long as the median link this one takes.
double speeds_slowdown(const job_facts *job, const link_facts *link, measure which);
measure speeds_weakest_measure(const job_facts *job, const link_facts *link);
bool speeds_seems_slow(const job_facts *job, const link_facts *link);
// Whether a second measurement has confirmed that.
bool speeds_is_slow(const job_facts *job, const link_facts *link);

#endif

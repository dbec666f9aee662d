// Finding the option that a word names.
#ifndef MPIEXEC_SPELLING_H
#define MPIEXEC_SPELLING_H

#include "option_table.h"

// `typed` has one dash or two. If it names no option, this exits, and suggests the nearest.
const option *option_named(const char *typed);

#endif

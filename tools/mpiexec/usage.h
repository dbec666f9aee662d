// Telling the user how to call mpiexec, and what is wrong with a call.
#ifndef MPIEXEC_USAGE_H
#define MPIEXEC_USAGE_H

#include "core/base.h"

enum { EXIT_USAGE = 2, RANKS_MAX = 1 << 20 };

extern const char usage[];

// Names the file and line that later mistakes are in; NULL is the command line. Returns the place
// that it replaces.
const char *usage_locate(const char *place);
_Noreturn void usage_error(const char *format, ...) FS_PRINTF(1);

// The number in `text`, or a mistake that says what `option` needs.
int usage_number(const char *option, const char *text, int least, int most);

#endif

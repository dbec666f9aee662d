// A launcher takes a rank's output through a pipe, for which the C library holds whole lines back
// until its buffer is full. They would be lost if the rank crashed, or were killed because another
// did.
#include "boot/component.h"

#include <stdio.h>
#include <stdio_ext.h>

// This runs when the library is loaded, and not in MPI_Init, so that it covers earlier lines too,
// and so that the program's own setvbuf has the last word.
__attribute__((constructor)) static void flush_each_line(void) {
    bool is_untouched = __fbufsize(stdout) == 0;
    if (is_untouched && fs_launcher_variable()) setvbuf(stdout, NULL, _IOLBF, 0);
}

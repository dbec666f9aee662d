#include "progress.h"

#include "../common/job.h"

#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static int terminal = -1; // open while the line is shown

// A launcher gives its ranks pipes, so standard error does not tell whether someone is watching.
static int open_foreground_terminal(void) {
    int descriptor = open("/dev/tty", O_WRONLY | O_CLOEXEC);
    if (descriptor < 0 || tcgetpgrp(descriptor) == getpgrp()) return descriptor;
    close(descriptor);
    return -1;
}

void progress_show(int done, int total, const char *title) {
    if (rank != 0 || (terminal = open_foreground_terminal()) < 0) return;
    // The last row is still on its way through the launcher. If it comes even later, it is written
    // over this line, since the cursor goes back to the margin.
    nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    dprintf(terminal, ERASE_LINE "[%d/%d] %s\r", done + 1, total, title);
}

void progress_clear(void) {
    if (terminal < 0) return;
    dprintf(terminal, ERASE_LINE);
    close(terminal);
    terminal = -1;
}

#include "core/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static atomic_int own_rank; // a watchdog may read it during start-up
static bool is_verbose;

void fs_log_set_rank(int rank) { own_rank = rank; }

void fs_log_set_verbose(bool verbose) { is_verbose = verbose; }

int fs_log_rank(void) { return own_rank; }

__attribute__((format(printf, 2, 0))) static void write_line(const char *topic, const char *format,
                                                             va_list arguments) {
    char text[2048];
    vsnprintf(text, sizeof text, format, arguments);
    dprintf(STDERR_FILENO, "farside[%d] %s: %s\n", own_rank, topic, text);
}

void fs_log(const char *topic, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line(topic, format, arguments);
    va_end(arguments);
}

void fs_verbose(const char *topic, const char *format, ...) {
    if (!is_verbose) return;
    va_list arguments;
    va_start(arguments, format);
    write_line(topic, format, arguments);
    va_end(arguments);
}

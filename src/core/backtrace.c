#include "core/backtrace.h"

#include "core/log.h"
#include "core/source_line.h"
#include "core/thread.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { MOST_FRAMES = 8, START_UP_FRAMES = 3 };

// One write of this size is not mixed with those of other threads and ranks.
typedef struct {
    char chars[PIPE_BUF];
    size_t length;
} lines;

// A line that does not fit is left out whole.
FS_PRINTF(2) static void add_line(lines *text, const char *format, ...) {
    char line[sizeof text->chars / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    size_t room = sizeof text->chars - text->length;
    int length =
        snprintf(text->chars + text->length, room, "farside[%d] %s\n", fs_log_rank(), line);
    if ((size_t)length < room) text->length += (size_t)length;
}

static bool is_in_c_library(fs_code code) {
    return strncmp(basename(code.object), "libc.so", strlen("libc.so")) == 0;
}

// A stack ends with the C library's frames that start a thread, or with those and the program's
// entry point.
static size_t without_start_up(const fs_code *callers, size_t count) {
    if (count >= 2 && is_in_c_library(callers[count - 2])) count--;
    while (count > 0 && is_in_c_library(callers[count - 1])) count--;
    return count;
}

static void add_callers(lines *text) {
    fs_code callers[MOST_FRAMES + START_UP_FRAMES];
    size_t count = without_start_up(callers, fs_find_callers(callers, FS_LENGTH(callers), NULL));
    for (size_t i = 0; i < FS_MIN(count, MOST_FRAMES); i++) {
        fs_source_line source = fs_source_line_of(callers[i]);
        add_line(text, "  %s %s%s%s", i == 0 ? "called at" : "from", source.place,
                 *source.function ? " in " : "", source.function);
    }
}

void fs_log_with_backtrace(const char *topic, const char *message, const char *object) {
    lines text;
    text.length = 0;
    add_line(&text, "%s: %s", topic, message);
    if (object) add_line(&text, "  on %s", object);
    if (!fs_thread_is_ours()) add_callers(&text);
    dprintf(STDERR_FILENO, "%.*s", (int)text.length, text.chars);
}

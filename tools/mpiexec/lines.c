#include "lines.h"

#include "usage.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static char *whole_text(const char *path, const char *noun) {
    FILE *file = fopen(path, "re");
    if (!file) usage_error("cannot open the %s %s: %m", noun, path);
    char *text = NULL;
    ssize_t length = getdelim(&text, &(size_t){0}, '\0', file);
    if (ferror(file)) usage_error("cannot read the %s %s: %m", noun, path);
    fclose(file);
    if (length > 0 && text[length - 1] == '\0')
        usage_error("the %s %s is not plain text; save it as UTF-8", noun, path);
    if (length > 0) return text;
    free(text);
    return fs_duplicate("");
}

// Cuts off the first line, which may end as on any system.
static char *next_line(char **rest) {
    char *line = *rest, *end = line + strcspn(line, "\r\n");
    *rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
    *end = '\0';
    return line;
}

void lines_read(const char *path, const char *noun, void (*take)(char *line, void *context),
                void *context) {
    char *text = whole_text(path, noun), *rest = text, place[PATH_MAX + 32];
    if (strncmp(rest, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        rest += strlen(BYTE_ORDER_MARK);
    const char *outer = usage_locate(place);
    for (size_t number = 1; *rest; number++) {
        snprintf(place, sizeof place, "%s, line %zu", path, number);
        take(next_line(&rest), context);
    }
    usage_locate(outer);
    free(text);
}

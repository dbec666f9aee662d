#include "pattern.h"

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>

typedef struct {
    FILE *stream;
    char *text;
    size_t length;
} builder;

static void begin(builder *result) {
    result->stream = open_memstream(&result->text, &result->length);
    if (!result->stream) err(EXIT_FAILURE, NULL);
}

static char *finish(builder *result) {
    if (fclose(result->stream) != 0) err(EXIT_FAILURE, NULL);
    return result->text;
}

static void write_host(FILE *stream) {
    struct utsname system;
    uname(&system);
    fputs(system.nodename, stream);
}

static void write_time(FILE *stream) {
    char text[32];
    strftime(text, sizeof text, "%FT%T", localtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    fputs(text, stream);
}

char *pattern_expand(const char *pattern, int rank) {
    builder result;
    begin(&result);
    for (const char *next = pattern; *next; next++) {
        switch (*next == '%' && next[1] && strchr("rhtgp%", next[1]) ? *++next : '\0') {
        case 'r': fprintf(result.stream, "%d", rank); break;
        case 'h': write_host(result.stream); break;
        case 't': write_time(result.stream); break;
        case 'g':
        case 'p': fputc('0', result.stream); break;
        default: fputc(*next, result.stream);
        }
    }
    return finish(&result);
}

char *pattern_prepare_file(const char *pattern, int rank) {
    char *path = pattern_expand(pattern, rank);
    for (char *slash = path + strspn(path, "/"); (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            err(EXIT_FAILURE, "cannot make the folder %s for the output", path);
    }
    return path;
}

char *pattern_after_text(const char *text, const char *rest) {
    builder result;
    begin(&result);
    for (const char *next = text; *next; next++) {
        if (*next == '%') fputc('%', result.stream);
        fputc(*next, result.stream);
    }
    fputs(rest, result.stream);
    return finish(&result);
}

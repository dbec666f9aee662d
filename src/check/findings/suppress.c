#include "check/findings/suppress.h"

#include "core/error.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static char **patterns;
static size_t pattern_count;

static char *after_prefix(char *text, const char *prefix) {
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

static char *trimmed(char *text) {
    while (isspace((unsigned char)*text)) text++;
    for (size_t length = strlen(text); length > 0 && isspace((unsigned char)text[length - 1]);)
        text[--length] = '\0';
    return text;
}

// ThreadSanitizer's files put "race:" before each pattern, so people will type that.
static void add_pattern(char *line) {
    line[strcspn(line, "#")] = '\0';
    char *pattern = trimmed(after_prefix(trimmed(line), "race:"));
    if (!*pattern) return;
    patterns = fs_reallocate(patterns, pattern_count + 1, sizeof *patterns);
    patterns[pattern_count++] = fs_duplicate(pattern);
}

static int refuse(const char *path) {
    return fs_error(MPI_ERR_ARG, "cannot read %s, which FARSIDE_CHECK_SUPPRESS names: %m", path);
}

static int read_patterns(FILE *file, const char *path) {
    char *text = NULL;
    size_t capacity = 0;
    ssize_t length = getdelim(&text, &capacity, '\0', file);
    int status = ferror(file) ? refuse(path) : MPI_SUCCESS;
    if (length > 0 && text[length - 1] == '\0')
        status = fs_error(MPI_ERR_ARG,
                          "%s, which FARSIDE_CHECK_SUPPRESS names, has a zero byte; save it as "
                          "plain text in UTF-8",
                          path);
    char *rest = length > 0 && status == MPI_SUCCESS ? after_prefix(text, "\xef\xbb\xbf") : NULL;
    while (rest) add_pattern(strsep(&rest, "\r\n"));
    free(text);
    return status;
}

int fs_suppressions_load(const char *path) {
    while (pattern_count > 0) free(patterns[--pattern_count]);
    if (!*path) return MPI_SUCCESS;
    FILE *file = fopen(path, "re");
    if (!file) return refuse(path);
    int status = read_patterns(file, path);
    fclose(file);
    return status;
}

// The whole name, or what follows any of its slashes.
static bool matches(const char *pattern, const char *name) {
    for (; name; name = strchr(name, '/'), name = name ? name + 1 : NULL)
        if (fnmatch(pattern, name, FNM_CASEFOLD) == 0) return true;
    return false;
}

// The name, or the name without any number of the endings that begin with `mark`: libfoo.so.1.2 is
// also libfoo.so.1 and libfoo, foo.c:12 is foo.c, and a function foo.part.0 is foo.
static bool matches_shortened(const char *pattern, const char *name, char mark) {
    char *copy = fs_duplicate(name), *cut;
    bool is_match;
    while (!(is_match = matches(pattern, copy)) && (cut = strrchr(basename(copy), mark)))
        *cut = '\0';
    free(copy);
    return is_match;
}

bool fs_suppressions_match(const char *object, const fs_source_line *line) {
    for (size_t i = 0; i < pattern_count; i++)
        if (matches_shortened(patterns[i], object, '.') ||
            matches_shortened(patterns[i], line->place, ':') ||
            (*line->function && matches_shortened(patterns[i], line->function, '.')))
            return true;
    return false;
}

// Spaces separate words, quotes join them, # begins a comment, and a backslash at the end of a line
// continues it. Nothing else is special: no variable is expanded, and no command is run.
#include "config_file.h"

#include "lines.h"
#include "usage.h"

#define SPACES " \t"

typedef struct {
    char **words;
    size_t count;
    void (*take)(char **words);
} statement;

// Cuts the next word from the text, in place. NULL at the end of the line.
static char *next_word(char **rest) {
    char *word = *rest + strspn(*rest, SPACES), *from = word, *to = word, quote = '\0';
    if (!*word || *word == '#') return NULL;
    for (; *from && (quote || !strchr(SPACES, *from)); from++) {
        if (*from == quote)
            quote = '\0';
        else if (!quote && (*from == '"' || *from == '\''))
            quote = *from;
        else
            *to++ = *from;
    }
    if (quote) usage_error("a quotation that begins with %c does not end", quote);
    *rest = from + (*from != '\0');
    *to = '\0';
    return word;
}

static void add_word(statement *open, const char *word) {
    open->words = fs_reallocate(open->words, open->count + 2, sizeof *open->words);
    open->words[open->count++] = fs_duplicate(word);
    open->words[open->count] = NULL;
}

static void finish(statement *open) {
    if (open->count) open->take(open->words);
    *open = (statement){.take = open->take};
}

static bool cut_continuation(char *line) {
    char *backslash = strrchr(line, '\\');
    if (!backslash || backslash[1 + strspn(backslash + 1, SPACES)]) return false;
    *backslash = '\0';
    return true;
}

static void take_line(char *line, void *open) {
    bool continues = cut_continuation(line);
    for (const char *word; (word = next_word(&line));) add_word(open, word);
    if (!continues) finish(open);
}

void config_file_read(const char *path, void (*take)(char **words)) {
    statement open = {.take = take};
    lines_read(path, "configuration file", take_line, &open);
    finish(&open);
}

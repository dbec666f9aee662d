#include "spelling.h"

#include <ctype.h>

enum { LONGEST_NAME = 63 };

// One name of an option.
typedef struct {
    const option *owner;
    const char *text;
    size_t length;
} spelling;

// Begin with only the owner, at the start of a table.
static bool advance(spelling *name) {
    name->text = name->text ? name->text + name->length : name->owner->names;
    if (!*name->text) name->text = (++name->owner)->names;
    if (!name->text) return false;
    name->text += strspn(name->text, " ");
    name->length = strcspn(name->text, " ");
    return true;
}

static bool are_alike(char typed, char known) {
    return (typed == '_' ? '-' : tolower((unsigned char)typed)) == tolower((unsigned char)known);
}

// Letter case tells only single letters apart, as -n from -N.
static bool begins(const char *word, const spelling *name) {
    size_t length = strlen(word);
    if (length == 0 || length > name->length) return false;
    if (length == 1) return *word == *name->text;
    for (size_t i = 0; i < length; i++)
        if (!are_alike(word[i], name->text[i])) return false;
    return true;
}

static const option *spelt_out(const option *table, const char *word) {
    for (spelling name = {table}; advance(&name);)
        if (name.length == strlen(word) && begins(word, &name)) return name.owner;
    return NULL;
}

static const option *abbreviated(const option *table, const char *word) {
    const option *found = NULL;
    for (spelling name = {table}; advance(&name);) {
        if (!begins(word, &name)) continue;
        if (found && found != name.owner) return NULL;
        found = name.owner;
    }
    return found;
}

// The letters that must be added, dropped or changed. A changed one counts a little more, so that
// a name with a letter missing is nearer than another of the same length.
static size_t distance(const char *word, const spelling *name) {
    enum { ADDED = 2, CHANGED = 3 };
    size_t row[LONGEST_NAME + 1] = {0}, length = FS_MIN(name->length, LONGEST_NAME);
    for (size_t i = 0; i <= length; i++) row[i] = i * ADDED;
    for (; *word; word++) {
        size_t diagonal = row[0];
        row[0] += ADDED;
        for (size_t i = 1; i <= length; i++) {
            size_t by_change = diagonal + (are_alike(*word, name->text[i - 1]) ? 0 : CHANGED);
            diagonal = row[i];
            row[i] = FS_MIN(by_change, FS_MIN(row[i], row[i - 1]) + ADDED);
        }
    }
    return row[length];
}

static void approach(spelling *nearest, const option *table, const char *word) {
    for (spelling name = {table}; advance(&name);)
        if (!nearest->text || distance(word, &name) < distance(word, nearest)) *nearest = name;
}

const option *option_named(const char *typed) {
    const char *word = typed + (typed[1] == '-' ? 2 : 1);
    const option *found = spelt_out(own_options, word);
    if (!found) found = spelt_out(borrowed_options, word);
    if (!found) found = abbreviated(own_options, word);
    if (found) return found;
    spelling nearest = {0};
    approach(&nearest, own_options, word);
    approach(&nearest, borrowed_options, word);
    usage_error("unknown option %s; the nearest is %.*s%.*s, and --help lists the options", typed,
                nearest.length > 3 ? (int)(word - typed) : 1, "--", (int)nearest.length,
                nearest.text);
}

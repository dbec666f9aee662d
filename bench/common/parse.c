#include "parse.h"

#include <ctype.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_MILLISECONDS = 60000 };

char mistake[1024];

bool complain(const char *format, ...) {
    size_t used = strlen(mistake);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(mistake + used, sizeof mistake - used, format, arguments);
    va_end(arguments);
    return false;
}

char *trim(char *text) {
    while (isspace((unsigned char)*text)) text++;
    for (size_t end = strlen(text); end && isspace((unsigned char)text[end - 1]);) text[--end] = 0;
    return text;
}

bool complain_of_option(int option, const char *last_word) {
    if (option == ':') return complain("%s needs a value", last_word);
    if (optopt) return complain("unknown option -%c; --help lists the options", optopt);
    return complain("unknown option %s; --help lists the options", last_word);
}

static const choice *choice_at(axis a, int index) {
    return (const void *)((const char *)a.entries + (size_t)index * a.entry_size);
}

bool is_name(const char *typed, const char *name) {
    for (; *name; typed++, name++)
        if ((*typed == '_' ? '-' : tolower((unsigned char)*typed)) != *name) return false;
    return !*typed;
}

bool take_choice(axis a, const char *name, int *index) {
    for (*index = 0; *index < a.count; ++*index)
        if (is_name(name, choice_at(a, *index)->name)) return true;
    complain("there is no %s \"%s\"; the choices are", a.noun, name);
    for (int i = 0; i < a.count; i++) complain("%s %s", i ? "," : "", choice_at(a, i)->name);
    return false;
}

bool take_number(const char *what, char *text, double least, double most, double *number) {
    char *end;
    text = trim(text);
    *number = strtod(text, &end);
    return (end != text && !*end && *number >= least && *number <= most) ||
           complain("%s must be a number from %g to %g, not \"%s\"", what, least, most, text);
}

bool take_integer(const char *what, char *text, int least, int most, int *integer) {
    double number;
    if (!take_number(what, text, least, most, &number)) return false;
    *integer = (int)number;
    return *integer == number || complain("%s must be a whole number, not %g", what, number);
}

bool take_time(char *text, double *seconds) {
    double milliseconds;
    if (!take_number("--time", text, 0.01, LONGEST_MILLISECONDS, &milliseconds)) return false;
    *seconds = milliseconds / 1e3;
    return true;
}

void print_choices(const char *title, axis a) {
    printf("\n%s:\n", title);
    for (int i = 0; i < a.count; i++)
        printf("  %-17s %s\n", choice_at(a, i)->name, choice_at(a, i)->summary);
}

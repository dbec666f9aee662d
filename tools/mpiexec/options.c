#include "options.h"

#include "config_file.h"
#include "core/error.h"
#include "core/settings.h"
#include "spelling.h"

#include <err.h>
#include <stdlib.h>

command_line options;

// Options gather here until their program is named.
static application next_program;
static bool is_in_file;

static void take_config_file(const char *path);

// Returns the words after the option and its values.
static char **take_option(char **words) {
    char *value = *words, *typed = strsep(&value, "="), **rest = words + 1;
    const option *known = option_named(typed);
    if (value && !known->has_value) usage_error("%s takes no value", typed);
    if (known->has_value && !value && !(value = *rest++)) usage_error("%s needs a value", typed);
    if (!next_program.environment) next_program.environment = fs_info_create();
    if (known->take)
        known->take(&(option_use){typed, value, &rest, known->detail, &options, &next_program});
    else
        take_config_file(value);
    return rest;
}

static bool is_colon(const char *word) { return strcmp(word, ":") == 0; }

static void add_program(char **words, size_t count) {
    next_program.arguments = fs_allocate_zeroed(count + 1, sizeof *words);
    for (size_t i = 0; i < count; i++) next_program.arguments[i] = words[i];
    if (!next_program.environment) next_program.environment = fs_info_create();
    options.applications = fs_reallocate(
        options.applications, (size_t)options.application_count + 1, sizeof *options.applications);
    options.applications[options.application_count++] = next_program;
    next_program = (application){0};
}

// Takes options and then a program, if there is one. Returns the colon or the NULL after them.
static char **take_part(char **words) {
    while (*words && **words == '-' && (*words)[1] && strcmp(*words, "--") != 0)
        words = take_option(words);
    if (*words && strcmp(*words, "--") == 0) words++;
    size_t count = 0;
    while (words[count] && !is_colon(words[count])) count++;
    if (count) add_program(words, count);
    return words + count;
}

// The words of a file have no other owner, and the options point into them.
static void keep(char **words) {
    static char ***kept;
    static size_t count;
    kept = fs_reallocate(kept, count + 1, sizeof *kept);
    kept[count++] = words;
}

// A line may hold only options, and may begin or end with a colon.
static void take_line(char **words) {
    keep(words);
    while (*(words = take_part(words))) words++;
}

static void take_config_file(const char *path) {
    if (is_in_file) usage_error("a configuration file cannot name another");
    int before = options.application_count;
    is_in_file = true;
    config_file_read(path, take_line);
    is_in_file = false;
    if (options.application_count == before)
        usage_error("the configuration file %s names no program", path);
}

// The other settings are the ranks' to check.
static void take_own_settings(void) {
    static const fs_setting_id own[] = {FS_SETTING_GRACE_SECONDS, FS_SETTING_STALL_SECONDS};
    for (size_t i = 0; i < FS_LENGTH(own); i++) {
        const char *name = fs_settings[own[i]].name;
        const char *value = fs_info_get(options.environment, name);
        if (fs_setting_assign(own[i], value ? value : getenv(name)) != MPI_SUCCESS)
            usage_error("%s", fs_error_cause());
    }
}

// Both Open MPI and Hydra read it, and Hydra takes a negative number for no limit.
static void take_timeout_variable(void) {
    const char *text = getenv("MPIEXEC_TIMEOUT");
    if (text && !fs_text_matches(text, "") && !strchr(text, '-'))
        options.timeout_s = seconds_in("MPIEXEC_TIMEOUT", text);
}

void options_parse(char **words) {
    options.environment = fs_info_create();
    take_timeout_variable();
    do {
        int before = options.application_count;
        words = take_part(words + 1);
        if (options.application_count == before)
            usage_error("no program to run; --help shows the usage");
    } while (*words);
    if (next_program.ranks || next_program.directory || fs_info_count(next_program.environment))
        usage_error("the last options are for one program, but none follows them");
    take_own_settings();
    if (*ignored_options() && !options.is_quiet)
        warnx("ignoring what only tunes another MPI: %s", ignored_options());
}

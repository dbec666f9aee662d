#include "core/settings.h"

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "FARSIDE_"

const fs_setting fs_settings[FS_SETTINGS] = {
#define FS_SETTING(name, type, fallback, help) {PREFIX #name, FS_VALUE_##type, fallback, help},
#include "core/settings.def"
#undef FS_SETTING
};

static struct {
    char *text; // trimmed; NULL until loaded
    int number;
    bool is_given, assigned;
} values[FS_SETTINGS];

// Returns the length of what remains of *text without its surrounding white space.
static size_t trim(const char **text) {
    while (isspace((unsigned char)**text)) ++*text;
    size_t length = strlen(*text);
    while (length > 0 && isspace((unsigned char)(*text)[length - 1])) length--;
    return length;
}

bool fs_text_matches(const char *text, const char *word) {
    size_t length = trim(&text);
    return length == strlen(word) && strncasecmp(text, word, length) == 0;
}

bool fs_parse_bool(const char *text, bool *out) {
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < FS_LENGTH(words); i++) {
        if (!fs_text_matches(text, words[i])) continue;
        *out = i % 2;
        return true;
    }
    return false;
}

static bool parse_in_base(const char *text, int base, size_t *out) {
    size_t length = trim(&text);
    char *end;
    errno = 0;
    size_t number = strtoul(text, &end, base);
    if (!isdigit((unsigned char)*text) || end != text + length || errno != 0) return false;
    *out = number;
    return true;
}

bool fs_parse_number(const char *text, size_t *out) { return parse_in_base(text, 10, out); }

// 0 for a type that is no number.
static int largest_of(fs_value_type type) {
    static const int largest[FS_VALUE_TEXT + 1] = {[FS_VALUE_NUMBER] = INT_MAX,
                                                   [FS_VALUE_BITS_4] = 0xf,
                                                   [FS_VALUE_BITS_8] = UINT8_MAX,
                                                   [FS_VALUE_BITS_16] = UINT16_MAX};
    return largest[type];
}

static bool parse_setting(fs_value_type type, const char *text, size_t *out) {
    bool is_hexadecimal = type != FS_VALUE_NUMBER && strpbrk(text, "xX");
    return parse_in_base(text, is_hexadecimal ? 16 : 10, out) && *out <= (size_t)largest_of(type);
}

// An empty value stands for the default.
static int store(fs_setting_id id, const char *typed) {
    const fs_setting *setting = &fs_settings[id];
    bool is_given = typed && !fs_text_matches(typed, "");
    if (!is_given) typed = setting->fallback;
    bool enabled = false;
    size_t number = 0;
    if (setting->type == FS_VALUE_BOOL && !fs_parse_bool(typed, &enabled))
        return fs_error(MPI_ERR_ARG,
                        "%s is \"%s\"; the choices are 0, 1, false, true, no, yes, "
                        "off and on",
                        setting->name, typed);
    if (largest_of(setting->type) && *typed && !parse_setting(setting->type, typed, &number))
        return fs_error(MPI_ERR_ARG, "%s is \"%s\"; it must be a whole number from 0 to %d",
                        setting->name, typed, largest_of(setting->type));
    size_t length = trim(&typed);
    char *text = fs_duplicate(typed);
    text[length] = '\0';
    free(values[id].text);
    values[id].text = text;
    values[id].is_given = is_given;
    values[id].number = setting->type == FS_VALUE_BOOL ? enabled : (int)number;
    if (id == FS_SETTING_VERBOSE) fs_log_set_verbose(enabled);
    return MPI_SUCCESS;
}

int fs_settings_load(void) {
    for (fs_setting_id id = 0; id < FS_SETTINGS; id++)
        if (!values[id].assigned) FS_TRY(store(id, getenv(fs_settings[id].name)));
    return MPI_SUCCESS;
}

int fs_setting_assign(fs_setting_id id, const char *text) {
    FS_TRY(store(id, text));
    values[id].assigned = true;
    return MPI_SUCCESS;
}

static bool is_setting(const char *name, size_t length) {
    for (fs_setting_id id = 0; id < FS_SETTINGS; id++)
        if (strlen(fs_settings[id].name) == length && !strncmp(fs_settings[id].name, name, length))
            return true;
    return false;
}

void fs_settings_warn(void) {
    for (char **variable = environ; *variable; variable++) {
        size_t length = strcspn(*variable, "=");
        if (strncasecmp(*variable, PREFIX, strlen(PREFIX)) != 0 || is_setting(*variable, length))
            continue;
        fs_text names = {0};
        for (fs_setting_id id = 0; id < FS_SETTINGS; id++)
            fs_text_add(&names, ", ", "%s", fs_settings[id].name);
        fs_log("warning", "%.*s is not a setting and has no effect; the settings are %s",
               (int)length, *variable, names.chars);
    }
}

const char *fs_setting_text(fs_setting_id id) {
    return values[id].text ? values[id].text : fs_settings[id].fallback;
}

int fs_setting_number(fs_setting_id id) { return values[id].number; }

bool fs_setting_is_given(fs_setting_id id) { return values[id].is_given; }

// Settings, read from FARSIDE_* variables. Letter case and surrounding spaces do not matter in
// values.
#ifndef FS_CORE_SETTINGS_H
#define FS_CORE_SETTINGS_H

#include "core/base.h"

typedef enum {
#define FS_SETTING(name, type, fallback, help) FS_SETTING_##name,
#include "core/settings.def"
#undef FS_SETTING
    FS_SETTINGS
} fs_setting_id;

typedef enum {
    FS_VALUE_BOOL,
    FS_VALUE_NUMBER, // 0 to INT_MAX
    FS_VALUE_BITS_4, // these three are fields of a packet, in decimal or after 0x
    FS_VALUE_BITS_8,
    FS_VALUE_BITS_16,
    FS_VALUE_COMPONENT, // checked by the selector, which knows the names
    FS_VALUE_TEXT,
} fs_value_type;

typedef struct {
    const char *name; // with its FARSIDE_ prefix
    fs_value_type type;
    const char *fallback;
    const char *help;
} fs_setting;

extern const fs_setting fs_settings[FS_SETTINGS];

// Reads the environment. A bad value fails; an unknown name is a warning from fs_settings_warn.
int fs_settings_load(void);
void fs_settings_warn(void);
// Replaces a value. It outlasts later loads.
int fs_setting_assign(fs_setting_id id, const char *text);

const char *fs_setting_text(fs_setting_id id);
int fs_setting_number(fs_setting_id id);
// Whether the value is the user's, and not the default.
bool fs_setting_is_given(fs_setting_id id);
static inline bool fs_setting_enabled(fs_setting_id id) { return fs_setting_number(id) != 0; }

// The same reading of typed values, for info keys. The parsers return whether `text` is valid.
bool fs_text_matches(const char *text, const char *word);
bool fs_parse_bool(const char *text, bool *out);
bool fs_parse_number(const char *text, size_t *out);

#endif

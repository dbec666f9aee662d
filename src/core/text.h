// Text that is built up piece by piece, for messages that list things. What does not fit is cut.
#ifndef FS_CORE_TEXT_H
#define FS_CORE_TEXT_H

#include "core/base.h"

typedef struct {
    char chars[1024]; // zeroed is empty
} fs_text;

// Appends an item, after `separator` unless it is the first.
void fs_text_add(fs_text *text, const char *separator, const char *format, ...) FS_PRINTF(3);

#endif

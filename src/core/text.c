#include "core/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void fs_text_add(fs_text *text, const char *separator, const char *format, ...) {
    size_t used = strlen(text->chars);
    if (used > 0) snprintf(text->chars + used, sizeof text->chars - used, "%s", separator);
    used = strlen(text->chars);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text->chars + used, sizeof text->chars - used, format, arguments);
    va_end(arguments);
}

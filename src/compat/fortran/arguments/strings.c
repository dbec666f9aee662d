#include "compat/fortran/arguments/strings.h"

const char *fs_fortran_string(const char *string, size_t length, fs_scratch *room) {
    while (length > 0 && string[length - 1] == ' ') length--;
    char *text = fs_scratch_take(room, (int64_t)length + 1, sizeof *text);
    memcpy(text, string, length);
    text[length] = '\0';
    return text;
}

const char *fs_fortran_trimmed(const char *string, size_t length, fs_scratch *room) {
    const char *text = fs_fortran_string(string, length, room);
    return text + strspn(text, " ");
}

void fs_fortran_assign(const char *text, char *string, size_t length) {
    size_t used = strnlen(text, length);
    memset(mempcpy(string, text, used), ' ', length - used);
}

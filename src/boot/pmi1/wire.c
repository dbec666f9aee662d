#include "boot/pmi1/wire.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

void fs_pmi_parse(char *line, fs_pmi_message *out) {
    out->count = 0;
    for (char *word; out->count < FS_PMI_FIELDS_MAX && (word = strsep(&line, " \t\r"));) {
        char *equals = strchr(word, '=');
        if (!equals) continue;
        *equals = '\0';
        out->fields[out->count].name = word;
        out->fields[out->count++].value = equals + 1;
    }
}

const char *fs_pmi_text(const fs_pmi_message *message, const char *name) {
    for (size_t i = 0; i < message->count; i++)
        if (strcmp(message->fields[i].name, name) == 0) return message->fields[i].value;
    return "";
}

bool fs_pmi_number(const fs_pmi_message *message, const char *name, int *out) {
    const char *text = fs_pmi_text(message, name);
    char *end;
    long value = strtol(text, &end, 10);
    if (end == text || *end || value < INT_MIN || value > INT_MAX) return false;
    *out = (int)value;
    return true;
}

bool fs_pmi_receive(fs_pmi_reader *reader, int socket, int flags) {
    reader->end -= reader->start;
    memmove(reader->bytes, reader->bytes + reader->start, reader->end);
    reader->start = 0;
    if (reader->end == sizeof reader->bytes) {
        errno = EMSGSIZE;
        return false;
    }
    ssize_t got;
    do got = recv(socket, reader->bytes + reader->end, sizeof reader->bytes - reader->end, flags);
    while (got < 0 && errno == EINTR);
    if (got == 0) errno = ECONNRESET;
    if (got > 0) reader->end += (size_t)got;
    return got > 0;
}

bool fs_pmi_next(fs_pmi_reader *reader, fs_pmi_message *out) {
    char *line = reader->bytes + reader->start;
    char *newline = memchr(line, '\n', reader->end - reader->start);
    if (!newline) return false;
    *newline = '\0';
    reader->start += (size_t)(newline - line) + 1;
    fs_pmi_parse(line, out);
    return true;
}

bool fs_pmi_vsend(int socket, const char *format, va_list arguments) {
    char line[FS_PMI_LINE_MAX];
    size_t length = (size_t)vsnprintf(line, sizeof line, format, arguments);
    if (length >= sizeof line) {
        errno = EMSGSIZE;
        return false;
    }
    line[length++] = '\n';
    for (size_t done = 0; done < length;) {
        ssize_t sent = send(socket, line + done, length - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) return false;
        if (sent > 0) done += (size_t)sent;
    }
    return true;
}

bool fs_pmi_send(int socket, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bool sent = fs_pmi_vsend(socket, format, arguments);
    va_end(arguments);
    return sent;
}

// The text of the PMI-1 protocol, for both of its ends: lines of "name=value" fields.
#ifndef FS_BOOT_PMI1_WIRE_H
#define FS_BOOT_PMI1_WIRE_H

#include "boot/component.h"

#include <stdarg.h>

enum { FS_PMI_LINE_MAX = 4096, FS_PMI_FIELDS_MAX = 16 };

// Points into the line that it was parsed from.
typedef struct {
    size_t count;
    struct {
        const char *name, *value;
    } fields[FS_PMI_FIELDS_MAX];
} fs_pmi_message;

// Cuts up `line` in place. Words that are no field, and fields past the limit, are ignored.
void fs_pmi_parse(char *line, fs_pmi_message *out);
// An absent field reads as "".
const char *fs_pmi_text(const fs_pmi_message *message, const char *name);
bool fs_pmi_number(const fs_pmi_message *message, const char *name, int *out);

// Collects a socket's bytes into lines. A zeroed one is empty.
typedef struct {
    size_t start, end;
    char bytes[FS_PMI_LINE_MAX];
} fs_pmi_reader;

// One recv with these flags. Returns false and sets errno if nothing came: to ECONNRESET at the
// end of the stream, and to EMSGSIZE when a line is too long.
bool fs_pmi_receive(fs_pmi_reader *reader, int socket, int flags);
// Parses the next whole line, if there is one. The message lives until the next receive.
bool fs_pmi_next(fs_pmi_reader *reader, fs_pmi_message *out);

// Sends one line, adding its newline. Returns false and sets errno on failure.
bool fs_pmi_send(int socket, const char *format, ...) FS_PRINTF(2);
bool fs_pmi_vsend(int socket, const char *format, va_list arguments);

// Reads a value of PMI_process_mapping, such as "(vector,(0,4,16))", for a job of `size` ranks.
// The layout is empty if the text is anything else.
fs_host_layout fs_pmi_parse_mapping(const char *text, int size);

#endif

// The text of the PMI-1 protocol, for both of its ends: lines of "name=value" fields.
#ifndef FS_BOOT_PMI1_WIRE_H
#define FS_BOOT_PMI1_WIRE_H

#include "core/base.h"

#include <stdarg.h>

enum { FS_PMI_LINE_MAX = 4096, FS_PMI_FIELDS_MAX = 16 };

// Our mpiexec's addition, for a rank whose wrapper has closed PMI_FD. This variable names a local
// datagram socket. The rank sends it "rank=RANK size=SIZE" with one end of a new socket pair, and
// gets "cmd=reconnected rc=0" on the other, which then serves as PMI_FD would.
#define FS_PMI_ADDRESS_VARIABLE "PMI_FARSIDE_ADDRESS"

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

#endif

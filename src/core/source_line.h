// From an instruction to its line of source, by elfutils' libdw, which is loaded on first use.
#ifndef FS_CORE_SOURCE_LINE_H
#define FS_CORE_SOURCE_LINE_H

#include "core/callers.h"

typedef struct {
    // "FILE:LINE". Without debug data, or without libdw, it is "OBJECT+0xOFFSET", which addr2line
    // takes.
    char place[320];
    char function[128]; // empty if that is unknown
    bool has_line;
} fs_source_line;

// The first look into a large object takes some milliseconds. Any thread may call.
fs_source_line fs_source_line_of(fs_code code);

#endif

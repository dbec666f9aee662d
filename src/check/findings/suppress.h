// The file that FARSIDE_CHECK_SUPPRESS names: a pattern on each line, for code to keep quiet about.
#ifndef FS_CHECK_FINDINGS_SUPPRESS_H
#define FS_CHECK_FINDINGS_SUPPRESS_H

#include "core/source_line.h"

// Replaces the patterns with those of a file. An empty path stands for none.
int fs_suppressions_load(const char *path);
bool fs_suppressions_match(const char *object, const fs_source_line *line);

#endif

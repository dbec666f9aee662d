#include "boot/lineage.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// Returns 0 if there is none, or if /proc does not tell.
static pid_t parent_of(pid_t child) {
    char path[32], text[128];
    snprintf(path, sizeof path, "/proc/%d/stat", child);
    FILE *file = fopen(path, "re");
    if (!file) return 0;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    // "PID (NAME) STATE PARENT ...", where the name may hold any character.
    const char *name_end = strrchr(text, ')');
    size_t gap = strlen(") S ");
    return name_end && strlen(name_end) > gap ? (pid_t)strtol(name_end + gap, NULL, 10) : 0;
}

// Everything descends from process 1, so it counts only where it started this session's processes,
// as a container's launcher does.
static bool is_related(pid_t ancestor) {
    return ancestor > 1 || (ancestor == 1 && getsid(1) == getsid(0));
}

fs_lineage fs_lineage_of_self(void) {
    fs_lineage own = {0};
    size_t count = 0;
    for (pid_t next = getppid(); count < FS_LINEAGE_MAX && is_related(next); next = parent_of(next))
        own.ancestors[count++] = next;
    return own;
}

static bool has(const fs_lineage *lineage, pid_t ancestor) {
    for (size_t i = 0; i < FS_LINEAGE_MAX && lineage->ancestors[i]; i++)
        if (lineage->ancestors[i] == ancestor) return true;
    return false;
}

void fs_lineage_intersect(fs_lineage *lineage, const fs_lineage *other) {
    fs_lineage common = {0};
    for (size_t i = 0, count = 0; i < FS_LINEAGE_MAX; i++)
        if (has(other, lineage->ancestors[i])) common.ancestors[count++] = lineage->ancestors[i];
    *lineage = common;
}

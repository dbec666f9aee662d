#include "core/heap/room.h"

#include "core/error.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The number after `label` at the start of a line, or `fallback`. "max" is no number.
static size_t number_in(const char *folder, const char *name, const char *label, size_t fallback) {
    char path[PATH_MAX + 32], line[256];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file) return fallback;
    size_t number = fallback;
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, label, strlen(label)) != 0) continue;
        char *start = line + strlen(label), *end;
        size_t parsed = strtoul(start, &end, 10);
        if (end != start) number = parsed;
        break;
    }
    fclose(file);
    return number;
}

static const struct cgroup_version {
    const char *controller, *mount, *limit, *usage, *reclaimable;
} versions[] = {
    {"::", "/sys/fs/cgroup", "memory.max", "memory.current", "inactive_file "},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
     "total_inactive_file "},
};

// The least room in the group and in each group above it.
static size_t room_in_group(const struct cgroup_version *version, const char *group) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%.*s", version->mount, (int)strcspn(group, "\n"), group);
    size_t room = SIZE_MAX;
    for (; strlen(folder) >= strlen(version->mount); *strrchr(folder, '/') = '\0') {
        size_t limit = number_in(folder, version->limit, "", SIZE_MAX);
        if (limit > (size_t)1 << 62) continue;
        limit += number_in(folder, "memory.stat", version->reclaimable, 0);
        size_t used = number_in(folder, version->usage, "", 0);
        room = FS_MIN(room, limit - FS_MIN(limit, used));
    }
    return room;
}

static size_t room_in_cgroups(void) {
    size_t room = SIZE_MAX;
    char line[PATH_MAX / 2];
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups) return room;
    while (fgets(line, sizeof line, groups))
        for (const struct cgroup_version *v = versions; v < versions + FS_LENGTH(versions); v++) {
            const char *controller = strstr(line, v->controller);
            size_t here = controller ? room_in_group(v, controller + strlen(v->controller)) : room;
            room = FS_MIN(room, here);
        }
    fclose(groups);
    return room;
}

int fs_room_check(size_t bytes) {
    size_t available = (number_in("/proc", "meminfo", "MemAvailable:", (size_t)1 << 37) +
                        number_in("/proc", "meminfo", "SwapFree:", 0)) *
                       FS_KIB;
    size_t allowed = room_in_cgroups();
    if (bytes <= FS_MIN(available, allowed)) return MPI_SUCCESS;
    return fs_error(MPI_ERR_NO_MEM, "%zu bytes are needed, but %s %zu", bytes,
                    allowed < available ? "the cgroup's memory limit leaves" : "the system has",
                    FS_MIN(available, allowed));
}

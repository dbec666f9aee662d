// What the kernel says about NUMA nodes, which is quicker to ask than hwloc.
#include "affinity/affinity.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#define NODE_FOLDER "/sys/devices/system/node/node%zu"

// A kernel without NUMA lists no node.
static bool node_exists(size_t node) {
    char path[64];
    snprintf(path, sizeof path, NODE_FOLDER, node);
    return node == 0 || access(path, F_OK) == 0;
}

int fs_placement_from(const fs_info *info, fs_placement *out) {
    const char *typed = fs_info_get(info, FS_PLACEMENT_KEY);
    size_t node;
    if (!typed)
        *out = FS_PLACE_DEFAULT;
    else if (fs_text_matches(typed, "local"))
        *out = FS_PLACE_LOCAL;
    else if (fs_text_matches(typed, "interleaved"))
        *out = FS_PLACE_INTERLEAVED;
    else if (fs_parse_number(typed, &node) && node_exists(node))
        *out = (fs_placement)node;
    else
        return fs_error(
            MPI_ERR_INFO_VALUE,
            FS_PLACEMENT_KEY
            " is \"%s\", not local, interleaved or the number of one of this host's NUMA nodes",
            typed);
    return MPI_SUCCESS;
}

// One of the numbers in a file, or -1.
static int number_in(const char *path, size_t index) {
    FILE *file = fopen(path, "re");
    if (!file) return -1;
    int number = -1;
    for (size_t i = 0; i <= index; i++)
        if (fscanf(file, "%d", &number) != 1) number = -1;
    fclose(file);
    return number;
}

int fs_affinity_distance_to(const char *device) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/device/numa_node", device);
    int home = number_in(path, 0);
    unsigned own;
    if (home < 0 || getcpu(NULL, &own) != 0) return INT_MAX;
    // A node's distances are to those that exist, whose numbers may have gaps.
    size_t index = 0;
    for (size_t node = 0; node < (size_t)home; node++) index += node_exists(node);
    snprintf(path, sizeof path, NODE_FOLDER "/distance", (size_t)own);
    int distance = number_in(path, index);
    return distance < 0 ? INT_MAX : distance;
}

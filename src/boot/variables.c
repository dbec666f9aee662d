// What the environment tells of the launcher.
#include "boot/component.h"

#include <limits.h>
#include <stdlib.h>

const char *fs_launcher_variable(void) {
    static const char *const names[] = {"PMI_FD", "PMI_PORT", "PMI_RANK", "PMIX_RANK"};
    for (size_t i = 0; i < FS_LENGTH(names); i++)
        if (getenv(names[i])) return names[i];
    return NULL;
}

int fs_launcher_stated_size(void) {
    static const char *const names[] = {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0, size; i < FS_LENGTH(names); i++) {
        const char *text = getenv(names[i]);
        if (text && fs_parse_number(text, &size) && size <= INT_MAX) return (int)size;
    }
    return 0;
}

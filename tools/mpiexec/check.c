#include "check.h"

#include "core/settings.h"
#include "preload.h"
#include "program.h"

#include <err.h>
#include <string.h>

#define HOOKS "libfarside_threads.so"

static bool is_checked(const application *program) {
    bool is_on;
    return fs_parse_bool(program_variable(program, "FARSIDE_CHECK"), &is_on) && is_on;
}

void check_preload_hooks(void) {
    char path[PATH_MAX];
    bool can_preload = find_in_lib(HOOKS, path) && !strpbrk(path, " :");
    *strrchr(path, '/') = '\0';
    for (int index = 0; index < options.application_count; index++) {
        application *program = &options.applications[index];
        if (!is_checked(program)) continue;
        if (!can_preload) {
            warnx(
                "the checker will not tell threads apart, because LD_PRELOAD cannot take %s/" HOOKS,
                path);
            return;
        }
        preload(program, path, HOOKS);
        // AddressSanitizer otherwise refuses to start behind any preloaded library.
        set_list(program, "ASAN_OPTIONS", "verify_asan_link_order=0",
                 program_variable(program, "ASAN_OPTIONS"));
    }
}

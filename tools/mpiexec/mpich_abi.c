#include "mpich_abi.h"

#include "preload.h"
#include "program.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

static const char *const libraries[] = {"libmpi.so.12", "libmpich.so.12", "libmpifort.so.12",
                                        "libmpichfort.so.12"};

// The loader puts a program's DT_RPATH before LD_LIBRARY_PATH, but it never searches for a name
// that is loaded already.
static void preload_all(application *program, const char *folder) {
    for (size_t i = 0; i < FS_LENGTH(libraries); i++) preload(program, folder, libraries[i]);
}

static void enable_unless_set(application *program, const char *setting) {
    if (!*program_variable(program, setting)) fs_info_set(program->environment, setting, "1");
}

void mpich_abi_redirect(void) {
    char folder[PATH_MAX];
    if (!find_in_lib("farside/mpich", folder))
        err(EXIT_FAILURE, "--mpich-abi needs a build that had Python 3: %s", folder);
    if (strpbrk(folder, ":;"))
        errx(EXIT_FAILURE, "the dynamic loader cannot take %s, for its colon or semicolon", folder);
    bool can_preload = !strchr(folder, ' ');
    if (!can_preload)
        warnx("a program with an RPATH will keep its own MPICH, because LD_PRELOAD cannot take "
              "the space in %s",
              folder);
    for (int index = 0; index < options.application_count; index++) {
        application *program = &options.applications[index];
        set_list(program, "LD_LIBRARY_PATH", folder, program_variable(program, "LD_LIBRARY_PATH"));
        if (can_preload) preload_all(program, folder);
        // OpenCoarrays, which is linked into its programs, converts what it gets before it unlocks.
        enable_unless_set(program, "FARSIDE_BLOCKING_GET");
        // PETSc detaches its memory without waiting for the other ranks' epochs to end.
        enable_unless_set(program, "FARSIDE_ALLOW_DETACHED");
    }
}

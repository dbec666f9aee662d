#include "preload.h"

#include "program.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *join(const char *first, const char *separator, const char *second) {
    char *joined;
    if (asprintf(&joined, "%s%s%s", first, *first && *second ? separator : "", second) < 0)
        err(EXIT_FAILURE, NULL);
    return joined;
}

bool find_in_lib(const char *name, char path[static PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s", launcher_file());
    *strrchr(path, '/') = '\0';
    char *wanted = join(path, "/../lib/", name);
    bool is_there = realpath(wanted, path);
    if (!is_there) snprintf(path, PATH_MAX, "%s", wanted);
    free(wanted);
    return is_there;
}

void set_list(application *program, const char *variable, const char *head, const char *tail) {
    char *list = join(head, ":", tail);
    fs_info_set(program->environment, variable, list);
    free(list);
}

void preload(application *program, const char *folder, const char *library) {
    char *path = join(folder, "/", library);
    set_list(program, "LD_PRELOAD", program_variable(program, "LD_PRELOAD"), path);
    free(path);
}

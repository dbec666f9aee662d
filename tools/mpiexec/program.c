#include "program.h"

#include "core/settings.h"

#include <err.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// ---- Files

const char *launcher_file(void) {
    static char path[PATH_MAX];
    if (!realpath("/proc/self/exe", path)) err(EXIT_FAILURE, "cannot find this program's file");
    return path;
}

static bool is_executable(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

// `folders` has colons between them. Returns an absolute path from malloc, or NULL.
static char *search(const char *folders, const char *name) {
    char *copy = fs_duplicate(folders ? folders : ""), *rest = copy, *found = NULL;
    for (const char *next; !found && (next = strtok_r(NULL, ":", &rest));) {
        char folder[PATH_MAX], path[2 * PATH_MAX];
        if (!realpath(next, folder)) continue;
        snprintf(path, sizeof path, "%s/%s", folder, name);
        if (is_executable(path)) found = fs_duplicate(path);
    }
    free(copy);
    return found;
}

static bool is_in(const char *folders, const char *name) {
    char *path = search(folders, name);
    bool is_found = path != NULL;
    free(path);
    return is_found;
}

bool command_is_installed(const char *name) { return is_in(getenv("PATH"), name); }

bool program_is_here(const application *program) {
    const char *name = program->arguments[0];
    if (*name == '/') return is_executable(name);
    return is_in(program->directory ? program->directory : ".", name) ||
           (!strchr(name, '/') && is_in(program_variable(program, "PATH"), name));
}

void program_locate(application *program) {
    const char *name = program->arguments[0];
    if (strchr(name, '/')) return;
    char *path = search(program->search_path, name);
    if (!path && !*program_variable(program, "PATH")) path = search(getenv("PATH"), name);
    if (path) program->arguments[0] = path;
}

// ---- Variables

bool program_inherits(const application *program) {
    return (program->inheritance ? program->inheritance : options.inheritance) != INHERIT_NOTHING;
}

const char *program_variable(const application *program, const char *name) {
    const char *value = fs_info_get(program->environment, name);
    if (!value) value = fs_info_get(options.environment, name);
    if (!value && program_inherits(program)) value = getenv(name);
    return value ? value : "";
}

// The variable has a number for each level of nesting. OpenMP itself reports a wrong one.
int program_threads(const application *program) {
    char *list = fs_duplicate(program_variable(program, "OMP_NUM_THREADS")), *rest = list;
    size_t threads = 1, level;
    for (const char *item; (item = strsep(&rest, ",")) && fs_parse_number(item, &level) && level;)
        threads = FS_MIN(threads * FS_MIN(level, RANKS_MAX), RANKS_MAX);
    free(list);
    return (int)threads;
}

void export_variables(const fs_info *variables) {
    for (size_t i = 0; i < fs_info_count(variables); i++) {
        const char *name = fs_info_key(variables, i);
        setenv(name, fs_info_get(variables, name), true);
    }
}

void program_export_environment(const application *program) {
    if (!program_inherits(program)) clearenv();
    export_variables(options.environment);
    export_variables(program->environment);
}

void export_number(const char *name, int value) {
    char text[16];
    snprintf(text, sizeof text, "%d", value);
    setenv(name, text, true);
}

// Hydra's names are set too. Open MPI's are not, since libraries take them for a sign of its
// launcher, and then speak the wrong protocol.
void export_place(int rank, int local_rank, int local_size) {
    export_number(fs_settings[FS_SETTING_RANK].name, rank);
    export_number(fs_settings[FS_SETTING_LOCAL_RANK].name, local_rank);
    export_number(fs_settings[FS_SETTING_LOCAL_SIZE].name, local_size);
    export_number("MPI_LOCALRANKID", local_rank);
    export_number("MPI_LOCALNRANKS", local_size);
}

// ---- Becoming it

// As other launchers do, this looks in the working directory after the PATH.
void program_execute(char *const *arguments) {
    execvp(arguments[0], arguments);
    if (errno == ENOENT) execv(arguments[0], arguments);
}

int program_failure_status(void) {
    enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127 }; // as from the shell
    return errno == ENOENT ? NOT_FOUND : CANNOT_EXECUTE;
}

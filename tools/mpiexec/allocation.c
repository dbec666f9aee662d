#include "allocation.h"

#include "core/settings.h"
#include "usage.h"

#include <ctype.h>
#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// NULL if it is empty too.
static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool take(const char **text, const char *expected) {
    if (strncmp(*text, expected, strlen(expected)) != 0) return false;
    *text += strlen(expected);
    return true;
}

static bool take_number(const char **text, int *out) {
    if (!isdigit((unsigned char)**text)) return false;
    long number = strtol(*text, (char **)text, 10);
    *out = (int)number;
    return number < INT_MAX;
}

// ---- Slurm

// Adds every host whose name is `start` and then what `pattern` stands for, up to its first comma
// outside brackets. Returns where the pattern ends, or NULL if it is malformed.
static const char *expand(host_list *hosts, const char *start, const char *pattern) {
    char name[256];
    int plain = (int)strcspn(pattern, "[,");
    if (strlen(start) + (size_t)plain + 16 > sizeof name || hosts->count >= RANKS_MAX) return NULL;
    char *end_of_name = name + snprintf(name, sizeof name, "%s%.*s", start, plain, pattern);
    const char *next = pattern + plain, *end = NULL;
    if (!take(&next, "[")) return hosts_add(hosts, name, 1) ? next : NULL;

    const char *closing = strchr(next, ']');
    do {
        int width = (int)strspn(next, "0123456789"), first, last; // 08-10 keeps its zero
        if (!closing || width > 10 || !take_number(&next, &first)) return NULL;
        last = first;
        if (take(&next, "-") && (!take_number(&next, &last) || last < first)) return NULL;
        for (int number = first; number <= last; number++) {
            snprintf(end_of_name, 16, "%0*d", width, number);
            if (!(end = expand(hosts, name, closing + 1))) return NULL;
        }
    } while (take(&next, ","));
    return next == closing ? end : NULL;
}

// Such as "login,rack[1-2]-node[08-10,12]".
static bool take_slurm_names(host_list *hosts, const char *list) {
    do list = expand(hosts, "", list);
    while (list && take(&list, ","));
    return list != NULL;
}

// Such as "4(x2),1". Returns whether there is exactly one count for each host.
static bool take_slurm_counts(host_list *hosts, const char *list) {
    size_t done = 0;
    do {
        int slots, repeats = 1;
        if (!take_number(&list, &slots) || slots < 1 || slots > RANKS_MAX) return false;
        if (take(&list, "(x") && !(take_number(&list, &repeats) && take(&list, ")"))) return false;
        if ((size_t)repeats > hosts->count - done) return false;
        while (repeats--) hosts->entries[done++].slots = slots;
    } while (take(&list, ","));
    return !*list && done == hosts->count;
}

// Each task of "srun -n 4 mpiexec ..." is a job of its own, which srun has placed already.
static bool is_one_of_several_tasks(void) {
    const char *tasks = variable("SLURM_STEP_NUM_TASKS");
    return tasks && !fs_text_matches(tasks, "1") && !variable("SLURM_PTY_PORT");
}

// Within a job step, the counts of tasks are the step's, and only those of CPUs are the job's.
static void read_slurm(host_list *hosts, const char *names) {
    if (is_one_of_several_tasks()) return;
    if (!take_slurm_names(hosts, names))
        errx(EXIT_USAGE, "SLURM_JOB_NODELIST is \"%s\", which is not a list of hosts", names);
    const char *tasks = variable("SLURM_TASKS_PER_NODE");
    const char *cpus = variable("SLURM_JOB_CPUS_PER_NODE");
    if (tasks && take_slurm_counts(hosts, tasks)) return;
    if (cpus && take_slurm_counts(hosts, cpus)) return;
    if (hosts->count > 1 && (tasks || cpus))
        errx(EXIT_USAGE,
             "neither SLURM_TASKS_PER_NODE nor SLURM_JOB_CPUS_PER_NODE has a count for each host "
             "of %s; name the hosts with -hosts",
             names);
}

// ---- Other batch systems

// Takes a name and a count from the text at *rest, which it cuts up. Returns false at its end.
static bool take_pair(host_list *hosts, char **rest, const char *source) {
    const char *name = strtok_r(NULL, " \t\r\n", rest);
    if (!name) return false;
    const char *count = strtok_r(NULL, " \t\r\n", rest);
    int slots;
    if (!count || !take_number(&count, &slots) || *count || slots < 1 || slots > RANKS_MAX ||
        !hosts_add(hosts, name, slots))
        errx(EXIT_USAGE, "%s: \"%s\" is not a host's name followed by its slots", source, name);
    return true;
}

// "NAME SLOTS NAME SLOTS ..."
static void read_lsf(host_list *hosts, const char *pairs) {
    char *copy = fs_duplicate(pairs), *rest = copy;
    while (take_pair(hosts, &rest, "LSB_MCPU_HOSTS")) continue;
    free(copy);
}

// A container may inherit the variable without the file.
static bool is_readable(const char *path) {
    if (access(path, R_OK) == 0) return true;
    warn("all ranks run on this host, because the batch system's host file %s is unreadable", path);
    return false;
}

// Lines of "NAME SLOTS QUEUE CPUS".
static void read_grid_engine(host_list *hosts, const char *path) {
    FILE *file = is_readable(path) ? fopen(path, "re") : NULL;
    if (!file) return;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) >= 0;)
        take_pair(hosts, &(char *){line}, path);
    free(line);
    fclose(file);
}

// A line for each slot.
static void read_pbs(host_list *hosts, const char *path) {
    if (is_readable(path)) hosts_take_file(hosts, path);
}

// ---- This host's share

static const struct {
    const char *variable;
    void (*read)(host_list *hosts, const char *value);
} batch_systems[] = {{"SLURM_JOB_NODELIST", read_slurm},
                     {"SLURM_NODELIST", read_slurm},
                     {"PBS_NODEFILE", read_pbs},
                     {"LSB_MCPU_HOSTS", read_lsf},
                     {"PE_HOSTFILE", read_grid_engine}};

static bool are_several(const host_list *hosts) {
    for (size_t i = 1; i < hosts->count; i++)
        if (!fs_text_matches(hosts->entries[i].name, hosts->entries[0].name)) return true;
    return false;
}

host_list allocation_hosts(void) {
    host_list hosts = {0};
    for (size_t i = 0; i < FS_LENGTH(batch_systems); i++) {
        const char *value = variable(batch_systems[i].variable);
        if (!value) continue;
        batch_systems[i].read(&hosts, value);
        break;
    }
    if (!are_several(&hosts)) hosts_clear(&hosts);
    return hosts;
}

// A batch system may add or drop the domain, and Slurm may have a name of its own for the host.
static bool is_this_host(const char *name) {
    char here[HOST_NAME_MAX + 1] = "";
    gethostname(here, sizeof here - 1);
    size_t length = strcspn(name, ".");
    const char *alias = variable("SLURMD_NODENAME");
    return (length == strcspn(here, ".") && strncasecmp(name, here, length) == 0) ||
           (alias && fs_text_matches(name, alias));
}

int64_t allocation_share(const host_list *hosts) {
    int64_t share = 0;
    for (size_t i = 0; i < hosts->count; i++)
        if (is_this_host(hosts->entries[i].name)) share += hosts->entries[i].slots;
    return share;
}

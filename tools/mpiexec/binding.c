#include "binding.h"

#include "mapping.h"
#include "program.h"

#include "core/error.h"
#include "core/text.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

static cpu_set_t *plan; // for each rank; NULL when ranks are not bound

// ---- The host

// A core is named after the lowest of its hardware threads.
static size_t core_of(size_t cpu) {
    char path[96], list[32];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%zu/topology/thread_siblings_list",
             cpu);
    FILE *file = fopen(path, "re");
    if (!file) return cpu;
    size_t core = fgets(list, sizeof list, file) ? strtoul(list, NULL, 10) : cpu;
    fclose(file);
    return FS_MIN(core, cpu);
}

static void keep_listed_cpus(cpu_set_t *allowed, const cpu_list *list) {
    cpu_set_t listed = {0};
    for (size_t i = 0; i < list->count; i++) CPU_OR(&listed, &listed, &list->entries[i]);
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &listed) && !CPU_ISSET(cpu, allowed))
            usage_error("the options list CPU %zu, which this job may not use", cpu);
    *allowed = listed;
}

static bool names_larger_parts(const placement_policy *policy) {
    return (policy->is_mapped && policy->map_level < FS_LEVEL_CORE) ||
           (policy->binding == BIND_TO_PART && policy->bind_level < FS_LEVEL_CORE);
}

// Cores come from the kernel, so that most jobs start without hwloc. No CPU is allowed if the
// kernel does not say which are.
static const host_cpus *this_host(void) {
    static host_cpus *cpus;
    if (cpus) return cpus;
    cpus = FS_NEW(host_cpus);
    sched_getaffinity(0, sizeof cpus->allowed, &cpus->allowed);
    if (options.placement.listed.count) keep_listed_cpus(&cpus->allowed, &options.placement.listed);
    if (names_larger_parts(&options.placement)) {
        const fs_machine *machine;
        if (fs_machine_survey(&machine) != MPI_SUCCESS)
            errx(EXIT_FAILURE, "cannot find the sockets, NUMA nodes and caches: %s",
                 fs_error_cause());
        cpus->machine = *machine;
    }
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &cpus->allowed)) continue;
        cpus->machine.part_of[FS_LEVEL_CORE][cpu] = (int)core_of(cpu);
        cpus->machine.part_of[FS_LEVEL_THREAD][cpu] = (int)cpu;
    }
    return cpus;
}

int binding_count_parts(fs_level level) { return mapping_count_parts(this_host(), level); }

// ---- The plan

static const char *unit_noun(fs_level unit) {
    return unit == FS_LEVEL_CORE ? "cores" : unit == FS_LEVEL_THREAD ? "hardware threads" : "parts";
}

static void check_room(const placement_policy *policy) {
    int64_t wanted = (int64_t)options.ranks * FS_MAX(policy->width, 1);
    int units = binding_count_parts(policy_unit(policy));
    if (wanted <= units) return;
    fs_text shortage = {0};
    fs_text_add(&shortage, "", "the ranks ask for %lld %s, and there are only %d",
                (long long)wanted, unit_noun(policy_unit(policy)), units);
    if (policy->forbids_oversubscription)
        usage_error("%s; the options forbid oversubscription", shortage.chars);
    if (policy->width > 1 && policy->binding != BIND_TO_NONE && !options.is_quiet)
        warnx("%s", shortage.chars);
}

void binding_plan(void) {
    if (CPU_COUNT(&this_host()->allowed) == 0) return;
    check_room(&options.placement);
    int *threads = fs_allocate_zeroed((size_t)options.ranks, sizeof *threads);
    for (int index = 0, rank = 0; index < options.application_count; index++) {
        const application *program = &options.applications[index];
        for (int each = program_threads(program), end = rank + program->ranks; rank < end; rank++)
            threads[rank] = each;
    }
    plan = mapping_plan(this_host(), &options.placement, options.ranks, threads);
    free(threads);
}

int binding_cpus_of(int rank) { return plan ? CPU_COUNT(&plan[rank]) : 0; }

int binding_idle_cpus(void) {
    if (!plan) return 0;
    cpu_set_t used = {0};
    for (int rank = 0; rank < options.ranks; rank++) CPU_OR(&used, &used, &plan[rank]);
    return CPU_COUNT(&this_host()->allowed) - CPU_COUNT(&used);
}

// ---- In a rank

// In the kernel's notation, such as 0-3,8.
static fs_text own_cpus(void) {
    fs_text list = {0};
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0) return (fs_text){"unknown"};
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &cpus)) continue;
        size_t first = cpu;
        while (CPU_ISSET(cpu + 1, &cpus)) cpu++;
        fs_text_add(&list, ",", "%zu", first);
        if (cpu > first) fs_text_add(&list, "-", "%zu", cpu);
    }
    return list;
}

// A container may forbid binding, and the job runs without it.
void binding_apply(int rank) {
    const cpu_set_t *cpus = plan                             ? &plan[rank]
                            : options.placement.listed.count ? &this_host()->allowed
                                                             : NULL;
    bool bound = cpus && sched_setaffinity(0, sizeof *cpus, cpus) == 0;
    if (!options.placement.is_reported) return;
    fs_text list = own_cpus();
    fprintf(stderr, "mpiexec: rank %d is %s CPUs %s\n", rank,
            bound ? "bound to" : "not bound, and may use", list.chars);
}

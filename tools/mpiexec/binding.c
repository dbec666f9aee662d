#include "binding.h"

#include "options.h"

#include "affinity/machine.h"
#include "core/error.h"
#include "core/text.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

// A core, or a hardware thread.
typedef struct {
    cpu_set_t cpus;
    size_t first_cpu;
    int numa, turn; // its NUMA node, and how many of that node's places come before it
} place;

// Ranks take these in turn. There are none when ranks are not bound.
static place places[CPU_SETSIZE];
static size_t place_count;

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

static void divide(const cpu_set_t *allowed, bool by_core) {
    place *place_of_core[CPU_SETSIZE] = {0};
    place_count = 0;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, allowed)) continue;
        place **own = &place_of_core[by_core ? core_of(cpu) : cpu];
        if (!*own) {
            *own = &places[place_count++];
            **own = (place){.first_cpu = cpu};
        }
        CPU_SET(cpu, &(*own)->cpus);
    }
}

static int in_mapping_order(const void *left, const void *right) {
    const place *a = left, *b = right;
    int by_node = a->numa - b->numa, by_turn = a->turn - b->turn;
    return (options.map_by_numa && by_turn) || !by_node ? by_turn : by_node;
}

static void follow_numa_nodes(const cpu_set_t *allowed) {
    const fs_machine *machine;
    if (fs_machine_survey(&machine) != MPI_SUCCESS)
        errx(EXIT_FAILURE, "cannot find the NUMA nodes: %s", fs_error_cause());
    const int *numa_of = machine->part_of[FS_LEVEL_NUMA];
    for (place *each = places; each < places + place_count; each++) {
        each->numa = numa_of[each->first_cpu];
        for (const place *earlier = places; earlier < each; earlier++)
            each->turn += earlier->numa == each->numa;
        for (size_t cpu = 0; options.binding == BIND_TO_NUMA && cpu < CPU_SETSIZE; cpu++)
            if (CPU_ISSET(cpu, allowed) && numa_of[cpu] == each->numa) CPU_SET(cpu, &each->cpus);
    }
    qsort(places, place_count, sizeof *places, in_mapping_order);
}

void binding_plan(void) {
    cpu_set_t allowed;
    if (options.binding == BIND_TO_NONE || sched_getaffinity(0, sizeof allowed, &allowed)) return;
    bool ranks_fit = options.ranks <= CPU_COUNT(&allowed);
    // A mapping means nothing without a binding, so ranks that must share cores share their node.
    if (!ranks_fit && options.binding == BIND_IF_RANKS_FIT) {
        if (!options.map_by_numa) return;
        options.binding = BIND_TO_NUMA;
    }
    divide(&allowed, true);
    // Rather a hardware thread each than two ranks that chase each other around one core.
    if (ranks_fit && (size_t)options.ranks > place_count) divide(&allowed, false);
    if (options.map_by_numa || options.binding == BIND_TO_NUMA) follow_numa_nodes(&allowed);
}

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
    bool bound = place_count && sched_setaffinity(0, sizeof(cpu_set_t),
                                                  &places[(size_t)rank % place_count].cpus) == 0;
    if (!options.report_bindings) return;
    fs_text cpus = own_cpus();
    fprintf(stderr, "mpiexec: rank %d is %s CPUs %s\n", rank,
            bound ? "bound to" : "not bound, and may use", cpus.chars);
}

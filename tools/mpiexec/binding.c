#include "binding.h"

#include "options.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

// Ranks take these in turn. There are none when ranks are not bound.
static cpu_set_t places[CPU_SETSIZE];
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
    cpu_set_t *place_of_core[CPU_SETSIZE] = {0};
    place_count = 0;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, allowed)) continue;
        cpu_set_t **place = &place_of_core[by_core ? core_of(cpu) : cpu];
        if (!*place) {
            *place = &places[place_count++];
            CPU_ZERO(*place);
        }
        CPU_SET(cpu, *place);
    }
}

void binding_plan(void) {
    cpu_set_t allowed;
    if (options.binding == BIND_TO_NONE || sched_getaffinity(0, sizeof allowed, &allowed)) return;
    bool ranks_fit = options.ranks <= CPU_COUNT(&allowed);
    if (!ranks_fit && options.binding != BIND_TO_CORE) return;
    divide(&allowed, true);
    // Rather a hardware thread each than two ranks that chase each other around one core.
    if (ranks_fit && (size_t)options.ranks > place_count) divide(&allowed, false);
}

// A container may forbid binding, and the job runs without it.
void binding_apply(int rank) {
    if (place_count) sched_setaffinity(0, sizeof *places, &places[(size_t)rank % place_count]);
}

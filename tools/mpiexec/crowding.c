// OMP_NUM_THREADS tells at once. Threads that a program starts on its own account are found by
// looking at the ranks now and then.
#include "crowding.h"

#include "binding.h"
#include "job.h"
#include "program.h"

#include <glob.h>
#include <sched.h>
#include <stdio.h>

enum {
    FIRST_PAUSE_MS = 100,
    LONGEST_PAUSE_MS = 10000,
    LOOKS_TO_BE_SURE = 3, // in a row, as any program may have a busy moment
};

static void warn_of(int rank, int threads) {
    output_say("rank %d runs %d threads on %d of the CPUs, while no rank may use %d more; set "
               "OMP_NUM_THREADS and give no --bind-to, or give --bind-to none",
               rank, threads, binding_cpus_of(rank), binding_idle_cpus());
}

// The library's own threads do not count. Their names say whose they are.
static bool is_running_for_program(const char *path) {
    char line[64] = "";
    FILE *file = fopen(path, "re");
    if (!file) return false;
    const char *name_end = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    fclose(file);
    return name_end && strncmp(name_end, ") R", 3) == 0 && !strstr(line, "(farside/");
}

// 0 for a rank that has ended, or has chosen other CPUs than those that we gave it.
static int running_threads(const process *rank) {
    cpu_set_t cpus;
    if (!rank->pid || sched_getaffinity(rank->pid, sizeof cpus, &cpus) != 0 ||
        CPU_COUNT(&cpus) != binding_cpus_of(rank->rank))
        return 0;
    char pattern[48];
    snprintf(pattern, sizeof pattern, "/proc/%d/task/*/stat", rank->pid);
    glob_t tasks = {0};
    int running = 0;
    if (glob(pattern, GLOB_NOSORT, NULL, &tasks) == 0)
        for (size_t i = 0; i < tasks.gl_pathc; i++)
            running += is_running_for_program(tasks.gl_pathv[i]);
    globfree(&tasks);
    return running;
}

static void look(timeout *timer) {
    static uint64_t pause_ms = FIRST_PAUSE_MS;
    static int crowded_looks;
    if (job.phase != RUNNING) return;
    int rank = 0, threads = 0;
    while (rank < job.started &&
           (threads = running_threads(&processes[rank])) <= binding_cpus_of(rank))
        rank++;
    crowded_looks = rank < job.started ? crowded_looks + 1 : 0;
    if (crowded_looks == LOOKS_TO_BE_SURE) {
        warn_of(rank, threads);
        return;
    }
    if (crowded_looks == 0) pause_ms = FS_MIN(pause_ms * 3 / 2, LONGEST_PAUSE_MS);
    timeout_set(timer, crowded_looks ? FIRST_PAUSE_MS : pause_ms, look);
}

void crowding_watch(void) {
    static timeout next_look;
    if (options.is_quiet || binding_idle_cpus() == 0) return;
    for (const process *rank = processes; rank < processes + job.started; rank++) {
        int threads = program_threads(&options.applications[rank->application]);
        if (threads <= binding_cpus_of(rank->rank)) continue;
        warn_of(rank->rank, threads);
        return;
    }
    timeout_set(&next_look, FIRST_PAUSE_MS, look);
}

// How mpiexec divides a host that is larger than the one at hand. It has two sockets, each with two
// NUMA nodes of two cores. Core N has the hardware threads N and N + 8.
#include "../../tools/mpiexec/mapping.h"
#include "core/text.h"
#include "unit.h"

enum { CORES = 8, CPUS = 2 * CORES };

typedef struct {
    int ranks, threads;
    const char *map_by, *bind_to, *rank_by;
} request;

static const host_cpus *the_host(void) {
    static host_cpus cpus;
    for (int cpu = 0; cpu < CPUS; cpu++) {
        int core = cpu % CORES;
        CPU_SET(cpu, &cpus.allowed);
        cpus.machine.part_of[FS_LEVEL_PACKAGE][cpu] = core / 4;
        cpus.machine.part_of[FS_LEVEL_NUMA][cpu] = core / 2;
        cpus.machine.part_of[FS_LEVEL_CORE][cpu] = core;
        cpus.machine.part_of[FS_LEVEL_THREAD][cpu] = cpu;
    }
    return &cpus;
}

// `expected` has a word for each rank, and in it a hexadecimal digit for each CPU.
static void gives(request asked, const char *expected) {
    placement_policy policy = {0};
    if (asked.map_by) policy_map_by(&policy, asked.map_by);
    if (asked.bind_to) policy_bind_to(&policy, asked.bind_to);
    if (asked.rank_by) policy_rank_by(&policy, asked.rank_by);
    int threads[2 * CPUS];
    for (size_t i = 0; i < LENGTH(threads); i++) threads[i] = FS_MAX(asked.threads, 1);
    cpu_set_t *plan = mapping_plan(the_host(), &policy, asked.ranks, threads);
    fs_text got = {0};
    for (int each = 0; plan && each < asked.ranks; each++)
        for (int cpu = 0, seen = 0; cpu < CPUS; cpu++)
            if (CPU_ISSET(cpu, &plan[each])) fs_text_add(&got, seen++ ? "" : " ", "%x", cpu);
    free(plan);
    free(policy.listed.entries);
    assert_string_equal(got.chars, expected);
}

static void ranks_take_cores_and_then_hardware_threads(FS_UNUSED void **state) {
    gives((request){3}, "08 19 2a");
    gives((request){10}, "0 1 2 3 4 5 6 7 8 9");
    gives((request){17}, "");
    gives((request){3, .bind_to = "hwthread"}, "0 1 2");
    gives((request){3, .map_by = "hwthread"}, "0 8 1");
    gives((request){3, .map_by = ":hwtcpus", .bind_to = "core"}, "08 19 2a");
    gives((request){3, .bind_to = "user:1+3,4-6"}, "13 456 13");
    gives((request){3, .bind_to = "none"}, "");
}

static void threads_get_a_core_each_while_there_are_any(FS_UNUSED void **state) {
    gives((request){2, 3}, "01289a 345bcd");
    gives((request){4, 4}, "0189 23ab 45cd 67ef");
    gives((request){3, 64}, "01289a 345bc 67def");
    gives((request){2, 4, .bind_to = "core"}, "08 19");
    gives((request){2, 2, .bind_to = "numa"}, "0189 23ab");
    gives((request){2, 4, .map_by = "slot:PE=1"}, "08 19");
}

static void ranks_are_dealt_to_parts(FS_UNUSED void **state) {
    gives((request){3, .map_by = "socket"}, "012389ab 4567cdef 012389ab");
    gives((request){2, .bind_to = "Package"}, "012389ab 4567cdef");
    gives((request){3, .map_by = "socket", .bind_to = "core"}, "08 4c 19");
    gives((request){4, .map_by = "socket", .bind_to = "core", .rank_by = "core"}, "08 19 4c 5d");
    gives((request){2, .map_by = "core", .bind_to = "socket"}, "012389ab 012389ab");
    gives((request){5, .map_by = "numa"}, "08 2a 4c 6e 19");
    gives((request){3, .bind_to = "numa"}, "0189 0189 23ab");
    gives((request){3, .map_by = "ppr:2:socket"}, "012389ab 012389ab 4567cdef");
    gives((request){3, .map_by = "ppr:2:socket", .bind_to = "core", .rank_by = "span"}, "08 4c 19");
}

static void a_rank_may_have_several_units(FS_UNUSED void **state) {
    gives((request){3, .map_by = "socket:PE=2", .bind_to = "core"}, "0189 45cd 23ab");
    gives((request){3, .map_by = " ppr : 2 : socket , pe = 2"}, "0189 23ab 45cd");
    gives((request){2, .map_by = "numa:PE=3"}, "01289a 345bcd");
    gives((request){2, .map_by = "slot:PE=2:HWTCPUS"}, "08 19");
    gives((request){5, .bind_to = "core:2"}, "0189 23ab 45cd 67ef 0189");
    gives((request){2, .bind_to = "numa:2"}, "012389ab 4567cdef");
    gives((request){2, .map_by = "core:4", .bind_to = "core"}, "08 4c");
    gives((request){2, .map_by = "core:2", .bind_to = "hwthread"}, "0 2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_take_cores_and_then_hardware_threads),
        cmocka_unit_test(threads_get_a_core_each_while_there_are_any),
        cmocka_unit_test(ranks_are_dealt_to_parts),
        cmocka_unit_test(a_rank_may_have_several_units)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

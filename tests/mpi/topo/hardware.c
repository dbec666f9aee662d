// Splits and reordering on a made-up host of two NUMA nodes, to which the ranks are bound in turn.
// ranks: 4
// routes: default mixed
#include "../check.h"

#include <sched.h>

static bool run_on(int first, int last) {
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    for (int cpu = first; cpu <= last; cpu++) CPU_SET(cpu, &cpus);
    int wanted = CPU_COUNT(&cpus);
    return !sched_setaffinity(0, sizeof cpus, &cpus) && !sched_getaffinity(0, sizeof cpus, &cpus) &&
           CPU_COUNT(&cpus) == wanted;
}

// The world ranks in a communicator, as bits. Frees it.
static unsigned members_of(MPI_Comm comm) {
    if (comm == MPI_COMM_NULL) return 0;
    unsigned members = 1U << rank;
    MPI_Allreduce(MPI_IN_PLACE, &members, 1, MPI_UNSIGNED, MPI_BOR, comm);
    MPI_Comm_free(&comm);
    return members;
}

static unsigned split(int type, const char *key, const char *value) {
    MPI_Info info;
    MPI_Comm part;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    MPI_Comm_split_type(MPI_COMM_WORLD, type, 0, info, &part);
    MPI_Info_free(&info);
    return members_of(part);
}

static unsigned guided(const char *resource) {
    return split(MPI_COMM_TYPE_HW_GUIDED, "mpi_hw_resource_type", resource);
}

static bool says(MPI_Info info, const char *key, const char *expected) {
    char value[64];
    int length = sizeof value, found;
    MPI_Info_get_string(info, key, &length, value, &found);
    return found && !strcmp(value, expected);
}

static void check_guided(unsigned node, unsigned numa) {
    CHECK_EQUAL(guided("hwloc://Package"), node);
    CHECK_EQUAL(guided(" numanode "), numa);
    CHECK_EQUAL(guided("hwloc://L3Cache"), 0);
    CHECK_EQUAL(guided("teapot"), 0);
    CHECK_EQUAL(split(MPI_COMM_TYPE_RESOURCE_GUIDED, "mpi_hw_resource_type", "hwloc://Core"), numa);
    CHECK_EQUAL(split(MPI_COMM_TYPE_RESOURCE_GUIDED, "mpi_pset_name", "mpi://SELF"), 1U << rank);
    CHECK_EQUAL(split(rank ? MPI_COMM_TYPE_HW_GUIDED : MPI_UNDEFINED, "mpi_hw_resource_type", "PU"),
                rank ? numa & ~1U : 0);
}

// Unguided splits walk down the hardware until nothing divides the ranks.
static void check_unguided(unsigned node, unsigned numa) {
    MPI_Info info;
    MPI_Comm on_node = MPI_COMM_WORLD, on_numa, beyond;
    MPI_Info_create(&info);
    if (node != 0xf) {
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_UNGUIDED, 0, info, &on_node);
        CHECK(says(info, "mpi_hw_resource_type", "mpi_shared_memory"));
    }
    MPI_Comm_split_type(on_node, MPI_COMM_TYPE_HW_UNGUIDED, 0, info, &on_numa);
    CHECK(says(info, "mpi_hw_resource_type", "hwloc://NUMANode"));
    MPI_Comm_split_type(on_numa, MPI_COMM_TYPE_HW_UNGUIDED, 0, MPI_INFO_NULL, &beyond);
    CHECK(beyond == MPI_COMM_NULL);
    CHECK_EQUAL(members_of(on_numa), numa);
    if (node != 0xf) CHECK_EQUAL(members_of(on_node), node);
    MPI_Info_free(&info);
}

// In a line of four, each half should share a NUMA node, unless that would part a node.
static void check_reordering(bool one_node) {
    MPI_Comm line;
    int players[4];
    MPI_Cart_create(MPI_COMM_WORLD, 1, &ranks, (int[]){0}, true, &line);
    MPI_Allgather(&rank, 1, MPI_INT, players, 1, MPI_INT, line);
    CHECK(!memcmp(players, one_node ? (int[]){0, 2, 1, 3} : (int[]){0, 1, 2, 3}, sizeof players));
    MPI_Comm_free(&line);
}

static void check_straddling(unsigned numa) {
    if (rank == 0) run_on(0, 1);
    MPI_Info info;
    MPI_Get_hw_resource_info(&info);
    CHECK(says(info, "hwloc://Package", "true"));
    CHECK(says(info, "hwloc://NUMANode", rank ? "true" : "false"));
    MPI_Info_free(&info);
    CHECK_EQUAL(guided("hwloc://NUMANode"), rank ? numa & ~1U : 0);
}

int main(void) {
    setenv("HWLOC_SYNTHETIC", "package:1 numa:2 core:1 pu:1", true);
    test_start();
    if (!FS_HAVE_HWLOC) return test_skip("built without hwloc");
    if (!run_on(0, 1)) return test_skip("this needs CPUs 0 and 1");
    CHECK(run_on(rank % 2, rank % 2));
    unsigned node = guided("mpi_shared_memory"), numa = node & 0x5U << rank % 2;
    CHECK_EQUAL(node, test_setting("FARSIDE_NODES", 1) == 2 ? 0x3U << (rank & 2) : 0xf);
    check_guided(node, numa);
    check_unguided(node, numa);
    check_reordering(node == 0xf);
    check_straddling(numa);
    return test_finish();
}

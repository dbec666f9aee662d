// Every page sits where it was asked to, although a rank on another NUMA node writes it first.
// hwloc's plugins have no part in this, and are slow to load in a guest.
// ranks: 4
// routes: mixed roce-mixed
// env: HWLOC_PLUGINS_PATH=/nonexistent
#include "../check.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGES = 24, ABSENT = -1, INTERLEAVED = -2 };

static int page, bytes;
static int homes[2], home, away; // NUMA nodes; even and odd ranks run on different ones

// Settles on a CPU of the first or the second NUMA node. Fails if there is no second.
static bool settle(int which) {
    cpu_set_t cpus[2];
    int found = 0;
    for (int cpu = 0; cpu < CPU_SETSIZE && found < 2; cpu++) {
        CPU_ZERO(&cpus[found]);
        CPU_SET(cpu, &cpus[found]);
        if (sched_setaffinity(0, sizeof *cpus, &cpus[found]) != 0) continue;
        CHECK(getcpu(NULL, (unsigned *)&homes[found]) == 0);
        found += found == 0 || homes[1] != homes[0];
    }
    home = homes[which], away = homes[!which];
    return found == 2 && sched_setaffinity(0, sizeof *cpus, &cpus[which]) == 0;
}

static void expect_pages(const char *base, size_t count, int expected) {
    const void *pages[PAGES];
    int nodes[PAGES];
    for (size_t i = 0; i < count; i++) pages[i] = base + i * page;
    CHECK_EQUAL(syscall(SYS_move_pages, 0, count, pages, NULL, nodes, 0), 0);
    for (size_t i = 0; i < count; i++) {
        if (expected == INTERLEAVED)
            CHECK(nodes[i] >= 0 && (i == 0 || nodes[i] != nodes[i - 1]));
        else
            CHECK_EQUAL(nodes[i] < 0 ? ABSENT : nodes[i], expected);
    }
}

// The last rank fills the first's memory, and so on: the writer is always on the other NUMA node.
static void be_written(MPI_Comm comm, MPI_Win *win, const char *base, bool dynamic, int expected) {
    int own, size;
    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &size);
    MPI_Aint address = dynamic ? (MPI_Aint)base : 0, addresses[4];
    MPI_Allgather(&address, 1, MPI_AINT, addresses, 1, MPI_AINT, comm);
    char *data = memset(malloc(bytes), 7, bytes);
    MPI_Win_fence(0, *win);
    MPI_Put(data, bytes, MPI_BYTE, size - 1 - own, addresses[size - 1 - own], bytes, MPI_BYTE,
            *win);
    MPI_Win_fence(0, *win);
    CHECK(!memcmp(base, data, bytes));
    expect_pages(base, PAGES, expected);
    MPI_Win_free(win);
    free(data);
}

static MPI_Info info_of(const char *key, const char *value) {
    MPI_Info info;
    MPI_Info_create(&info);
    if (value) MPI_Info_set(info, key, value);
    test_context = value ? value : "without a key";
    return info;
}

static void check_library_memory(MPI_Comm node, const char *placement, int expected) {
    MPI_Info info = info_of("farside_placement", placement);
    MPI_Win win;
    char *base;
    MPI_Win_allocate(bytes, 1, info, MPI_COMM_WORLD, &base, &win);
    be_written(MPI_COMM_WORLD, &win, base, false, expected);
    MPI_Win_allocate_shared(bytes, 1, info, node, &base, &win);
    be_written(node, &win, base, false, expected);
    MPI_Alloc_mem(bytes, info, &base);
    MPI_Win_create(base, bytes, 1, MPI_INFO_NULL, node, &win);
    be_written(node, &win, base, false, expected);
    MPI_Free_mem(base);
    MPI_Alloc_mem(1, info, &base);
    expect_pages(base, 1, expected);
    MPI_Free_mem(base);
    MPI_Info_free(&info);
}

static void check_user_memory(MPI_Comm node, bool dynamic, const char *asked, bool placed) {
    MPI_Info info = info_of("farside_place_user_memory", asked);
    MPI_Win win;
    char *base = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (dynamic) {
        MPI_Win_create_dynamic(info, node, &win);
        MPI_Win_attach(win, base, bytes);
    } else {
        MPI_Win_create(base, bytes, 1, info, node, &win);
    }
    expect_pages(base, PAGES, placed ? home : ABSENT);
    if (placed)
        be_written(node, &win, base, dynamic, home);
    else
        MPI_Win_free(&win);
    munmap(base, bytes);
    MPI_Info_free(&info);
}

// The second node's ranks run with the settings that the first node's lack.
int main(void) {
    int launched_as = (int)test_setting("PMI_RANK", 0);
    bool has_numa = settle(launched_as % 2), with_settings = launched_as >= 2;
    if (with_settings && FS_HAVE_HWLOC) setenv("FARSIDE_AFFINITY", "hwloc", true);
    if (with_settings) setenv("FARSIDE_PLACE_USER_MEMORY", "1", true);
    test_start();
    if (!has_numa) return test_skip("this machine has one NUMA node");
    if (!FS_HAVE_HWLOC) return test_skip("built without hwloc");
    page = getpagesize(), bytes = PAGES * page;
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);

    char other[16];
    snprintf(other, sizeof other, "%d", away);
    check_library_memory(node, NULL, home);
    check_library_memory(node, other, away);
    check_library_memory(node, " Interleaved", INTERLEAVED);
    check_library_memory(node, "local", home);
    check_library_memory(node, NULL, home); // nothing lingers from the requests
    for (int dynamic = 0; dynamic < 2; dynamic++) {
        check_user_memory(node, dynamic, NULL, with_settings);
        check_user_memory(node, dynamic, with_settings ? "false" : "true", !with_settings);
    }
    MPI_Comm_free(&node);
    return test_finish();
}

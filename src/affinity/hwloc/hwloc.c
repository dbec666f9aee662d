// Gives pages a memory policy. It is a preference, so a full NUMA node spills over and kills
// nobody.
#include "affinity/affinity.h"

#include "affinity/hwloc/survey.h"

#include <sys/mman.h>

enum { PRIORITY = 30 };

static const fs_machine *machine;

// A job loads hwloc only if this component wins.
static int query(const void *subject) {
    return subject || fs_hwloc_survey(&machine) == MPI_SUCCESS ? PRIORITY : FS_CANNOT_RUN;
}

static int set_policy(void *pages, size_t bytes, hwloc_const_nodeset_t nodes,
                      hwloc_membind_policy_t policy) {
    if (fs_hwloc.hwloc_set_area_membind(fs_hwloc_topology, pages, bytes, nodes, policy,
                                        HWLOC_MEMBIND_BYNODESET) == 0)
        return MPI_SUCCESS;
    return fs_error(MPI_ERR_OTHER, "the system refuses to bind memory: %m");
}

static int bind_to_node(void *pages, size_t bytes, int node) {
    hwloc_nodeset_t nodes = fs_hwloc.hwloc_bitmap_alloc();
    int status = nodes && fs_hwloc.hwloc_bitmap_only(nodes, (unsigned)node) == 0
                     ? set_policy(pages, bytes, nodes, HWLOC_MEMBIND_BIND)
                     : fs_error(MPI_ERR_NO_MEM, "no memory for a set of NUMA nodes");
    fs_hwloc.hwloc_bitmap_free(nodes);
    return status;
}

// For a rank that may run on several NUMA nodes, local is wherever it runs when it touches.
static int bind(void *pages, size_t bytes, fs_placement where) {
    hwloc_const_nodeset_t all = fs_hwloc.hwloc_topology_get_topology_nodeset(fs_hwloc_topology);
    if (where == FS_PLACE_INTERLEAVED)
        return set_policy(pages, bytes, all, HWLOC_MEMBIND_INTERLEAVE);
    int node = where >= 0 ? where : fs_machine_own_part(machine, FS_LEVEL_NUMA);
    if (node == FS_NO_PART) return set_policy(pages, bytes, all, HWLOC_MEMBIND_FIRSTTOUCH);
    return bind_to_node(pages, bytes, node);
}

// A container may forbid binding, which only an attempt shows.
static int start(void) {
    FS_TRY(fs_hwloc_survey(&machine));
    void *page = mmap(NULL, fs_page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) return fs_error(MPI_ERR_NO_MEM, "cannot map a page: %m");
    int status = bind(page, fs_page_size(), FS_PLACE_INTERLEAVED);
    munmap(page, fs_page_size());
    return status;
}

const fs_affinity_component fs_affinity_hwloc = {
    {"hwloc", "binds pages to NUMA nodes, when an info key asks", query}, start, bind};

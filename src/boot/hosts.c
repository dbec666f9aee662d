// Launchers misreport where ranks run, in both directions, and a host's name says nothing of its
// containers. So the ranks try what sharing memory will need: each opens a local socket, its
// beacon, and two ranks share a host if one reaches the other's and both belong to one user.
//
// Each host's lowest rank lists its host's ranks. Rank 0 joins the lists, with one lookup a host.
#include "boot/hosts.h"

#include "boot/lineage.h"
#include "boot/nodes.h"
#include "core/local.h"

#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#define PROCESS_KEY "process"
#define MEMBERS_KEY "members"
#define HOST_KEY "host"
#define LAYOUT_KEY "layout"

typedef struct {
    fs_lineage lineage;
    cpu_set_t cpus;
} process_facts;

typedef struct {
    int ranks;
    int cpus;       // how many they may use between them
    pid_t launcher; // their nearest common ancestor, or 0
} host_facts;

static process_facts own;

// ---- Beacons

static fs_local_address beacon_of(int rank) {
    return fs_local_name("farside-%016" PRIx64 "-rank-%d", fs_job.id, rank);
}

static int no_socket(void) {
    return fs_error(MPI_ERR_OTHER, "cannot open a socket to find this host's ranks: %m (see "
                                   "ulimit -n)");
}

// The connection is never accepted: the kernel alone makes it, and tells who listens.
static int is_on_this_host(int rank, bool *out) {
    int visitor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (visitor < 0) return no_socket();
    fs_local_address beacon = beacon_of(rank);
    struct ucred owner;
    *out = fs_local_connect(visitor, &beacon) &&
           !getsockopt(visitor, SOL_SOCKET, SO_PEERCRED, &owner, &(socklen_t){sizeof owner}) &&
           owner.uid == geteuid();
    close(visitor);
    return MPI_SUCCESS;
}

// ---- On each host

// Most of the set of CPUs is zero, and every host's key store gets a copy, so that part stays here.
static int publish_process(void) {
    own.lineage = fs_lineage_of_self();
    if (sched_getaffinity(0, sizeof own.cpus, &own.cpus) != 0) // there are more than a set holds
        memset(&own.cpus, 0xff, sizeof own.cpus);
    size_t bytes = sizeof own;
    while (((const char *)&own)[bytes - 1] == 0) bytes--;
    return fs_boot_publish(PROCESS_KEY, &own, bytes);
}

static int publish_host(const int *members, size_t count) {
    process_facts all = own;
    for (size_t i = 1; i < count; i++) {
        process_facts other = {0};
        FS_TRY(fs_boot_lookup(members[i], PROCESS_KEY, &other, sizeof other, NULL));
        CPU_OR(&all.cpus, &all.cpus, &other.cpus);
        fs_lineage_intersect(&all.lineage, &other.lineage);
    }
    host_facts host = {(int)count, CPU_COUNT(&all.cpus), all.lineage.ancestors[0]};
    FS_TRY(fs_boot_publish(HOST_KEY, &host, sizeof host));
    return fs_boot_publish(MEMBERS_KEY, members, count * sizeof *members);
}

static int survey_host(void) {
    int *members = fs_reallocate(NULL, (size_t)fs_job.size, sizeof *members), status = MPI_SUCCESS;
    size_t count = 0;
    members[count++] = fs_job.rank;
    for (int rank = fs_job.rank + 1; rank < fs_job.size && status == MPI_SUCCESS; rank++) {
        bool is_member = false;
        status = is_on_this_host(rank, &is_member);
        if (is_member) members[count++] = rank;
    }
    if (status == MPI_SUCCESS) status = publish_host(members, count);
    free(members);
    return status;
}

// Every beacon is open from the first fence to the second.
static int meet_neighbours(void) {
    FS_TRY(publish_process());
    FS_TRY(fs_boot_fence());
    bool has_lower = false;
    for (int rank = fs_job.rank - 1; rank >= 0 && !has_lower; rank--)
        FS_TRY(is_on_this_host(rank, &has_lower));
    if (!has_lower) FS_TRY(survey_host());
    return fs_boot_fence();
}

// ---- On rank 0

// Gives the number `host` to the ranks that `lowest` has listed.
static int mark_members(int lowest, int host, int *host_of) {
    size_t capacity = (size_t)fs_job.size * sizeof(int), bytes = 0;
    int *members = fs_allocate(capacity);
    int status = fs_boot_lookup(lowest, MEMBERS_KEY, members, capacity, &bytes);
    for (size_t i = 0; i < bytes / sizeof *members; i++)
        if (members[i] >= 0 && members[i] < fs_job.size) host_of[members[i]] = host;
    free(members);
    return status;
}

static int publish_layout(void) {
    int *host_of = fs_allocate_zeroed((size_t)fs_job.size, sizeof *host_of); // from 1
    int status = MPI_SUCCESS;
    fs_host_layout layout = {0};
    for (int rank = 0, hosts = 0; rank < fs_job.size && status == MPI_SUCCESS; rank++) {
        if (!host_of[rank]) status = mark_members(rank, ++hosts, host_of);
        fs_host_layout_add(&layout, host_of[rank] - 1);
    }
    if (status == MPI_SUCCESS)
        status = fs_boot_publish(LAYOUT_KEY, layout.blocks, layout.count * sizeof *layout.blocks);
    free(layout.blocks);
    free(host_of);
    return status;
}

// ---- On every rank

static int look_up_host(int lowest, host_facts *out) {
    return fs_boot_lookup(lowest, HOST_KEY, out, sizeof *out, NULL);
}

static int share_layout(fs_host_layout *out) {
    if (fs_job.rank == 0) FS_TRY(publish_layout());
    FS_TRY(fs_boot_fence());
    size_t capacity = (size_t)fs_job.size * sizeof(fs_host_block), bytes;
    fs_host_block *blocks = fs_allocate(capacity);
    int status = fs_boot_lookup(0, LAYOUT_KEY, blocks, capacity, &bytes);
    if (status == MPI_SUCCESS)
        *out = (fs_host_layout){blocks, bytes / sizeof *blocks};
    else
        free(blocks);
    return status;
}

static int meet_by_beacon(void) {
    fs_local_address address = beacon_of(fs_job.rank);
    int beacon = fs_local_open(SOCK_STREAM, &address);
    if (beacon < 0) return no_socket();
    int status = listen(beacon, SOMAXCONN) == 0 ? meet_neighbours() : no_socket();
    close(beacon);
    return status;
}

int fs_hosts_find(int pieces) {
    FS_TRY(meet_by_beacon());
    host_facts host;
    FS_TRY(look_up_host(0, &host));
    fs_host_layout layout = {0};
    if (host.ranks < fs_job.size)
        FS_TRY(share_layout(&layout));
    else // a job on one host needs no further barrier
        for (int rank = 0; rank < fs_job.size; rank++) fs_host_layout_add(&layout, 0);
    fs_nodes_map(&layout, pieces);
    free(layout.blocks);

    if (fs_job.host_first != 0) FS_TRY(look_up_host(fs_job.host_first, &host));
    fs_job.host_cpus = host.cpus;
    fs_job.host_launcher = host.launcher ? host.launcher : own.lineage.ancestors[0];
    return MPI_SUCCESS;
}

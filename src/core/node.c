// Each rank has a datagram socket with an abstract name: its doorbell. The node's first rank hands
// out the memory file through these, once, so later sharing needs no help from the memory's owner.
#include "core/node.h"

#include "core/error.h"
#include "core/local.h"
#include "core/memcheck.h"
#include "core/startup.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum { RETRY_US = 100, ARRIVAL_LIMIT_S = 300 };

fs_node_state fs_node;

static uint64_t node_name;
static int doorbell = -1;
static uint64_t probe; // what peers read to learn whether they may attach to this process

// Bells are numbered: first the ranks' doorbells, and then those of their agents.
static int agent_bell_of(int index) { return fs_node.size + index; }

static fs_local_address address_of(int bell) {
    return fs_local_name("farside-%016" PRIx64 "-%d", node_name, bell);
}

static int open_socket(void) {
    return socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

static int open_bell(int bell) {
    fs_local_address address = address_of(bell);
    return fs_local_open(SOCK_DGRAM, &address);
}

static int open_doorbell(void) {
    doorbell = open_bell(fs_node.index);
    if (doorbell < 0)
        return fs_error(MPI_ERR_OTHER,
                        "cannot open this rank's doorbell socket: %m (see ulimit -n)");
    return MPI_SUCCESS;
}

// Sends one byte, and `file` unless it is negative. Returns 0 or an errno value.
static int send_to(int through, int bell, int file) {
    fs_local_address address = address_of(bell);
    return fs_local_send(through, &address, "", 1, file);
}

static int create_file(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    off_t bytes = (off_t)FS_MIN(limit.rlim_cur, FS_NODE_FILE_BYTES);
    fs_node.file = memfd_create("farside", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fs_node.file < 0 || ftruncate(fs_node.file, bytes) ||
        fcntl(fs_node.file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL))
        return fs_error(MPI_ERR_OTHER,
                        "cannot create the node's shared memory: %m (see ulimit -n)");
    return MPI_SUCCESS;
}

static int hand_out_file(void) {
    uint64_t deadline = fs_now_ns() + ARRIVAL_LIMIT_S * UINT64_C(1000000000);
    fs_startup_wait wait = {"the node's other ranks to take its shared memory"};
    for (int index = 1; index < fs_node.size; index++) {
        // The peer may have no socket yet, and earlier peers may not have taken their copies.
        while ((errno = send_to(doorbell, index, fs_node.file)) != 0) {
            bool passing = errno == ECONNREFUSED || errno == EAGAIN || errno == ETOOMANYREFS;
            if (!passing || fs_now_ns() > deadline)
                return fs_error(MPI_ERR_OTHER, "cannot reach rank %d of this node: %m", index);
            fs_startup_still_waiting(&wait);
            usleep(RETRY_US);
        }
    }
    return MPI_SUCCESS;
}

static int receive_file(void) {
    uint64_t deadline = fs_now_ns() + ARRIVAL_LIMIT_S * UINT64_C(1000000000);
    fs_startup_wait wait = {"the node's first rank to send its shared memory"};
    fs_local_envelope arrived;
    while (!fs_local_receive(doorbell, NULL, 0, &arrived) ||
           (arrived.file < 0 && !arrived.file_is_lost)) {
        if (fs_now_ns() > deadline)
            return fs_error(MPI_ERR_OTHER, "the node's shared memory did not arrive in %d s",
                            ARRIVAL_LIMIT_S);
        fs_startup_still_waiting(&wait);
        poll(&(struct pollfd){doorbell, POLLIN, 0}, 1, 1000);
    }
    if (arrived.file_is_lost)
        return fs_error(MPI_ERR_OTHER, "no descriptor is left for the node's shared memory "
                                       "(see ulimit -n)");
    fs_node.file = arrived.file;
    return MPI_SUCCESS;
}

static size_t mailboxes_bytes(void) { return (size_t)fs_node.size * sizeof(fs_mailbox); }

static int map_mailboxes(void) {
    fs_node.file_bytes = (size_t)lseek(fs_node.file, 0, SEEK_END);
    if (fs_node.file_bytes < mailboxes_bytes())
        return fs_error(MPI_ERR_NO_MEM, "ulimit -f is too low for the node's shared memory");
    void *memory =
        mmap(NULL, mailboxes_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, fs_node.file, 0);
    if (memory == MAP_FAILED)
        return fs_error(MPI_ERR_NO_MEM, "cannot map the node's mailboxes: %m (see ulimit -v)");
    fs_node.mailboxes = memory;
    return MPI_SUCCESS;
}

int fs_node_open(uint64_t name, int index, int size, int rank) {
    node_name = name;
    fs_node = (fs_node_state){.index = index, .size = size, .file = -1};
    FS_TRY(open_doorbell());
    FS_TRY(index == 0 ? create_file() : receive_file());
    if (index == 0) FS_TRY(hand_out_file());
    FS_TRY(map_mailboxes());

    fs_random_bytes(&probe, sizeof probe);
    fs_mailbox *mine = fs_node_own_mailbox();
    mine->pid = getpid();
    mine->probe_address = fs_memcheck_is_on ? 0 : (uintptr_t)&probe;
    mine->probe_value = probe;
    mine->rank = rank;
    atomic_store_explicit(&mine->is_member, true, memory_order_release);
    return MPI_SUCCESS;
}

void fs_node_admit_descendants(int launcher) {
    if (fs_node.size > 1 && launcher) prctl(PR_SET_PTRACER, launcher);
}

void fs_node_close(void) {
    atomic_store(&fs_node_own_mailbox()->is_member, false); // before the doorbell goes
    munmap(fs_node.mailboxes, mailboxes_bytes());
    close(fs_node.file);
    close(doorbell);
    fs_node = (fs_node_state){.file = -1};
}

// A doorbell lasts exactly as long as its process. Connecting to it disturbs nobody.
void fs_node_inspect(uint64_t now_ns, uint64_t next_ns) {
    _Atomic uint64_t *due_ns = &fs_node.mailboxes[0].inspection_due_ns; // a hint, so relaxed
    if (now_ns < atomic_load_explicit(due_ns, memory_order_relaxed)) return;
    atomic_store_explicit(due_ns, next_ns, memory_order_relaxed);
    int visitor = open_socket();
    for (int index = 0; index < fs_node.size; index++) {
        const fs_mailbox *mailbox = &fs_node.mailboxes[index];
        fs_local_address address = address_of(index);
        if (atomic_load(&mailbox->is_member) && !fs_local_connect(visitor, &address) &&
            errno == ECONNREFUSED && atomic_load(&mailbox->is_member))
            fs_lose_peer(mailbox->rank, "it ended without MPI_Finalize");
    }
    close(visitor);
}

void fs_node_discard(uint64_t offset, size_t bytes) {
    fallocate(fs_node.file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset,
              (off_t)bytes);
}

// An unread datagram is charged to its sender, so a rank that has rung hundreds of peers may be
// refused; a new socket has a new allowance.
static void ring(int bell) {
    if (send_to(doorbell, bell, -1) != EAGAIN) return;
    int spare = open_socket();
    send_to(spare, bell, -1);
    close(spare);
}

// Whoever lowers the flag owes the ring.
static void ring_if(atomic_bool *asleep, int index) {
    if (FS_UNLIKELY(atomic_load_explicit(asleep, memory_order_relaxed)) &&
        atomic_exchange_explicit(asleep, false, memory_order_relaxed))
        ring(index);
}

void fs_node_ring(int index) {
    atomic_thread_fence(memory_order_seq_cst); // pairs with the fence in fs_progress_arm
    ring_if(&fs_node.mailboxes[index].asleep, index);
}

void fs_node_ring_urgently(int index) {
    fs_node_ring(index);
    ring_if(&fs_node.mailboxes[index].agent_asleep, index);
}

void fs_node_wake_own_agent(void) { ring(agent_bell_of(fs_node.index)); }

// The release pairs with the acquire of the agent's answer, which so sees the offers made before.
bool fs_node_summon(int index) {
    _Atomic fs_agent_state *agent = &fs_node.mailboxes[index].agent;
    if (atomic_load_explicit(agent, memory_order_relaxed) == FS_NO_AGENT) return false;
    if (atomic_exchange_explicit(agent, FS_AGENT_SUMMONED, memory_order_release) ==
        FS_AGENT_RESTING)
        ring(agent_bell_of(index));
    return true;
}

bool fs_node_is_asleep(int index) {
    return atomic_load_explicit(&fs_node.mailboxes[index].asleep, memory_order_relaxed);
}

fs_presence fs_node_presence(int index) {
    return atomic_load_explicit(&fs_node.mailboxes[index].presence, memory_order_relaxed);
}

bool fs_node_is_polling(int index) {
    return !fs_node_is_asleep(index) && fs_node_presence(index) == FS_POLLING;
}

int fs_node_doorbell(void) { return doorbell; }

int fs_node_open_agent_bell(void) { return open_bell(agent_bell_of(fs_node.index)); }

// Rings carry nothing, so they are dropped unread, whoever sent them. Each still gets an empty
// buffer, because qemu-user receives nothing into a message that has none.
void fs_node_silence(int bell) {
    struct iovec nowhere = {0};
    struct mmsghdr rings[4];
    for (size_t i = 0; i < FS_LENGTH(rings); i++)
        rings[i] = (struct mmsghdr){{.msg_iov = &nowhere, .msg_iovlen = 1}};
    recvmmsg(bell, rings, FS_LENGTH(rings), 0, NULL);
}

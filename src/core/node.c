// Each rank has a datagram socket with an abstract name: its doorbell. The node's first rank hands
// out the memory file through these, once, so later sharing needs no help from the memory's owner.
#include "core/node.h"

#include "core/error.h"
#include "core/memcheck.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { RETRY_US = 100, ARRIVAL_LIMIT_S = 300 };

fs_node_state fs_node;

static uint64_t node_name;
static int doorbell = -1;
static uint64_t probe; // what peers read to learn whether they may attach to this process

// Bells are numbered: first the ranks' doorbells, and then those of their agents.
static int agent_bell_of(int index) { return fs_node.size + index; }

static socklen_t address_of(int bell, struct sockaddr_un *address) {
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length = snprintf(address->sun_path + 1, sizeof address->sun_path - 1,
                          "farside-%016" PRIx64 "-%d", node_name, bell);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

static int open_socket(void) {
    return socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

static int open_bell(int bell) {
    struct sockaddr_un address;
    socklen_t length = address_of(bell, &address);
    int opened = open_socket();
    if (opened < 0 || (!setsockopt(opened, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) &&
                       !bind(opened, (struct sockaddr *)&address, length)))
        return opened;
    close(opened);
    return -1;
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
    struct sockaddr_un address;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof file)] = {0};
    struct msghdr message = {.msg_name = &address,
                             .msg_namelen = address_of(bell, &address),
                             .msg_iov = &(struct iovec){(char[]){0}, 1},
                             .msg_iovlen = 1};
    if (file >= 0) {
        message.msg_control = control;
        message.msg_controllen = sizeof control;
        struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
        *rights = (struct cmsghdr){CMSG_LEN(sizeof file), SOL_SOCKET, SCM_RIGHTS};
        memcpy(CMSG_DATA(rights), &file, sizeof file);
    }
    return sendmsg(through, &message, 0) < 0 ? errno : 0;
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
    for (int index = 1; index < fs_node.size; index++) {
        // The peer may have no socket yet, and earlier peers may not have taken their copies.
        while ((errno = send_to(doorbell, index, fs_node.file)) != 0) {
            bool passing = errno == ECONNREFUSED || errno == EAGAIN || errno == ETOOMANYREFS;
            if (!passing || fs_now_ns() > deadline)
                return fs_error(MPI_ERR_OTHER, "cannot reach rank %d of this node: %m", index);
            usleep(RETRY_US);
        }
    }
    return MPI_SUCCESS;
}

// Takes the file from the next datagram, if a process of our own user sent one.
static int take_file(void) {
    enum { CONTROL_BYTES = CMSG_SPACE(sizeof(struct ucred)) + CMSG_SPACE(sizeof(int)) };
    _Alignas(struct cmsghdr) char control[CONTROL_BYTES];
    struct msghdr message = {.msg_control = control, .msg_controllen = sizeof control};
    if (recvmsg(doorbell, &message, MSG_CMSG_CLOEXEC) < 0) return MPI_SUCCESS;
    struct ucred sender = {.uid = (uid_t)-1};
    int file = -1;
    for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); part; part = CMSG_NXTHDR(&message, part)) {
        if (part->cmsg_type == SCM_CREDENTIALS) memcpy(&sender, CMSG_DATA(part), sizeof sender);
        if (part->cmsg_type == SCM_RIGHTS) memcpy(&file, CMSG_DATA(part), sizeof file);
    }
    if (sender.uid != getuid()) {
        if (file >= 0) close(file);
        return MPI_SUCCESS;
    }
    if (file < 0 && (message.msg_flags & MSG_CTRUNC))
        return fs_error(MPI_ERR_OTHER, "no descriptor is left for the node's shared memory "
                                       "(see ulimit -n)");
    fs_node.file = file;
    return MPI_SUCCESS;
}

static int receive_file(void) {
    while (fs_node.file < 0) {
        if (poll(&(struct pollfd){doorbell, POLLIN, 0}, 1, ARRIVAL_LIMIT_S * 1000) == 0)
            return fs_error(MPI_ERR_OTHER, "the node's shared memory did not arrive in %d s",
                            ARRIVAL_LIMIT_S);
        FS_TRY(take_file());
    }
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

    // Under Yama, this lets the launcher's other children attach, and nobody else.
    if (size > 1) prctl(PR_SET_PTRACER, getppid());
    fs_random_bytes(&probe, sizeof probe);
    fs_mailbox *mine = fs_node_own_mailbox();
    mine->pid = getpid();
    mine->probe_address = fs_memcheck_is_on ? 0 : (uintptr_t)&probe;
    mine->probe_value = probe;
    mine->rank = rank;
    atomic_store_explicit(&mine->is_member, true, memory_order_release);
    return MPI_SUCCESS;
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
        struct sockaddr_un address;
        socklen_t length = address_of(index, &address);
        if (atomic_load(&mailbox->is_member) &&
            connect(visitor, (struct sockaddr *)&address, length) != 0 && errno == ECONNREFUSED &&
            atomic_load(&mailbox->is_member))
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

// Rings carry nothing, so they are dropped unread, whoever sent them.
void fs_node_silence(int bell) {
    struct mmsghdr rings[4] = {0};
    recvmmsg(bell, rings, FS_LENGTH(rings), 0, NULL);
}

#include "core/cma.h"

#include "core/error.h"
#include "core/log.h"
#include "core/memcheck.h"
#include "core/node.h"
#include "core/settings.h"

// A pid may belong to another pid namespace, so only the peer's random value proves that it is the
// peer's. Nothing is written before that.
static bool probe(int index) {
    if (!fs_setting_enabled(FS_SETTING_CMA)) return false;
    const fs_mailbox *peer = &fs_node.mailboxes[index];
    if (fs_memcheck_is_on || !peer->probe_address) {
        fs_verbose("cma", "not used with rank %d: one of the two runs under memcheck", peer->rank);
        return false;
    }
    uint64_t value = 0;
    int status = fs_cma_copy(index, FS_CMA_READ, &value, peer->probe_address, sizeof value);
    if (status != MPI_SUCCESS) fs_verbose("cma", "%s", fs_error_cause());
    return status == MPI_SUCCESS && value == peer->probe_value;
}

bool fs_cma_allowed(int index) {
    enum { UNKNOWN, ALLOWED, DENIED };
    static uint8_t *verdicts;
    if (!verdicts) verdicts = fs_allocate_zeroed((size_t)fs_node.size, sizeof *verdicts);
    if (verdicts[index] == UNKNOWN) verdicts[index] = probe(index) ? ALLOWED : DENIED;
    return verdicts[index] == ALLOWED;
}

static void consume(struct iovec **vector, size_t *count, size_t bytes) {
    for (; *count > 0 && bytes >= (*vector)->iov_len; ++*vector, --*count)
        bytes -= (*vector)->iov_len;
    if (*count == 0) return;
    (*vector)->iov_base = (char *)(*vector)->iov_base + bytes;
    (*vector)->iov_len -= bytes;
}

static int copy_by_kernel(int index, fs_cma_direction direction, struct iovec *local,
                          size_t local_count, struct iovec *remote, size_t remote_count) {
    int pid = fs_node.mailboxes[index].pid;
    while (local_count > 0) { // one call moves under 2 GiB, and stops short at a bad page
        ssize_t moved = (direction == FS_CMA_READ ? process_vm_readv : process_vm_writev)(
            pid, local, local_count, remote, remote_count, 0);
        if (moved < 0)
            return fs_error(MPI_ERR_OTHER, "cannot %s the memory of process %d at %p: %m",
                            direction == FS_CMA_READ ? "read" : "write", pid, remote->iov_base);
        consume(&local, &local_count, (size_t)moved);
        consume(&remote, &remote_count, (size_t)moved);
    }
    return MPI_SUCCESS;
}

// By way of a place half a page from the remote bytes, where the kernel is fast.
static FS_NOINLINE int copy_realigned(int index, fs_cma_direction direction, char *local,
                                      char *remote, size_t bytes) {
    enum { STAGE_BYTES = 32 * 1024, PAGE_BYTES = 4096 };
    char room[STAGE_BYTES + PAGE_BYTES];
    char *stage = room + ((uintptr_t)remote + PAGE_BYTES / 2 - (uintptr_t)room) % PAGE_BYTES;
    for (size_t done = 0, part; done < bytes; done += part) {
        part = FS_MIN(bytes - done, STAGE_BYTES);
        if (direction == FS_CMA_WRITE) memcpy(stage, local + done, part);
        FS_TRY(copy_by_kernel(index, direction, &(struct iovec){stage, part}, 1,
                              &(struct iovec){remote + done, part}, 1));
        if (direction == FS_CMA_READ) memcpy(local + done, stage, part);
    }
    return MPI_SUCCESS;
}

static bool is_slow_in_kernel(fs_cma_direction direction, struct iovec local, struct iovec remote) {
    uintptr_t ours = (uintptr_t)local.iov_base, theirs = (uintptr_t)remote.iov_base;
    return local.iov_len >= FS_LONG_COPY_BYTES &&
           (direction == FS_CMA_READ ? fs_string_copy_is_slow(ours, theirs)
                                     : fs_string_copy_is_slow(theirs, ours));
}

int fs_cma_copy_vectors(int index, fs_cma_direction direction, struct iovec *local,
                        size_t local_count, struct iovec *remote, size_t remote_count) {
    if (local_count == 1 && remote_count == 1 && is_slow_in_kernel(direction, *local, *remote))
        return copy_realigned(index, direction, local->iov_base, remote->iov_base, local->iov_len);
    return copy_by_kernel(index, direction, local, local_count, remote, remote_count);
}

int fs_cma_copy(int index, fs_cma_direction direction, void *local, uintptr_t remote,
                size_t bytes) {
    return fs_cma_copy_vectors(index, direction, &(struct iovec){local, bytes}, 1,
                               &(struct iovec){(void *)remote, bytes}, 1);
}

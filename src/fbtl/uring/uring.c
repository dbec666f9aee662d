// Background transfers on one io_uring, which the kernel runs side by side.
#include "core/library.h"
#include "core/memcheck.h"
#include "fbtl/component.h"

#include <errno.h>
#include <liburing.h>
#include <linux/magic.h>

enum {
    // A disk's file system takes many requests at once. On others, the kernel only hands each to
    // a thread, as posix does.
    DISK_PRIORITY = 40,
    OTHER_PRIORITY = 10,
    DEPTH = 256,
    // The kernel copies cached data during the submission, unless told otherwise.
    MOST_INLINE_BYTES = 64 * 1024,
};

// The rest of liburing that is used here is inline.
#define FUNCTIONS(X) X(io_uring_queue_init) X(io_uring_queue_exit) X(io_uring_submit)
static struct { FUNCTIONS(FS_LIBRARY_POINTER) } library;

static struct io_uring ring;
static unsigned in_ring; // at most DEPTH, so that neither of its queues can overflow
static fs_fbtl_queue waiting = STAILQ_HEAD_INITIALIZER(waiting);

static void prepare(fs_fbtl_transfer *transfer, bool is_large) {
    struct io_uring_sqe *entry = io_uring_get_sqe(&ring);
    assert(entry);
    io_uring_prep_rw(transfer->writes ? IORING_OP_WRITEV : IORING_OP_READV, entry,
                     transfer->file->descriptor, transfer->vectors,
                     (unsigned)fs_fbtl_vectors_at_once(transfer), (uint64_t)transfer->offset);
    io_uring_sqe_set_data(entry, transfer);
    if (is_large) io_uring_sqe_set_flags(entry, IOSQE_ASYNC);
}

// What the kernel is too busy to take stays in the ring, for the next poll.
static void submit(void) {
    size_t bytes = 0;
    for (fs_fbtl_transfer *next; in_ring < DEPTH && (next = STAILQ_FIRST(&waiting)); in_ring++) {
        STAILQ_REMOVE_HEAD(&waiting, link);
        for (size_t i = 0; i < next->count && bytes <= MOST_INLINE_BYTES; i++)
            bytes += next->vectors[i].iov_len;
        prepare(next, bytes > MOST_INLINE_BYTES);
    }
    int result = io_uring_sq_ready(&ring) ? library.io_uring_submit(&ring) : 0;
    if (result >= 0 || result == -EAGAIN || result == -EBUSY || result == -EINTR) return;
    errno = -result;
    fs_fatal("io_uring_enter: %m (try FARSIDE_FBTL=posix)");
}

// Memcheck does not see what the kernel stores outside a system call.
static void define_what_was_read(const fs_fbtl_transfer *transfer, size_t bytes) {
    for (const struct iovec *vector = transfer->vectors; bytes > 0; vector++) {
        size_t filled = FS_MIN(bytes, vector->iov_len);
        fs_memcheck_define(vector->iov_base, filled);
        bytes -= filled;
    }
}

static bool reap(void) {
    fs_fbtl_queue ended = STAILQ_HEAD_INITIALIZER(ended);
    struct io_uring_cqe *entry;
    unsigned head, count = 0;
    io_uring_for_each_cqe(&ring, head, entry) {
        fs_fbtl_transfer *transfer = io_uring_cqe_get_data(entry);
        if (fs_memcheck_is_on && !transfer->writes && entry->res > 0)
            define_what_was_read(transfer, (size_t)entry->res);
        // The kernel cancels what a thread submitted when that thread exits.
        bool has_ended = entry->res != -ECANCELED && fs_fbtl_advance(transfer, entry->res);
        STAILQ_INSERT_TAIL(has_ended ? &ended : &waiting, transfer, link);
        count++;
    }
    io_uring_cq_advance(&ring, count);
    in_ring -= count;
    submit();
    fs_fbtl_finish(&ended);
    return count > 0;
}

static fs_rest arm(void) { return io_uring_sq_ready(&ring) ? FS_REST_NAP : FS_REST_SLEEP; }

static fs_fbtl_watch watch = {.source = {.poll = reap, .arm = arm}};

static void start(fs_fbtl_queue *transfers) {
    STAILQ_CONCAT(&waiting, transfers);
    submit();
}

static int open_component(void) {
    errno = -library.io_uring_queue_init(DEPTH, &ring, 0);
    if (errno)
        return fs_error(MPI_ERR_OTHER,
                        "io_uring_setup: %m (see kernel.io_uring_disabled, seccomp and ulimit -l)");
    watch.descriptor = ring.ring_fd;
    return MPI_SUCCESS;
}

static void close_component(void) { library.io_uring_queue_exit(&ring); }

static int probe(void) {
    static const char *const names[] = {FUNCTIONS(FS_LIBRARY_NAME)};
    static bool works;
    if (works) return MPI_SUCCESS;
    FS_TRY(fs_library_load("liburing.so.2", names, FS_LENGTH(names), &library));
    FS_TRY(open_component());
    close_component();
    works = true;
    return MPI_SUCCESS;
}

static int query(const void *subject) {
    const struct statfs *file_system = subject;
    if (probe() != MPI_SUCCESS) return FS_CANNOT_RUN;
    switch (file_system ? file_system->f_type : EXT4_SUPER_MAGIC) {
    case BTRFS_SUPER_MAGIC:
    case EXT4_SUPER_MAGIC:
    case F2FS_SUPER_MAGIC:
    case XFS_SUPER_MAGIC: return DISK_PRIORITY;
    default: return OTHER_PRIORITY;
    }
}

const fs_fbtl_component fs_fbtl_uring = {
    {"uring", "io_uring for nonblocking calls; below posix except on local disks", query},
    &watch,
    open_component,
    close_component,
    start};

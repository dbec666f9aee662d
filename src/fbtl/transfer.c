// Transfers, which go on through short counts and interruptions until they have ended.
#include "fbtl/component.h"

#include "core/in_flight.h"

#include <errno.h>
#include <unistd.h>

bool fs_fbtl_advance(fs_fbtl_transfer *transfer, ssize_t result) {
    if (result == -EINTR) return false;
    if (result <= 0) {
        transfer->failure = result == 0 && transfer->writes ? EIO : (int)-result;
        return true;
    }
    transfer->offset += result;
    size_t moved = (size_t)result;
    for (; transfer->count > 0 && moved >= transfer->vectors->iov_len; transfer->count--)
        moved -= transfer->vectors++->iov_len;
    if (transfer->count == 0) return true;
    transfer->vectors->iov_base = (char *)transfer->vectors->iov_base + moved;
    transfer->vectors->iov_len -= moved;
    return false;
}

// The kernel is quicker with one buffer than with a list of one.
static ssize_t call_once(const fs_fbtl_transfer *transfer) {
    int descriptor = transfer->file->descriptor, count = fs_fbtl_vectors_at_once(transfer);
    const struct iovec *first = transfer->vectors;
    if (count > 1)
        return (transfer->writes ? pwritev : preadv)(descriptor, first, count, transfer->offset);
    return transfer->writes ? pwrite(descriptor, first->iov_base, first->iov_len, transfer->offset)
                            : pread(descriptor, first->iov_base, first->iov_len, transfer->offset);
}

void fs_fbtl_move(fs_fbtl_transfer *transfer) {
    ssize_t result;
    do result = call_once(transfer);
    while (!fs_fbtl_advance(transfer, result < 0 ? -errno : result));
}

void fs_fbtl_run(fs_fbtl_transfer *transfers, size_t count) {
    unsigned depth = fs_engine_suspend();
    for (size_t i = 0; i < count; i++) {
        fs_fbtl_move(&transfers[i]);
        if (transfers[i].failure) break;
    }
    fs_engine_resume(depth);
}

void fs_fbtl_start(fs_fbtl_transfer *transfers, size_t count) {
    const fs_fbtl_component *component = transfers->file->component;
    fs_fbtl_watch *watch = component->watch;
    if (watch->transfers == 0) {
        fs_progress_add(&watch->source);
        fs_progress_watch(watch->descriptor);
    }
    watch->transfers += count;
    fs_in_flight_add(count);
    fs_fbtl_queue queue = STAILQ_HEAD_INITIALIZER(queue);
    for (size_t i = 0; i < count; i++) STAILQ_INSERT_TAIL(&queue, &transfers[i], link);
    component->start(&queue);
}

// The owner goes first, since it may well start more.
void fs_fbtl_finish(const fs_fbtl_queue *ended) {
    for (fs_fbtl_transfer *transfer = STAILQ_FIRST(ended), *next; transfer; transfer = next) {
        fs_fbtl_watch *watch = transfer->file->component->watch;
        next = STAILQ_NEXT(transfer, link);
        transfer->completion->done(transfer->completion);
        fs_in_flight_remove(1);
        if (--watch->transfers > 0) continue;
        fs_progress_unwatch(watch->descriptor);
        fs_progress_remove(&watch->source);
    }
}

static int move_whole(const fs_fbtl_file *file, bool writes, off_t offset, struct iovec memory) {
    fs_fbtl_transfer transfer = {file, writes, .offset = offset, .vectors = &memory, .count = 1};
    if (memory.iov_len == 0) return MPI_SUCCESS;
    fs_fbtl_run(&transfer, 1);
    FS_TRY(fs_fbtl_outcome(&transfer));
    if (transfer.count == 0) return MPI_SUCCESS;
    return fs_error(MPI_ERR_IO, "%s ends early, at byte %jd", file->path,
                    (intmax_t)transfer.offset);
}

int fs_fbtl_read(const fs_fbtl_file *file, off_t offset, void *into, size_t bytes) {
    return move_whole(file, false, offset, (struct iovec){into, bytes});
}

int fs_fbtl_write(const fs_fbtl_file *file, off_t offset, const void *from, size_t bytes) {
    return move_whole(file, true, offset, (struct iovec){(void *)from, bytes});
}

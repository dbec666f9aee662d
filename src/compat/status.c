#include "compat/status.h"

#include "comm/status.h"

// The first two ints are private, so they need not mean what they do in MPICH.
typedef struct __attribute__((packed, aligned(sizeof(int)), may_alias)) {
    uint64_t bytes : 63, cancelled : 1;
    int source, tag, error;
} mpich_status;

_Static_assert(sizeof(mpich_status) == FS_MPICH_STATUS_INTS * sizeof(int), "MPICH's size");

#define UNWRITTEN_BYTES SIZE_MAX

static bool is_ignored(const int *status) { return !status || status == FS_STATUS_IGNORE; }

const MPI_Status *fs_inward_status(const int *status, MPI_Status *room) {
    if (is_ignored(status)) return NULL;
    if (fs_dialect.is_standard) return (const MPI_Status *)status;
    const mpich_status *theirs = (const mpich_status *)status;
    fs_status_set(room, fs_inward(FS_FAMILY_RANK, theirs->source),
                  fs_inward(FS_FAMILY_TAG, theirs->tag), theirs->bytes);
    room->MPI_ERROR = fs_inward(FS_FAMILY_ERROR, theirs->error);
    room->MPI_internal[FS_STATUS_CANCELLED] = theirs->cancelled;
    return room;
}

MPI_Status *fs_statuses_prepare(int *statuses, int count, fs_scratch *room) {
    bool copies = !is_ignored(statuses) && !fs_dialect.is_standard;
    MPI_Status *ours = fs_scratch_take(room, copies ? count : 0, sizeof *ours);
    if (!copies) return is_ignored(statuses) ? NULL : (MPI_Status *)statuses;
    for (int i = 0; i < count; i++) {
        fs_status_set(&ours[i], FS_UNWRITTEN, FS_UNWRITTEN, UNWRITTEN_BYTES);
        ours[i].MPI_ERROR = ours[i].MPI_internal[FS_STATUS_CANCELLED] = FS_UNWRITTEN;
    }
    return ours;
}

static void deliver(const MPI_Status *ours, mpich_status *theirs) {
    size_t bytes = fs_status_bytes(ours);
    int cancelled = ours->MPI_internal[FS_STATUS_CANCELLED];
    if (bytes != UNWRITTEN_BYTES) theirs->bytes = bytes & INT64_MAX;
    if (cancelled != FS_UNWRITTEN) theirs->cancelled = cancelled != 0;
    if (ours->MPI_SOURCE != FS_UNWRITTEN)
        theirs->source = fs_outward(FS_FAMILY_RANK, ours->MPI_SOURCE);
    if (ours->MPI_TAG != FS_UNWRITTEN) theirs->tag = fs_outward(FS_FAMILY_TAG, ours->MPI_TAG);
    if (ours->MPI_ERROR != FS_UNWRITTEN)
        theirs->error = fs_outward(FS_FAMILY_ERROR, ours->MPI_ERROR);
}

void fs_statuses_deliver(const MPI_Status *ours, int count, int *statuses) {
    if (is_ignored(statuses) || fs_dialect.is_standard) return;
    for (int i = 0; i < count; i++) deliver(&ours[i], (mpich_status *)statuses + i);
}

// File pointers. The shared one is a counter in a window, which any rank moves with one fetch and
// add, whatever its owner is doing.
#include "io/file.h"

#include "comm/coll.h"
#include "comm/coll/collective.h"
#include "io/together.h"
#include "osc/osc.h"

enum { OWNER = 0 };

static fs_buffer one_offset(const MPI_Offset *offset) {
    return (fs_buffer){(uintptr_t)offset, 1, FS_TYPE(MPI_OFFSET)};
}

static int fetch_and(fs_file *file, fs_op op, MPI_Offset operand, MPI_Offset *old) {
    fs_osc_operation operation = {
        FS_OSC_FETCH, op, sizeof operand, one_offset(&operand), one_offset(old), one_offset(NULL)};
    fs_osc_peer *owner = fs_peer_at(file->counter, OWNER);
    FS_TRY(fs_peer_admit(owner));
    FS_TRY(fs_osc_issue(owner, 0, &operation, &(fs_endpoint *){NULL}));
    return fs_peer_flush(owner, FS_COMPLETE_REMOTELY);
}

// All ranks have finished with the old value.
static int set_shared(fs_file *file, MPI_Offset value) {
    bool owns = file->comm->rank == OWNER;
    return fs_io_agree(file->comm, owns ? fetch_and(file, FS_OP_REPLACE, value, &(MPI_Offset){0})
                                        : MPI_SUCCESS);
}

int fs_file_create_pointers(fs_file *file, MPI_Offset start) {
    fs_win_plan plan = {MPI_WIN_FLAVOR_ALLOCATE,
                        .bytes = file->comm->rank == OWNER ? sizeof start : 0, .unit = 1,
                        .only_accumulates = true};
    FS_TRY(fs_win_create(file->comm, &plan, &file->counter));
    FS_TRY(fs_win_lock_all(file->counter, MPI_MODE_NOCHECK));
    file->pointer = start;
    return set_shared(file, start);
}

int fs_file_destroy_pointers(fs_file *file) {
    FS_TRY(fs_win_unlock_all(file->counter));
    FS_TRY(fs_win_quiesce(file->counter));
    fs_win_destroy(file->counter);
    return MPI_SUCCESS;
}

int fs_file_claim_shared(fs_file *file, MPI_Offset etypes, MPI_Offset *out) {
    return fetch_and(file, FS_OP_SUM, etypes, out);
}

// The scan tells the last rank the total, and that all have arrived. It claims for them.
int fs_file_claim_ordered(fs_file *file, MPI_Offset etypes, MPI_Offset *out) {
    fs_comm *comm = file->comm;
    MPI_Offset through_mine = 0, start = 0;
    FS_TRY(fs_collective_run(
        &(fs_collective){FS_SCAN, comm, .output.first = one_offset(&etypes),
                         .input.first = one_offset(&through_mine),
                         .reducer = fs_reducer_of(FS_OP_SUM, FS_TYPE(MPI_OFFSET))}));
    int last = comm->size - 1;
    int status =
        comm->rank == last ? fs_file_claim_shared(file, through_mine, &start) : MPI_SUCCESS;
    if (status != MPI_SUCCESS) start = -1;
    FS_TRY(fs_coll_bcast_bytes(comm, &start, sizeof start, last));
    FS_TRY(status);
    if (start < 0 || __builtin_add_overflow(start, through_mine - etypes, out))
        return fs_error(MPI_ERR_IO, "cannot move the shared pointer of %s", file->bytes.path);
    return MPI_SUCCESS;
}

// *pointer is the current value, and becomes the new one.
static int resolve(const fs_file *file, MPI_Offset offset, int whence, MPI_Offset *pointer) {
    FS_TRY(fs_file_check_seekable(file));
    MPI_Offset from = whence == MPI_SEEK_CUR ? *pointer : 0, target;
    if (whence == MPI_SEEK_END) {
        off_t size;
        FS_TRY(fs_fbtl_size(&file->bytes, &size));
        from = fs_view_end(&file->view, size);
    } else if (whence != MPI_SEEK_SET && whence != MPI_SEEK_CUR) {
        return fs_error(MPI_ERR_ARG, "whence %d is not an MPI_SEEK_ constant", whence);
    }
    if (__builtin_add_overflow(from, offset, &target) || target < 0)
        return fs_error(MPI_ERR_ARG, "a seek by %jd from %jd leaves the view", (intmax_t)offset,
                        (intmax_t)from);
    *pointer = target;
    return MPI_SUCCESS;
}

int fs_file_seek(fs_file *file, MPI_Offset offset, int whence) {
    return resolve(file, offset, whence, &file->pointer);
}

int fs_file_seek_shared(fs_file *file, MPI_Offset offset, int whence) {
    MPI_Offset pointer;
    FS_TRY(fs_file_claim_ordered(file, 0, &pointer));
    int status = resolve(file, offset, whence, &pointer);
    FS_TRY(fs_io_agree_on(file->comm, status, pointer, "the new shared pointer"));
    return set_shared(file, pointer);
}

int fs_file_rewind(fs_file *file) {
    file->pointer = 0;
    return set_shared(file, 0);
}

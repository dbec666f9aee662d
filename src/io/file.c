// Opening and closing files, and the collective calls that change one as a whole.
#include "io/file.h"

#include "core/wait.h"
#include "io/together.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static int check_mode(int mode) {
    enum {
        DIRECTIONS = MPI_MODE_RDONLY | MPI_MODE_WRONLY | MPI_MODE_RDWR,
        CREATING = MPI_MODE_CREATE | MPI_MODE_EXCL,
        OTHERS =
            MPI_MODE_APPEND | MPI_MODE_DELETE_ON_CLOSE | MPI_MODE_SEQUENTIAL | MPI_MODE_UNIQUE_OPEN,
    };
    const char *fault = NULL;
    if (mode & ~(DIRECTIONS | CREATING | OTHERS))
        fault = "has bits that are no file's mode";
    else if (__builtin_popcount((unsigned)mode & DIRECTIONS) != 1)
        fault = "needs exactly one of MPI_MODE_RDONLY, MPI_MODE_WRONLY and MPI_MODE_RDWR";
    else if (mode & MPI_MODE_RDONLY && mode & CREATING)
        fault = "has MPI_MODE_RDONLY with MPI_MODE_CREATE or MPI_MODE_EXCL";
    else if (mode & MPI_MODE_RDWR && mode & MPI_MODE_SEQUENTIAL)
        fault = "has MPI_MODE_RDWR with MPI_MODE_SEQUENTIAL";
    return fault ? fs_error(MPI_ERR_AMODE, "amode %#x %s", mode, fault) : MPI_SUCCESS;
}

static int flags_of(int mode) {
    int flags = mode & MPI_MODE_RDONLY ? O_RDONLY : mode & MPI_MODE_WRONLY ? O_WRONLY : O_RDWR;
    if (mode & MPI_MODE_CREATE) flags |= mode & MPI_MODE_EXCL ? O_CREAT | O_EXCL : O_CREAT;
    return flags;
}

static void destroy(fs_file *file) {
    fs_fbtl_close(&file->bytes);
    fs_view_destroy(&file->view);
    fs_comm_release(file->comm);
    free(file);
}

static int set_up(fs_file *file, const char *path, const fs_info *info) {
    off_t start = 0;
    FS_TRY(fs_view_build(&file->view, true));
    FS_TRY(fs_io_open(file->comm, path, flags_of(file->mode), fs_file_permissions(info),
                      &file->bytes));
    if (file->mode & MPI_MODE_APPEND)
        FS_TRY(fs_io_agree(file->comm, fs_fbtl_size(&file->bytes, &start)));
    FS_TRY(fs_file_default_hints(file));
    FS_TRY(fs_file_set_hints(file, info));
    return fs_file_create_pointers(file, start);
}

int fs_file_open(fs_comm *comm, int status, const char *path, int mode, const fs_info *info,
                 fs_file **out) {
    fs_comm *own;
    FS_TRY(fs_io_agree_on(comm, status == MPI_SUCCESS ? check_mode(mode) : status, mode, "amode"));
    FS_TRY(fs_comm_dup(comm, &own));
    fs_file *file = FS_NEW(fs_file);
    *file = (fs_file){own, .mode = mode, .view = {0, FS_TYPE(MPI_BYTE), FS_TYPE(MPI_BYTE)}};
    status = set_up(file, path, info);
    if (status == MPI_SUCCESS)
        *out = file;
    else
        destroy(file);
    return status;
}

int fs_file_delete(const char *path) {
    return unlink(path) == 0 ? MPI_SUCCESS : fs_fbtl_error(errno, "delete", path);
}

// The user may have freed a request without waiting for it.
static void settle(const fs_file *file) { FS_WAIT_UNTIL(file->accesses == 0); }

static int sync_here(fs_file *file) {
    FS_TRY(fs_file_check_idle(file));
    settle(file);
    if (!file->is_dirty) return MPI_SUCCESS;
    file->is_dirty = false; // the kernel too reports a failure only once
    return fs_fbtl_sync(&file->bytes);
}

int fs_file_sync(fs_file *file) { return fs_io_agree(file->comm, sync_here(file)); }

int fs_file_prepare_close(fs_file *file) {
    if (file->mode & MPI_MODE_DELETE_ON_CLOSE) file->is_dirty = false;
    return fs_file_sync(file);
}

static int first_failure(int earlier, int later) {
    return earlier != MPI_SUCCESS ? earlier : later;
}

int fs_file_close(fs_file *file) {
    int status = fs_file_destroy_pointers(file);
    if (file->mode & MPI_MODE_DELETE_ON_CLOSE && file->comm->rank == 0)
        status = first_failure(status, fs_file_delete(file->bytes.path));
    status = fs_io_agree(file->comm, first_failure(status, fs_fbtl_close(&file->bytes)));
    destroy(file);
    return status;
}

static int check_resizing(const fs_file *file, MPI_Offset size) {
    if (size < 0) return fs_error(MPI_ERR_ARG, "size %jd is negative", (intmax_t)size);
    FS_TRY(fs_file_check_direction(file, true));
    FS_TRY(fs_file_check_seekable(file));
    return fs_file_check_idle(file);
}

int fs_file_resize(fs_file *file, MPI_Offset size, bool preallocates) {
    settle(file);
    FS_TRY(fs_io_agree_on(file->comm, check_resizing(file, size), size, "size"));
    int status = MPI_SUCCESS;
    if (file->comm->rank == 0) {
        file->is_dirty = true;
        status = (preallocates ? fs_fbtl_preallocate : fs_fbtl_resize)(&file->bytes, size);
    }
    return fs_io_agree(file->comm, status);
}

int fs_file_set_atomicity(fs_file *file, bool atomic) {
    settle(file);
    FS_TRY(fs_io_agree_on(file->comm, MPI_SUCCESS, atomic, "flag"));
    file->is_atomic = atomic;
    return MPI_SUCCESS;
}

// Collective, so that the shared pointer has come to rest.
static int current_displacement(fs_file *file, off_t *out) {
    MPI_Offset etypes;
    FS_TRY(fs_file_claim_ordered(file, 0, &etypes));
    return fs_view_byte_offset(&file->view, etypes, out);
}

int fs_file_set_view(fs_file *file, int status, fs_view view) {
    settle(file);
    if (file->mode & MPI_MODE_SEQUENTIAL) {
        off_t current = 0;
        int found = current_displacement(file, &current);
        if (view.displacement == MPI_DISPLACEMENT_CURRENT) {
            view.displacement = current;
            status = first_failure(status, found);
        }
    }
    if (status == MPI_SUCCESS) status = fs_file_check_idle(file);
    if (status == MPI_SUCCESS) status = fs_view_build(&view, !(file->mode & MPI_MODE_RDONLY));
    status = fs_io_agree_on(file->comm, status, view.datarep, "the number of the datarep");
    if (status != MPI_SUCCESS) {
        fs_view_destroy(&view);
        return status;
    }
    fs_view_destroy(&file->view);
    file->view = view;
    return fs_file_rewind(file);
}

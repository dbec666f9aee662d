// Rank 0 handles the header, and each rank its own memory.
#include "io/checkpoint.h"

#include "comm/coll.h"
#include "comm/coll/algorithms.h"
#include "core/checksum.h"
#include "core/engine.h"
#include "core/memcheck.h"
#include "io/checkpoint_format.h"
#include "io/path.h"
#include "io/together.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ROOT = 0, CHUNK_BYTES = 256 * 1024 }; // a chunk stays in the cache between its two uses

typedef struct {
    fs_win *win;
    fs_fbtl_file file;
    fs_checkpoint_part mine;
    fs_checkpoint_part *parts; // these two at the root
    char *header;
} checkpoint;

// Completes every rank's operations, so that the memory holds still.
static int begin(checkpoint *self, int status, const char *path) {
    fs_win *win = self->win;
    if (win->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        return fs_error(MPI_ERR_RMA_FLAVOR, "a dynamic window has no checkpoints");
    if (win->rank == ROOT) self->parts = fs_allocate_zeroed((size_t)win->size, sizeof *self->parts);
    if (win->rank == ROOT && status == MPI_SUCCESS) status = fs_path_check_regular(path);
    if (status == MPI_SUCCESS) status = fs_win_issue_delayed(win, FS_COMPLETE_REMOTELY);
    if (status == MPI_SUCCESS) status = fs_win_complete_operations(win, FS_COMPLETE_REMOTELY);
    int64_t name = status == MPI_SUCCESS ? (int64_t)XXH3_64bits(path, strlen(path)) : 0;
    status = fs_io_agree_on(win->comm, status, name, "the hash of the path");
    fs_sync_memory();
    return status;
}

static void end(checkpoint *self) {
    fs_fbtl_close(&self->file);
    free(self->parts);
    free(self->header);
}

typedef enum { TO_ROOT, FROM_ROOT } direction;

static int pass_parts(checkpoint *self, direction way) {
    fs_team team = fs_team_of(fs_schedule_next(self->win->comm), self->win->comm->group);
    fs_buffer mine = fs_buffer_of_bytes(&self->mine, sizeof self->mine);
    fs_blocks all = {fs_buffer_of_bytes(self->parts, sizeof self->mine)};
    if (way == TO_ROOT)
        fs_team_gather(&team, mine, &all, ROOT, true);
    else
        fs_team_scatter(&team, &all, mine, ROOT, true);
    return fs_schedule_run(team.schedule);
}

// ---- Saving

static uint64_t checksum_of(const fs_win *win) {
    unsigned depth = fs_engine_suspend();
    uint64_t checksum = XXH3_64bits(win->base, win->bytes);
    fs_engine_resume(depth);
    return checksum;
}

static int write_part(checkpoint *self) {
    const fs_win *win = self->win;
    if (win->rank == ROOT) FS_TRY(fs_fbtl_write(&self->file, 0, self->header, self->mine.offset));
    FS_TRY(fs_fbtl_write(&self->file, (off_t)self->mine.offset, win->base, win->bytes));
    FS_TRY(fs_fbtl_sync(&self->file));
    return fs_fbtl_close(&self->file);
}

// The new file is as private as the one that it replaces.
static int write_draft(checkpoint *self, const char *draft, const char *path) {
    fs_win *win = self->win;
    struct stat old;
    mode_t permissions = win->rank == ROOT && stat(path, &old) == 0
                             ? (old.st_mode & ACCESSPERMS) | S_IWUSR
                             : DEFFILEMODE;
    FS_TRY(fs_io_open(win->comm, draft, O_WRONLY | O_CREAT | O_EXCL, permissions, &self->file));
    fs_memcheck_define(win->base, win->bytes); // a program need not have written all of it
    self->mine = (fs_checkpoint_part){.bytes = win->bytes, .checksum = checksum_of(win)};
    FS_TRY(pass_parts(self, TO_ROOT));
    if (win->rank == ROOT) {
        self->header = fs_allocate(fs_checkpoint_header_bytes((size_t)win->size));
        fs_checkpoint_encode(self->parts, (size_t)win->size, self->header);
    }
    FS_TRY(pass_parts(self, FROM_ROOT));
    return fs_io_agree(win->comm, write_part(self));
}

// The new name outlasts a crash only once its folder is synced. This uses up `draft`.
static int publish(checkpoint *self, char *draft, const char *path) {
    if (rename(draft, path) != 0) {
        int failure = errno;
        unlink(draft);
        return fs_fbtl_error(failure, "replace", path);
    }
    FS_TRY(fs_fbtl_open(dirname(draft), O_RDONLY | O_DIRECTORY, 0, &self->file));
    return fs_fbtl_sync(&self->file);
}

typedef struct {
    char path[PATH_MAX], draft[PATH_MAX];
} destination;

// A rename would replace a symbolic link, so the draft goes beside the file that the link leads to.
// It has a name of its own, so that two jobs that save to one path cannot mix their data.
static int choose_destination(const char *given, destination *out) {
    uint32_t nonce;
    fs_random_bytes(&nonce, sizeof nonce);
    FS_TRY(fs_path_follow_links(given, out->path));
    if (snprintf(out->draft, PATH_MAX, "%s.%08" PRIx32 ".part", out->path, nonce) >= PATH_MAX)
        return fs_fbtl_error(ENAMETOOLONG, "open", given);
    return MPI_SUCCESS;
}

static int save(checkpoint *self, const char *given) {
    fs_comm *comm = self->win->comm;
    destination to = {0};
    FS_TRY(fs_io_agree(comm, comm->rank == ROOT ? choose_destination(given, &to) : MPI_SUCCESS));
    FS_TRY(fs_coll_bcast_bytes(comm, &to, sizeof to, ROOT));
    int status = write_draft(self, to.draft, to.path);
    if (comm->rank == ROOT && status == MPI_SUCCESS)
        status = publish(self, to.draft, to.path);
    else if (comm->rank == ROOT && status != MPI_ERR_FILE_EXISTS)
        unlink(to.draft);
    return fs_io_agree(comm, status);
}

int fs_checkpoint_save(fs_win *win, int status, const char *path) {
    checkpoint self = {win};
    status = begin(&self, status, path);
    if (status == MPI_SUCCESS) status = save(&self, path);
    end(&self);
    return status;
}

// ---- Loading

static int refuse(const checkpoint *self, int status) {
    return fs_error(status, "cannot load %s: %s", self->file.path, fs_error_cause());
}

// The header is read at the length that it claims, since only its checksum can tell a file for
// another number of ranks from a damaged one.
static int read_header(checkpoint *self) {
    char lead[FS_CHECKPOINT_LEAD_BYTES] = {0};
    off_t size;
    FS_TRY(fs_fbtl_size(&self->file, &size));
    FS_TRY(fs_fbtl_read(&self->file, 0, lead, FS_MIN((size_t)size, sizeof lead)));
    size_t length = FS_MIN((size_t)size, fs_checkpoint_claimed_header_bytes(lead));
    self->header = fs_allocate(FS_MAX(length, sizeof lead));
    FS_TRY(fs_fbtl_read(&self->file, 0, self->header, length));
    int status = fs_checkpoint_decode(self->header, length, (uint64_t)size, (size_t)self->win->size,
                                      self->parts);
    return status == MPI_SUCCESS ? status : refuse(self, status);
}

// Reads this rank's part and checks it. Chunk n goes to `into` + n * `stride`.
static int read_part(const checkpoint *self, char *into, size_t stride) {
    const fs_checkpoint_part *part = &self->mine;
    XXH3_state_t hash;
    XXH3_INITSTATE(&hash);
    XXH3_64bits_reset(&hash);
    for (size_t done = 0; done < part->bytes; done += CHUNK_BYTES) {
        char *chunk = into + done / CHUNK_BYTES * stride;
        size_t bytes = FS_MIN(part->bytes - done, CHUNK_BYTES);
        FS_TRY(fs_fbtl_read(&self->file, (off_t)(part->offset + done), chunk, bytes));
        XXH3_64bits_update(&hash, chunk, bytes);
    }
    if (XXH3_64bits_digest(&hash) == part->checksum) return MPI_SUCCESS;
    return refuse(self, fs_error(MPI_ERR_IO, "the data of rank %d is damaged", self->win->rank));
}

static int check_part(const checkpoint *self) {
    const fs_win *win = self->win;
    if (self->mine.bytes != win->bytes)
        return refuse(self, fs_error(MPI_ERR_SIZE,
                                     "it holds %" PRIu64 " bytes for rank %d, whose window has %zu",
                                     self->mine.bytes, win->rank, win->bytes));
    char *chunk = fs_allocate(CHUNK_BYTES);
    int status = read_part(self, chunk, 0);
    free(chunk);
    return status;
}

// The data is read twice, so that no rank needs a second copy of its window.
static int load(checkpoint *self, const char *path) {
    fs_win *win = self->win;
    FS_TRY(fs_io_open(win->comm, path, O_RDONLY, 0, &self->file));
    FS_TRY(fs_io_agree(win->comm, win->rank == ROOT ? read_header(self) : MPI_SUCCESS));
    FS_TRY(pass_parts(self, FROM_ROOT));
    FS_TRY(fs_io_agree(win->comm, check_part(self)));
    int status = read_part(self, win->base, CHUNK_BYTES);
    if (status != MPI_SUCCESS)
        status = fs_error(MPI_ERR_OTHER, "the window is partly overwritten: %s", fs_error_cause());
    fs_sync_memory();
    return fs_io_agree(win->comm, status);
}

int fs_checkpoint_load(fs_win *win, int status, const char *path) {
    checkpoint self = {win};
    status = begin(&self, status, path);
    if (status == MPI_SUCCESS) status = load(&self, path);
    end(&self);
    return status;
}

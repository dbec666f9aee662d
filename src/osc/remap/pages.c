// Moving pages into the node's file and out again, while the program may be using them.
#include "osc/remap/pages.h"

#include "core/error.h"
#include "core/node.h"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// Pages exist twice while they move, so they move a piece at a time.
#define PIECE_BYTES (8 * FS_MIB)

fs_span fs_remap_interior(uintptr_t address, size_t bytes) {
    size_t page = fs_page_size();
    fs_span pages = {fs_align_up(address, page), (address + bytes) & ~(page - 1)};
    return pages.low < pages.high ? pages : (fs_span){0};
}

static void *start_of(fs_span pages) { return (void *)pages.low; }

static off_t mirror_of(fs_span pages) { return (off_t)fs_node_mirror_of(fs_node.index, pages.low); }

static fs_span first_piece(fs_span pages) {
    return (fs_span){pages.low, FS_MIN(pages.high, pages.low + PIECE_BYTES)};
}

static bool map_mirror(fs_span pages, int sharing) {
    return mmap(start_of(pages), fs_span_bytes(pages), PROT_READ | PROT_WRITE, sharing | MAP_FIXED,
                fs_node.file, mirror_of(pages)) != MAP_FAILED;
}

static void empty_mirror(fs_span pages) {
    fallocate(fs_node.file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, mirror_of(pages),
              (off_t)fs_span_bytes(pages));
}

// ---- Out

// A private mapping of the same file has the same bytes at every instant, so other threads need
// not be stopped. Once each page has been copied by a write fault, the file's can go.
static void make_private(fs_span pages) {
    if (!map_mirror(pages, MAP_PRIVATE))
        fs_fatal("cannot give a window's memory back: %m (see vm.max_map_count)");
    for (fs_span piece; pages.low < pages.high; pages.low = piece.high) {
        piece = first_piece(pages);
        if (madvise(start_of(piece), fs_span_bytes(piece), MADV_POPULATE_WRITE) == 0)
            empty_mirror(piece);
    }
}

void fs_pages_move_out(fs_span pages) {
    for (fs_span stretch; pages.low < pages.high; pages.low = stretch.high) {
        fs_page_kind kind = fs_survey_pages(pages, &stretch);
        if (kind == FS_PAGES_MOVED) make_private(stretch);
    }
}

bool fs_pages_are_moved(fs_span pages) {
    for (fs_span stretch; pages.low < pages.high; pages.low = stretch.high)
        if (fs_survey_pages(pages, &stretch) != FS_PAGES_MOVED) return false;
    return true;
}

// ---- In

static const char *objection_to(fs_span pages) {
    static const char *const objections[] = {
        [FS_PAGES_MOVED] = "it is shared already",
        [FS_PAGES_ABSENT] = "/proc/self/maps does not show it",
        [FS_PAGES_STACK] = "it is on the stack",
        [FS_PAGES_FOREIGN] = "it is a file, a device or shared memory",
        [FS_PAGES_PROTECTED] = "it is read-only or executable",
    };
    if (pages.high > fs_node.slice) return "ulimit -f is too low";
    for (fs_span rest = pages, stretch; rest.low < rest.high; rest.low = stretch.high) {
        const char *objection = objections[fs_survey_pages(rest, &stretch)];
        if (objection) return objection;
    }
    if (msync(start_of(pages), fs_span_bytes(pages), MS_INVALIDATE) != 0) return "it is locked";
    if (fs_heap_check_room(fs_span_bytes(pages)) != MPI_SUCCESS) return "free memory is short";
    return NULL;
}

// Until the descriptor is closed, a thread that stores to the pages sleeps; then it stores to their
// successors. Returns -1 where the system denies it. Without privilege it cannot hold the kernel's
// stores, which fail with EFAULT meanwhile.
static int hold_writers(fs_span pages) {
    int guard = (int)syscall(SYS_userfaultfd, O_CLOEXEC);
    if (guard < 0) guard = (int)syscall(SYS_userfaultfd, O_CLOEXEC | UFFD_USER_MODE_ONLY);
    if (guard < 0) return -1;
    struct uffdio_range range = {pages.low, fs_span_bytes(pages)};
    // Only a page that is present can be protected.
    if (madvise(start_of(pages), range.len, MADV_POPULATE_READ) == 0 &&
        ioctl(guard, UFFDIO_API, &(struct uffdio_api){UFFD_API}) == 0 &&
        ioctl(guard, UFFDIO_REGISTER, &(struct uffdio_register){range, UFFDIO_REGISTER_MODE_WP}) ==
            0 &&
        ioctl(guard, UFFDIO_WRITEPROTECT,
              &(struct uffdio_writeprotect){range, UFFDIO_WRITEPROTECT_MODE_WP}) == 0)
        return guard;
    close(guard);
    return -1;
}

// Returns the address up to which the pages have moved.
static uintptr_t make_shared(fs_span pages) {
    for (fs_span piece; pages.low < pages.high; pages.low = piece.high) {
        piece = first_piece(pages);
        size_t bytes = fs_span_bytes(piece);
        if (pwrite(fs_node.file, start_of(piece), bytes, mirror_of(piece)) != (ssize_t)bytes ||
            !map_mirror(piece, MAP_SHARED))
            break;
    }
    return pages.low;
}

// The library's threads store to the user's memory only under the engine lock, or on a loan.
const char *fs_pages_move_in(fs_span pages) {
    const char *objection = objection_to(pages);
    if (objection) return objection;
    bool needs_guard = fs_survey_finds_other_threads();
    sigset_t all, previous; // a signal handler may store to the pages too
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    int guard = needs_guard ? hold_writers(pages) : -1;
    bool is_safe = !needs_guard || guard >= 0;
    fs_span moved = {pages.low, is_safe ? make_shared(pages) : pages.low};
    if (guard >= 0) close(guard);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);

    if (moved.high == pages.high) return NULL;
    if (!is_safe) return "other threads exist, and userfaultfd is denied";
    fs_pages_move_out(moved);
    return "memory or mappings ran out (see vm.max_map_count)";
}

// ---- Forks

// Reads the file, since the user may have unmapped some of the pages.
void *fs_pages_copy(fs_span pages) {
    char *copy = mmap(NULL, fs_span_bytes(pages), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy == MAP_FAILED) return NULL;
    for (fs_span rest = pages, piece; rest.low < rest.high; rest.low = piece.high) {
        piece = first_piece(rest);
        if (pread(fs_node.file, copy + (piece.low - pages.low), fs_span_bytes(piece),
                  mirror_of(piece)) < 0) {
            fs_pages_drop_copy(pages, copy);
            return NULL;
        }
    }
    return copy;
}

// Without its copy the child still gets private pages, though they follow the parent's until it
// writes to them. The system call is direct because UCX's hook on mremap loses the last argument.
void fs_pages_adopt_copy(fs_span pages, void *copy) {
    for (fs_span rest = pages, stretch; rest.low < rest.high; rest.low = stretch.high) {
        if (fs_survey_pages(rest, &stretch) != FS_PAGES_MOVED) continue;
        size_t bytes = fs_span_bytes(stretch);
        if (!copy || syscall(SYS_mremap, (char *)copy + (stretch.low - pages.low), bytes, bytes,
                             MREMAP_MAYMOVE | MREMAP_FIXED, stretch.low) < 0)
            map_mirror(stretch, MAP_PRIVATE);
    }
}

void fs_pages_drop_copy(fs_span pages, void *copy) {
    if (copy) munmap(copy, fs_span_bytes(pages));
}

// ---- A peer's pages

int fs_remap_view(int owner, fs_span pages, uintptr_t *shift) {
    void *view = mmap(NULL, fs_span_bytes(pages), PROT_READ | PROT_WRITE, MAP_SHARED, fs_node.file,
                      (off_t)fs_node_mirror_of(owner, pages.low));
    if (view == MAP_FAILED) return FS_HEAP_MMAP_FAILED(fs_span_bytes(pages));
    *shift = (uintptr_t)view - pages.low;
    return MPI_SUCCESS;
}

void fs_remap_close_view(fs_span pages, uintptr_t shift) {
    munmap((void *)(pages.low + shift), fs_span_bytes(pages));
}

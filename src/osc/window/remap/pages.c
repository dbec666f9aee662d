#include "osc/window/remap/pages.h"

#include "core/node.h"
#include "osc/window/remap/guard.h"

#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// Pages exist twice while they move, so they move a piece at a time.
#define PIECE_BYTES (8 * FS_MIB)

enum { READ_WRITE = PROT_READ | PROT_WRITE };

fs_span fs_remap_interior(uintptr_t address, size_t bytes) {
    size_t page = fs_page_size();
    fs_span pages = {fs_align_up(address, page), (address + bytes) & ~(page - 1)};
    return pages.low < pages.high ? pages : (fs_span){0};
}

static char *start_of(const fs_mapping *pages) { return (char *)pages->span.low; }

static size_t size_of(const fs_mapping *pages) { return fs_span_bytes(pages->span); }

static fs_mapping piece_at(const fs_mapping *whole, size_t offset) {
    fs_mapping piece = *whole;
    piece.span.low += offset;
    piece.span.high = FS_MIN(whole->span.high, piece.span.low + PIECE_BYTES);
    piece.file_offset += offset;
    return piece;
}

static char *map_anonymous(size_t bytes, int protection) {
    char *memory = mmap(NULL, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static bool map_file(const fs_mapping *pages, int sharing) {
    return mmap(start_of(pages), size_of(pages), pages->protection, sharing | MAP_FIXED,
                fs_node.file, (off_t)pages->file_offset) != MAP_FAILED;
}

// The system call is direct because UCX's hook on mremap loses the last argument.
static bool move_mapping(char *to, char *from, size_t bytes, long flags) {
    return syscall(SYS_mremap, from, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED | flags, to) >= 0;
}

static bool is_locked(const fs_mapping *pages) {
    return msync(start_of(pages), size_of(pages), MS_INVALIDATE) != 0;
}

static _Noreturn void fail_to_give_back(void) {
    fs_fatal("cannot give a window's memory back: %m (see vm.max_map_count)");
}

// ---- Out

static bool read_file(const fs_mapping *piece, char *into) {
    return pread(fs_node.file, into, size_of(piece), (off_t)piece->file_offset) ==
           (ssize_t)size_of(piece);
}

static bool put_in_place(const fs_mapping *pages, char *copy) {
    return (pages->protection == READ_WRITE ||
            mprotect(copy, size_of(pages), pages->protection) == 0) &&
           move_mapping(start_of(pages), copy, size_of(pages), 0);
}

// The kernel keeps a few mappings in reserve against a move, but not against this. A thread that
// came between its steps would read zeros.
static bool refill_in_place(const fs_mapping *pages) {
    if (mmap(start_of(pages), size_of(pages), READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
             -1, 0) == MAP_FAILED)
        return false;
    for (size_t done = 0; done < size_of(pages); done += PIECE_BYTES) {
        fs_mapping piece = piece_at(pages, done);
        if (!read_file(&piece, start_of(&piece))) fail_to_give_back();
    }
    mprotect(start_of(pages), size_of(pages), pages->protection);
    return true;
}

// Returns the part that has not become anonymous.
static fs_mapping make_anonymous(const fs_mapping *moved, char *parked) {
    char *successor = parked ? parked : map_anonymous(size_of(moved), READ_WRITE);
    fs_guard guard;
    bool is_guarded = fs_guard_place(&guard, moved->span, false);
    size_t done = 0;
    for (fs_mapping piece; is_guarded && successor && done < size_of(moved);
         done += size_of(&piece)) {
        piece = piece_at(moved, done);
        if (!read_file(&piece, successor + done) || !put_in_place(&piece, successor + done)) break;
        if (parked) fs_node_discard(piece.file_offset, size_of(&piece));
    }
    fs_mapping rest = piece_at(moved, done);
    rest.span.high = moved->span.high;
    if (successor && size_of(&rest) > 0) munmap(successor + done, size_of(&rest));
    if (!is_guarded) return rest;
    if (size_of(&rest) > 0 && guard.faults < 0 && refill_in_place(&rest))
        rest.span.low = rest.span.high;
    fs_guard_lift(&guard);
    return rest;
}

// The last resort, for threads that cannot be stopped: a private mapping of the same file has the
// same bytes at every instant. Once each page has been copied by a write fault, the file's can go.
static void detach_from_file(const fs_mapping *moved) {
    fs_mapping writable = *moved;
    writable.protection |= READ_WRITE;
    if (!map_file(&writable, MAP_PRIVATE) ||
        madvise(start_of(moved), size_of(moved), MADV_POPULATE_WRITE) != 0)
        fail_to_give_back();
    mprotect(start_of(moved), size_of(moved), moved->protection);
}

void fs_pages_move_out(const fs_mapping *moved, char *parked, bool *is_spent) {
    bool was_locked = is_locked(moved);
    fs_mapping rest = make_anonymous(moved, parked);
    if (size_of(&rest) > 0) {
        detach_from_file(&rest);
        *is_spent = true;
    }
    if (was_locked) syscall(SYS_mlock, start_of(moved), size_of(moved));
}

// ---- In

// The kernel keeps the auxiliary vector's random bytes on the first thread's stack.
static bool is_stack(const fs_mapping *pages) {
    fs_mapping around;
    uintptr_t landmarks[] = {(uintptr_t)__builtin_frame_address(0), getauxval(AT_RANDOM)};
    for (size_t i = 0; i < FS_LENGTH(landmarks); i++)
        if (fs_survey_mapping(landmarks[i], &around) && around.span.high == pages->span.high)
            return true;
    return false;
}

const char *fs_pages_objection(const fs_mapping *pages) {
    if (pages->kind != FS_MAPPING_ANONYMOUS) return "it is a file, a device or shared memory";
    if (pages->protection != READ_WRITE) return "it is read-only or executable";
    return is_stack(pages) ? "it is on the stack" : NULL;
}

// The pages' address stays mapped throughout, and the guard holds whoever comes between the steps.
static bool move_piece_in(const fs_mapping *piece, char *parked) {
    size_t bytes = size_of(piece);
    if (pwrite(fs_node.file, start_of(piece), bytes, (off_t)piece->file_offset) != (ssize_t)bytes ||
        !move_mapping(parked, start_of(piece), bytes, MREMAP_DONTUNMAP))
        return false;
    if (map_file(piece, MAP_SHARED)) {
        madvise(parked, bytes, MADV_DONTNEED);
        return true;
    }
    if (!move_mapping(start_of(piece), parked, bytes, 0)) fail_to_give_back();
    return false;
}

const char *fs_pages_move_in(fs_span pages, uint64_t file_offset, char **parked, bool *is_spent) {
    static const char shortage[] = "memory or mappings ran out (see vm.max_map_count)";
    fs_mapping whole = {pages, READ_WRITE, FS_MAPPING_NODE_FILE, file_offset};
    size_t bytes = size_of(&whole), done = 0;
    if (is_locked(&whole)) return "it is locked";
    if (fs_heap_check_room(bytes) != MPI_SUCCESS) return "free memory is short";
    // A mapping that has never had a page forgets where it came from when it moves.
    if (madvise(start_of(&whole), fs_page_size(), MADV_POPULATE_WRITE) != 0 ||
        !(*parked = map_anonymous(bytes, PROT_NONE)))
        return shortage;
    fs_guard guard;
    bool is_guarded = fs_guard_place(&guard, pages, true);
    for (fs_mapping piece; is_guarded && done < bytes; done += size_of(&piece)) {
        piece = piece_at(&whole, done);
        if (!move_piece_in(&piece, *parked + done)) break;
    }
    if (is_guarded) fs_guard_lift(&guard);
    if (done == bytes) return NULL;

    whole.span.high = pages.low + done;
    munmap(*parked + done, bytes - done);
    if (done > 0) fs_pages_move_out(&whole, *parked, is_spent);
    fs_node_discard(file_offset, bytes);
    return is_guarded ? shortage : "other threads exist, and userfaultfd is denied";
}

// ---- Forks

char *fs_pages_copy(const fs_mapping *moved) {
    char *copy = map_anonymous(size_of(moved), READ_WRITE);
    for (size_t done = 0; copy && done < size_of(moved); done += PIECE_BYTES) {
        fs_mapping piece = piece_at(moved, done);
        if (read_file(&piece, copy + done)) continue;
        fs_pages_drop_copy(moved, copy);
        return NULL;
    }
    return copy;
}

// Without its copy the child still gets private pages, though they follow the parent's until it
// writes to them.
void fs_pages_adopt_copy(const fs_mapping *moved, char *copy) {
    if (!copy || !put_in_place(moved, copy)) map_file(moved, MAP_PRIVATE);
}

void fs_pages_drop_copy(const fs_mapping *moved, char *copy) {
    if (copy) munmap(copy, size_of(moved));
}

// ---- A peer's pages

int fs_remap_view(fs_span pages, uint64_t file_offset, uintptr_t *shift) {
    void *view =
        mmap(NULL, fs_span_bytes(pages), READ_WRITE, MAP_SHARED, fs_node.file, (off_t)file_offset);
    if (view == MAP_FAILED) return FS_HEAP_MMAP_FAILED(fs_span_bytes(pages));
    *shift = (uintptr_t)view - pages.low;
    return MPI_SUCCESS;
}

void fs_remap_close_view(fs_span pages, uintptr_t shift) {
    munmap((void *)(pages.low + shift), fs_span_bytes(pages));
}

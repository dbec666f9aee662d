// Mapping the user's memory: what it moves, what it declines, and what the program then sees.
// ranks: 4
// routes: default no-cma double-mixed roce-mixed ofi-opx
// not emulated: qemu-user has a thread of its own and no userfaultfd, so no memory can be mapped
#include "mapping.h"

#include <sys/syscall.h>
#include <sys/wait.h>

static void only_whole_pages_move_and_they_come_back(void) {
    size_t bytes = 5 * PAGE;
    char *memory = fresh_pages(NULL, bytes, MAP_PRIVATE);
    for (int round = 0; round < 2; round++) {
        fill(memory, bytes, round);
        MPI_Win win = mapped_window(memory + 3, bytes - 10);
        CHECK(is_filled(memory, bytes, round));
        for (size_t page = 0; page < 5; page++)
            CHECK_EQUAL(is_shared(memory + page * PAGE), page > 0 && page < 4);
        check_transfers(win, memory + 3, bytes - 10);
        MPI_Win_free(&win);
        CHECK(!is_shared(memory + PAGE) && is_filled(memory + 3, bytes - 10, 40 + left));
    }
    CHECK(madvise(memory, bytes, MADV_DONTNEED) == 0);
    CHECK_EQUAL(memory[2 * PAGE + 1], 0);
    munmap(memory, bytes);
}

// The elements are misaligned, so that one straddles each edge of the mapped pages. Every rank adds
// to all of them in each way that could take another route, and reads its own additions in order.
static void accumulates_cross_the_edges(void) {
    int count = (int)(3 * PAGE / sizeof(int64_t));
    char *memory = fresh_pages(NULL, 5 * PAGE, MAP_PRIVATE), *base = memory + PAGE - 20;
    int64_t *ones = must_allocate(3 * PAGE + 8), *seen = must_allocate(3 * PAGE), one = 1, old;
    for (int i = 0; i < count; i++) ones[i] = 1;
    MPI_Datatype every_other;
    MPI_Type_vector(count / 2, 1, 2, MPI_INT64_T, &every_other);
    MPI_Type_commit(&every_other);
    MPI_Win win = window_asking(" TRUE", base, 3 * PAGE, sizeof(int64_t));
    CHECK(is_mapped(win));
    MPI_Win_lock_all(0, win);
    for (int round = 0; round < 2; round++) {
        int target = round == 0 ? rank ^ 1 : 0;
        MPI_Accumulate(ones, count, MPI_INT64_T, target, 0, count, MPI_INT64_T, MPI_SUM, win);
        MPI_Get_accumulate(ones, count, MPI_INT64_T, seen, count, MPI_INT64_T, target, 0, count,
                           MPI_INT64_T, MPI_SUM, win);
        for (int start = 0; start < 2; start++)
            MPI_Accumulate(ones, count / 2, MPI_INT64_T, target, start, 1, every_other, MPI_SUM,
                           win);
        for (int i = count / 2, n = 0; n < count; n++, i = (i + 1) % count) {
            MPI_Fetch_and_op(&one, &old, MPI_INT64_T, target, i, MPI_SUM, win);
            MPI_Win_flush(target, win);
            CHECK(round > 0 || (old == 3 && seen[i] == 1));
        }
        settle(win);
    }
    for (int i = 0; i < count; i++) {
        memcpy(&old, base + i * sizeof old, sizeof old);
        CHECK_EQUAL(old, rank == 0 ? 4 + 4 * ranks : 4);
    }
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    MPI_Type_free(&every_other);
    free(seen);
    free(ones);
    munmap(memory, 5 * PAGE);
}

static void attached_memory_moves_too(void) {
    MPI_Win win;
    MPI_Aint mine, theirs;
    MPI_Info info = info_with("farside_map_user_memory", "true");
    MPI_Win_create_dynamic(info, MPI_COMM_WORLD, &win);
    char *memory = fresh_pages(NULL, 3 * PAGE, MAP_PRIVATE);
    MPI_Get_address(memory + 8, &mine);
    MPI_Win_attach(win, memory + 8, (MPI_Aint)(3 * PAGE - 16));
    CHECK(is_mapped(win) && is_shared(memory + PAGE));
    MPI_Sendrecv(&mine, 1, MPI_AINT, left, 0, &theirs, 1, MPI_AINT, right, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    int64_t words = (int64_t)(3 * PAGE / 8 - 2);
    int64_t *values = must_allocate(3 * PAGE);
    MPI_Win_fence(0, win);
    for (int64_t i = 0; i < words; i++) {
        values[i] = i * ranks + rank;
        MPI_Put(&values[i], 1, MPI_INT64_T, right, theirs + 8 * i, 1, MPI_INT64_T, win);
    }
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    free(values);
    MPI_Win_detach(win, memory + 8);
    CHECK(!is_shared(memory + PAGE));
    for (int64_t i = 0; i < words; i++) CHECK_EQUAL(((int64_t *)memory)[1 + i], i * ranks + left);
    MPI_Win_free(&win);
    MPI_Info_free(&info);
    munmap(memory, 3 * PAGE);
}

static void is_declined(char *memory, size_t bytes, const char *reason) {
    test_context = reason;
    MPI_Win win = window_asking("true", memory, bytes, 1);
    CHECK(declined_because(win, reason));
    check_transfers(win, memory, bytes);
    MPI_Win_free(&win);
    test_context = "";
}

static void only_private_anonymous_memory_moves(void) {
    size_t bytes = 3 * PAGE;
    char *stack = __builtin_alloca(bytes); // a sanitizer moves arrays off the stack
    is_declined(stack, bytes, "it is on the stack");

    char *memory = fresh_pages(NULL, bytes, MAP_PRIVATE);
    is_declined(memory + 1, PAGE, "it holds no whole page");
    CHECK(syscall(SYS_mlock, memory + PAGE, 1) == 0); // a sanitizer's mlock does nothing
    is_declined(memory, bytes, "it is locked");

    // Stores to a file's mapping must go on reaching the file.
    int file = memfd_create("test", 0);
    CHECK(ftruncate(file, (off_t)PAGE) == 0);
    CHECK(mmap(memory + PAGE, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) !=
          MAP_FAILED);
    is_declined(memory, bytes, "it is a file, a device or shared memory");
    CHECK(pread(file, stack, PAGE, 0) == (ssize_t)PAGE && !memcmp(stack, memory + PAGE, PAGE));
    close(file);

    fresh_pages(memory, bytes, MAP_SHARED);
    is_declined(memory, bytes, "it is a file, a device or shared memory");
    munmap(memory, bytes);
}

static void windows_may_overlap(void) {
    char *memory = fresh_pages(NULL, 8 * PAGE, MAP_PRIVATE);
    MPI_Win first = mapped_window(memory + 2 * PAGE, 3 * PAGE);
    MPI_Win around = mapped_window(memory + PAGE, 6 * PAGE);
    MPI_Win plain = window_asking("false", memory + 6 * PAGE, 2 * PAGE, 1);
    check_transfers(first, memory + 2 * PAGE, 3 * PAGE);
    MPI_Win_free(&first);
    check_transfers(around, memory + PAGE, 6 * PAGE);
    MPI_Win_free(&around);

    // A device may have registered the pages of the window that is left, where they now are.
    CHECK(!is_shared(memory + PAGE) && !is_shared(memory + 3 * PAGE));
    CHECK(is_shared(memory + 6 * PAGE));
    is_declined(memory, 8 * PAGE, "another window uses some of it, unmapped");
    CHECK(!is_shared(memory));
    check_transfers(plain, memory + 6 * PAGE, 2 * PAGE);
    MPI_Win_free(&plain);
    CHECK(!is_shared(memory + 6 * PAGE));
    munmap(memory, 8 * PAGE);
}

static void memory_may_go_before_its_window(void) {
    char *memory = fresh_pages(NULL, 4 * PAGE, MAP_PRIVATE);
    fill(memory, 4 * PAGE, 1);
    MPI_Win win = mapped_window(memory, 4 * PAGE);
    fill(fresh_pages(memory + PAGE, 2 * PAGE, MAP_PRIVATE), 2 * PAGE, 2);
    MPI_Win later = window_asking("true", memory + PAGE, 2 * PAGE, 1);
    CHECK(declined_because(later, "it was freed while another window used it"));
    MPI_Win_free(&win);
    MPI_Win_free(&later);
    CHECK(is_filled(memory, PAGE, 1) && is_filled(memory + PAGE, 2 * PAGE, 2));
    CHECK(!is_shared(memory) && !is_shared(memory + 3 * PAGE));
    munmap(memory, 4 * PAGE);
}

// Each side stores after the fork, and then looks.
static void a_child_gets_its_own_copy(void) {
    size_t bytes = 4 * PAGE;
    char *memory = fresh_pages(NULL, bytes, MAP_PRIVATE), token = 0;
    MPI_Win win = mapped_window(memory, bytes);
    fill(memory, bytes, 1);
    int go[2], status;
    CHECK(pipe(go) == 0);
    pid_t child = fork();
    if (child == 0) {
        bool is_unchanged = read(go[0], &token, 1) == 1 && is_filled(memory, bytes, 1);
        fill(memory, bytes, 3);
        _exit(!is_unchanged);
    }
    fill(memory, bytes, 2);
    CHECK(write(go[1], &token, 1) == 1 && waitpid(child, &status, 0) == child);
    CHECK_EQUAL(status, 0);
    CHECK(is_filled(memory, bytes, 2));
    check_transfers(win, memory, bytes);
    MPI_Win_free(&win);
    munmap(memory, bytes);
}

int main(void) {
    test_start();
    only_whole_pages_move_and_they_come_back();
    accumulates_cross_the_edges();
    attached_memory_moves_too();
    only_private_anonymous_memory_moves();
    windows_may_overlap();
    memory_may_go_before_its_window();
    a_child_gets_its_own_copy();
    return test_finish();
}

// After its last window, mapped memory is ordinary again, whatever the program did to it meanwhile.
// Everything runs twice: alone, and beside another thread.
#include "../usage.h"
#include "mapping.h"

#include <pthread.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define BYTES (256 * PAGE)

typedef struct {
    uintptr_t low, high;
    char access[5];
    unsigned long inode;
} mapping;

static mapping mapping_at(const void *address) {
    FILE *maps = fopen("/proc/self/maps", "re");
    mapping found = {0};
    while ((uintptr_t)address >= found.high)
        // NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers
        CHECK(fscanf(maps, "%lx-%lx %4s %*x %*s %lu%*[^\n]", &found.low, &found.high, found.access,
                     &found.inode) == 4);
    fclose(maps);
    return found;
}

static bool is_anonymous(const char *memory, size_t bytes, const char *access) {
    mapping found = mapping_at(memory);
    return found.low <= (uintptr_t)memory && found.high >= (uintptr_t)memory + bytes &&
           found.inode == 0 && strcmp(found.access, access) == 0;
}

static bool is_zero(const char *memory, size_t bytes) {
    return !memory[0] && !memcmp(memory, memory + 1, bytes - 1);
}

static char *filled_pages(size_t bytes) {
    char *memory = fresh_pages(NULL, bytes, MAP_PRIVATE);
    fill(memory, bytes, 1);
    return memory;
}

// The call is direct, since a sanitizer would lose track of the memory.
static char *resize(char *memory, size_t bytes, size_t new_bytes) {
    long moved = syscall(SYS_mremap, memory, bytes, new_bytes, MREMAP_MAYMOVE);
    CHECK(moved != -1);
    return (char *)moved;
}

static void it_joins_its_neighbours(bool is_touched) {
    size_t bytes = 20 * MIB;
    char *memory = is_touched ? filled_pages(bytes) : fresh_pages(NULL, bytes, MAP_PRIVATE);
    MPI_Win win = mapped_window(memory + MIB, bytes - 2 * MIB);
    MPI_Win_free(&win);
    CHECK(is_anonymous(memory, bytes, "rw-p"));
    CHECK(is_touched ? is_filled(memory, bytes, 1) : is_zero(memory, bytes));
    CHECK(madvise(memory + MIB, PAGE, MADV_FREE) == 0);
    CHECK(madvise(memory, bytes, MADV_DONTNEED) == 0 && is_zero(memory, bytes));
    munmap(resize(memory, bytes, 2 * bytes), 2 * bytes);
}

static void protection_and_locks_stay(void) {
    char *memory = filled_pages(BYTES);
    MPI_Win win = mapped_window(memory, BYTES);
    CHECK(mprotect(memory, PAGE, PROT_READ) == 0 && mprotect(memory + PAGE, PAGE, PROT_NONE) == 0);
    CHECK(syscall(SYS_mlock, memory + 2 * PAGE, PAGE) == 0);
    MPI_Win_free(&win);
    CHECK(is_anonymous(memory, PAGE, "r--p") && is_anonymous(memory + PAGE, PAGE, "---p"));
    CHECK(is_anonymous(memory + 2 * PAGE, PAGE, "rw-p"));
    CHECK(msync(memory + 2 * PAGE, PAGE, MS_INVALIDATE) != 0);
    CHECK(mprotect(memory, BYTES, PROT_READ) == 0 && is_filled(memory, BYTES, 1));
    munmap(memory, BYTES);
}

// The first half cannot grow where it is. The second can, once the room behind it is free.
static void it_may_grow_under_its_window(void) {
    char *memory = fresh_pages(NULL, 3 * BYTES, MAP_PRIVATE), *halves[] = {memory, memory + BYTES};
    MPI_Win wins[2];
    for (int i = 0; i < 2; i++) {
        fill(halves[i], BYTES, i);
        wins[i] = mapped_window(halves[i], BYTES);
    }
    munmap(memory + 2 * BYTES, BYTES);
    for (int i = 2; i-- > 0;) {
        halves[i] = resize(halves[i], BYTES, 2 * BYTES);
        CHECK(is_zero(halves[i] + BYTES, BYTES));
        fill(halves[i] + BYTES, BYTES, 2 + i);
    }
    pid_t child = fork();
    if (child == 0) _exit(!memset(halves[0], 0, 2 * BYTES));
    CHECK(waitpid(child, NULL, 0) == child);
    for (int i = 0; i < 2; i++) {
        MPI_Win_free(&wins[i]);
        CHECK(is_anonymous(halves[i], BYTES, "rw-p") && is_filled(halves[i], BYTES, i));
        CHECK(is_anonymous(halves[i] + BYTES, BYTES, "rw-p"));
        CHECK(is_filled(halves[i] + BYTES, BYTES, 2 + i));
        munmap(halves[i], 2 * BYTES);
    }
}

// Protecting the new part makes a mapping of it, apart from the window's.
static void it_may_grow_and_split(void) {
    char *memory = filled_pages(2 * BYTES);
    MPI_Win win = mapped_window(memory, BYTES);
    munmap(memory + BYTES, BYTES);
    memory = resize(memory, BYTES, 2 * BYTES);
    fill(memory + BYTES, BYTES, 7);
    CHECK(mprotect(memory + BYTES, BYTES, PROT_READ) == 0);
    MPI_Win_free(&win);
    CHECK(is_anonymous(memory + BYTES, BYTES, "r--p") && is_filled(memory + BYTES, BYTES, 7));
    munmap(memory, 2 * BYTES);
}

// Peers may write to the pages at their new address, so they stay put until that window goes too.
static void it_may_move_under_another_window(void) {
    char *memory = filled_pages(BYTES), *elsewhere = fresh_pages(NULL, BYTES, MAP_PRIVATE);
    MPI_Win first = mapped_window(memory, BYTES);
    CHECK(syscall(SYS_mremap, memory, BYTES, BYTES, MREMAP_MAYMOVE | MREMAP_FIXED, elsewhere) !=
          -1);
    MPI_Win second = window_asking("true", elsewhere, BYTES, 1);
    MPI_Win_free(&first);
    CHECK(is_shared(elsewhere) && is_filled(elsewhere, BYTES, 1));
    check_transfers(second, elsewhere, BYTES);
    MPI_Win_free(&second);
    CHECK(is_anonymous(elsewhere, BYTES, "rw-p") && is_filled(elsewhere, BYTES, 40 + left));
    munmap(elsewhere, BYTES);
}

static char *cleared_in_child;

static void clear_in_child(void) {
    if (cleared_in_child) *cleared_in_child = 0;
}

static void a_fork_handler_gets_the_childs_copy(void) {
    cleared_in_child = filled_pages(BYTES);
    MPI_Win win = mapped_window(cleared_in_child, BYTES);
    pid_t child = fork();
    if (child == 0) _exit(0);
    CHECK(waitpid(child, NULL, 0) == child && is_filled(cleared_in_child, BYTES, 1));
    MPI_Win_free(&win);
    munmap(cleared_in_child, BYTES);
    cleared_in_child = NULL;
}

static void it_may_be_unmapped(void) {
    char *memory = filled_pages(4 * BYTES);
    MPI_Win win = mapped_window(memory, 4 * BYTES);
    munmap(memory + BYTES, 3 * BYTES);
    MPI_Win_free(&win);
    CHECK(is_anonymous(memory, BYTES, "rw-p") && is_filled(memory, BYTES, 1));
    munmap(memory, BYTES);
}

static void no_mapping_is_left_behind(void) {
    enum { REGIONS = 1500 };
    char *memory = filled_pages(2 * PAGE * REGIONS);
    MPI_Win win;
    MPI_Info info = info_with("farside_map_user_memory", "true");
    MPI_Win_create_dynamic(info, MPI_COMM_WORLD, &win);
    long before = mapping_count();
    for (size_t i = 0; i < REGIONS; i++) {
        MPI_Win_attach(win, memory + 2 * i * PAGE, (MPI_Aint)PAGE);
        CHECK(i < 1024 ? is_mapped(win) : declined_because(win, "1024 ranges are mapped already"));
    }
    for (size_t i = 0; i < REGIONS; i++) MPI_Win_detach(win, memory + 2 * i * PAGE);
    CHECK(IS_SANITIZED || mapping_count() <= before + 2);
    CHECK(is_anonymous(memory, 2 * PAGE * REGIONS, "rw-p"));
    CHECK(is_filled(memory, 2 * PAGE * REGIONS, 1));
    MPI_Win_free(&win);
    MPI_Info_free(&info);
    munmap(memory, 2 * PAGE * REGIONS);
}

// Beside another thread the pages may then stay a private mapping of a file, with the right bytes.
static void descriptors_may_run_out(bool is_alone) {
    char *memory = filled_pages(BYTES);
    MPI_Win win = mapped_window(memory, BYTES);
    struct rlimit usual;
    CHECK(getrlimit(RLIMIT_NOFILE, &usual) == 0);
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, usual.rlim_max}) == 0);
    MPI_Win_free(&win);
    CHECK(setrlimit(RLIMIT_NOFILE, &usual) == 0);
    CHECK(is_alone ? is_anonymous(memory, BYTES, "rw-p") : !is_shared(memory));
    CHECK(is_filled(memory, BYTES, 1));
    munmap(memory, BYTES);
}

// Each page of the filler that differs from its neighbours is a mapping.
static void mappings_may_run_out(void) {
    size_t filler_bytes = 200000 * PAGE, used = 0;
    char *memory = filled_pages(BYTES);
    char *filler = fresh_pages(NULL, filler_bytes, MAP_PRIVATE | MAP_NORESERVE);
    MPI_Win win = mapped_window(memory + PAGE, BYTES - 2 * PAGE);
    while (used < filler_bytes && mprotect(filler + used, PAGE, PROT_NONE) == 0) used += 2 * PAGE;
    MPI_Win_free(&win);
    munmap(filler, filler_bytes);
    if (used == filler_bytes) puts("vm.max_map_count is too high to reach");
    CHECK(is_anonymous(memory, BYTES, "rw-p") && is_filled(memory, BYTES, 1));
    munmap(memory, BYTES);
}

static void run_all(bool is_alone) {
    it_joins_its_neighbours(true);
    MPI_Barrier(MPI_COMM_WORLD);
    long before_kib = node_file_kib();
    it_joins_its_neighbours(false);
    protection_and_locks_stay();
    it_may_grow_under_its_window();
    it_may_grow_and_split();
    it_may_move_under_another_window();
    a_fork_handler_gets_the_childs_copy();
    it_may_be_unmapped();
    if (is_alone) mappings_may_run_out();
    no_mapping_is_left_behind();
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(node_file_kib() < before_kib + 512);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void *stand_by(void *unused) {
    pause();
    return unused;
}

static bool can_map(void) {
    char *memory = filled_pages(PAGE);
    MPI_Win win = window_asking("true", memory, PAGE, 1);
    bool is_denied = declined_because(win, "other threads exist, and userfaultfd is denied");
    MPI_Win_free(&win);
    munmap(memory, PAGE);
    return !is_denied;
}

int main(void) {
    CHECK(pthread_atfork(NULL, NULL, clear_in_child) == 0);
    test_start_threads(MPI_THREAD_FUNNELED);
    if (can_map()) run_all(!IS_SANITIZED);
    if (can_map() && !IS_SANITIZED) descriptors_may_run_out(true);
    pthread_t other;
    CHECK(pthread_create(&other, NULL, stand_by, NULL) == 0 && pthread_detach(other) == 0);
    if (!can_map()) return test_skip("userfaultfd is denied, so only one thread was tried");
    run_all(false);
    descriptors_may_run_out(false);
    return test_finish();
}

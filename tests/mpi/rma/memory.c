// Windows on every kind of memory and communicator, and what they say about themselves.
// ranks: 4
// routes: all
#include "windows.h"

#include <sys/mman.h>

// Puts this rank's number to its right neighbour in `comm`, at displacement 1.
static void passes_a_value(MPI_Win win, MPI_Comm comm, const char *landing) {
    int me, size, arrived;
    MPI_Comm_rank(comm, &me);
    MPI_Comm_size(comm, &size);
    MPI_Win_fence(0, win);
    MPI_Put(&me, 1, MPI_INT, (me + 1) % size, 1, 1, MPI_INT, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    memcpy(&arrived, landing, sizeof arrived);
    CHECK_EQUAL(arrived, (me + size - 1) % size);
}

// Two windows overlap, neither is aligned, and each rank has its own unit.
static void on_user_memory(char *memory, MPI_Comm comm) {
    int unit = 1 + rank;
    MPI_Win outer, inner;
    memset(memory, 9, 32);
    MPI_Win_create(memory + 1, 31, unit, MPI_INFO_NULL, comm, &outer);
    MPI_Win_create_c(memory + 11, 12, unit, MPI_INFO_NULL, comm, &inner);
    for (int i = 0; i < 32; i++) CHECK_EQUAL(memory[i], 9);
    passes_a_value(outer, comm, memory + 1 + unit);
    MPI_Win_free(&outer);
    passes_a_value(inner, comm, memory + 11 + unit);
    MPI_Win_free(&inner);
}

// qemu-user reports success for this advice, and does nothing.
static bool populating_is_ignored(void) {
    unsigned char resident;
    char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    bool is_accepted = madvise(page, 4096, MADV_POPULATE_WRITE) == 0;
    CHECK(mincore(page, 4096, &resident) == 0);
    munmap(page, 4096);
    return is_accepted && !(resident & 1);
}

static void a_users_pages_are_not_touched(void) {
    enum { PAGES = 16 };
    char *memory =
             mmap(NULL, PAGES * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
         *own;
    unsigned char resident[PAGES];
    MPI_Win created, allocated;
    MPI_Win_create(memory, PAGES * 4096, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &created);
    const char *provider = getenv("FI_PROVIDER");
    bool is_pinned = window_reports(created, "farside_osc", "rdma") ||
                     window_reports(created, "farside_osc", "ucx") ||
                     (provider && strcmp(provider, "verbs") == 0);
    bool is_moved = window_reports(created, "farside_memory_mapped", "true");
    CHECK(!is_moved || test_setting("FARSIDE_MAP_USER_MEMORY", 0));
    CHECK(mincore(memory, PAGES * 4096, resident) == 0);
    for (int page = 0; page < PAGES; page++) CHECK(is_pinned || is_moved || !(resident[page] & 1));
    MPI_Win_allocate(PAGES * 4096, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &own, &allocated);
    CHECK(mincore(own, PAGES * 4096, resident) == 0);
    if (populating_is_ignored())
        puts("MADV_POPULATE_WRITE is ignored here, so allocated pages need not be resident");
    else
        for (int page = 0; page < PAGES; page++) CHECK(resident[page] & 1);
    MPI_Win_free(&allocated);
    MPI_Win_free(&created);
    munmap(memory, PAGES * 4096);
}

static void allocation_is_aligned(MPI_Comm node, const char *asked, size_t alignment) {
    MPI_Info info = info_with("alloc_shared_noncontig", " True ");
    if (asked) MPI_Info_set(info, "mpi_minimum_memory_alignment", asked);
    void *bases[3];
    MPI_Win allocated, shared;
    MPI_Alloc_mem(100 + rank, info, &bases[0]);
    MPI_Win_allocate(100 + rank, 1, info, MPI_COMM_WORLD, &bases[1], &allocated);
    MPI_Win_allocate_shared(100 + rank, 1, info, node, &bases[2], &shared);
    for (int i = 0; i < 3; i++) CHECK_EQUAL((uintptr_t)bases[i] % alignment, 0);
    MPI_Win_free(&shared);
    MPI_Win_free(&allocated);
    MPI_Free_mem(bases[0]);
    MPI_Info_free(&info);
}

// The first rank's segment is empty.
static void shared_segments_are_contiguous(MPI_Comm node) {
    int me, size, unit, *mine, *first, *theirs;
    MPI_Aint bytes;
    MPI_Win win, over;
    MPI_Comm_rank(node, &me);
    MPI_Comm_size(node, &size);
    MPI_Win_allocate_shared(me * 40, 4, MPI_INFO_NULL, node, &mine, &win);
    CHECK(window_reports(win, "farside_osc", "sm"));
    for (int i = 0; i < me * 10; i++) mine[i] = me;
    MPI_Win_fence(0, win);
    MPI_Win_shared_query(win, MPI_PROC_NULL, &bytes, &unit, &first);
    CHECK(bytes == (size > 1 ? 40 : 0) && unit == 4);
    for (int other = 1; other < size; first += 10 * other++) {
        MPI_Win_shared_query(win, other, &bytes, &unit, &theirs);
        CHECK(bytes == other * 40 && theirs == first && theirs[other * 10 - 1] == other);
    }
    MPI_Win_create(mine, me * 40, 4, MPI_INFO_NULL, node, &over);
    MPI_Win_shared_query(over, size - 1, &bytes, &unit, &theirs);
    CHECK(bytes == (size - 1) * 40 && (size == 1 || *theirs == size - 1));
    MPI_Win_free(&over);
    MPI_Win_free(&win);
}

static void any_window_can_be_queried(flavor kind, MPI_Comm node) {
    window w = window_open(kind, 16);
    int unit, node_size;
    MPI_Aint bytes;
    char *theirs;
    MPI_Comm_size(node, &node_size);
    w.base[0] = (char)(50 + rank);
    MPI_Win_fence(0, w.win);
    MPI_Win_shared_query(w.win, right, &bytes, &unit, &theirs);
    CHECK(bytes == 0 || (bytes == 16 && *theirs == 50 + right));
    if (node_size == ranks) CHECK_EQUAL(bytes, kind == ON_MALLOC ? 0 : 16);
    window_close(&w);
}

static void describes_itself(void) {
    MPI_Info info = info_with("accumulate_ordering", "rar,waw");
    MPI_Info_set(info, "no_locks", "perhaps");
    MPI_Info_set(info, "no_such_key", "1");
    char *base, *reported;
    MPI_Aint *size;
    int *unit, *kind, *model, found;
    MPI_Win win;
    MPI_Alloc_mem(24, MPI_INFO_NULL, &base);
    MPI_Win_create(base, 24, 4, info, MPI_COMM_WORLD, &win);
    MPI_Win_get_attr(win, MPI_WIN_BASE, &reported, &found);
    MPI_Win_get_attr(win, MPI_WIN_SIZE, &size, &found);
    MPI_Win_get_attr(win, MPI_WIN_DISP_UNIT, &unit, &found);
    MPI_Win_get_attr(win, MPI_WIN_CREATE_FLAVOR, &kind, &found);
    MPI_Win_get_attr(win, MPI_WIN_MODEL, &model, &found);
    CHECK(reported == base && *size == 24 && *unit == 4 && *kind == MPI_WIN_FLAVOR_CREATE &&
          *model == MPI_WIN_UNIFIED);
    CHECK(window_reports(win, "accumulate_ordering", "rar,waw") &&
          window_reports(win, "no_locks", "false"));
    CHECK(window_reports(win, "no_such_key", NULL));
    MPI_Info_set(info, "no_locks", "TRUE");
    MPI_Win_set_info(win, info);
    CHECK(window_reports(win, "no_locks", "true"));
    MPI_Info_free(&info);
    MPI_Free_mem(base); // real programs do this first
    MPI_Win_free(&win);
}

int main(void) {
    test_start();
    static char in_data[32];
    char on_stack[32];
    MPI_Comm pair, node;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &pair);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    on_user_memory(on_stack, MPI_COMM_WORLD);
    on_user_memory(in_data, pair);
    on_user_memory(in_data, MPI_COMM_SELF);
    a_users_pages_are_not_touched();
    allocation_is_aligned(node, NULL, _Alignof(long double));
    allocation_is_aligned(node, "256", 256);
    allocation_is_aligned(node, " 4194304", 4194304);
    shared_segments_are_contiguous(node);
    for (flavor kind = ALLOCATED; kind <= ON_ALLOC_MEM; kind++)
        any_window_can_be_queried(kind, node);
    describes_itself();
    MPI_Comm_free(&pair);
    MPI_Comm_free(&node);
    return test_finish();
}

// Dynamic windows take any number of regions, and a detached region's key dies with it.
// routes: all roce-ucx
#include "windows.h"

#include <sys/mman.h>

static MPI_Win win;

static void exchange(const MPI_Aint *mine, MPI_Aint *theirs, int count) {
    MPI_Sendrecv(mine, count, MPI_AINT, left, 0, theirs, count, MPI_AINT, right, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static MPI_Aint address_at_right(const void *mine) {
    MPI_Aint address, theirs;
    MPI_Get_address(mine, &address);
    exchange(&address, &theirs, 1);
    return theirs;
}

static int put_long(const long *value, MPI_Aint address) {
    return MPI_Put(value, 1, MPI_LONG, right, address, 1, MPI_LONG, win);
}

static bool last_error_names_the_setting(void) {
    char text[MPI_MAX_ERROR_STRING];
    MPI_Error_string(MPI_ERR_RMA_RANGE, text, &(int){0});
    return strstr(text, "has already detached") && strstr(text, "FARSIDE_ALLOW_DETACHED=1");
}

// Every 16th is used, so that emulated networks finish too.
static void thousands_of_regions(void) {
    enum { REGIONS = 4000, USED = 16 };
    static long *regions[REGIONS], values[REGIONS];
    static MPI_Aint mine[REGIONS], theirs[REGIONS];
    for (int i = 0; i < REGIONS; i++) {
        regions[i] = must_allocate(40);
        CHECK_ERROR(MPI_Win_attach(win, regions[i], 40), MPI_SUCCESS);
        MPI_Get_address(regions[i] + 2, &mine[i]);
    }
    exchange(mine, theirs, REGIONS);
    for (int i = 0; i < REGIONS; i += USED) {
        values[i] = i + rank + 1;
        CHECK_ERROR(put_long(&values[i], theirs[i]), MPI_SUCCESS);
    }
    settle(win);
    for (int i = 0; i < REGIONS; i++) {
        CHECK_EQUAL(regions[i][2], i % USED ? 0 : i + left + 1);
        CHECK_ERROR(MPI_Win_detach(win, regions[i]), MPI_SUCCESS);
        free(regions[i]);
    }
}

// The address stays the same while the pages behind it change, all within one epoch.
static void an_address_is_attached_again(void) {
    long *page = NULL;
    for (long round = 1; round <= 3; round++) {
        page = mmap(page, 4096, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | (page ? MAP_FIXED : 0), -1, 0);
        CHECK(page != MAP_FAILED);
        MPI_Win_attach(win, page, 4096);
        MPI_Aint theirs = address_at_right(page);
        CHECK_ERROR(put_long(&round, theirs), MPI_SUCCESS);
        settle(win);
        CHECK_EQUAL(*page, round);
        MPI_Win_detach(win, page);
        MPI_Barrier(MPI_COMM_WORLD);
        CHECK_ERROR(put_long(&round, theirs), MPI_ERR_RMA_RANGE);
        CHECK(last_error_names_the_setting());
        CHECK_ERROR(put_long(&round, 8), MPI_ERR_RMA_RANGE);
        CHECK(!last_error_names_the_setting());
        MPI_Barrier(MPI_COMM_WORLD);
    }
    munmap(page, 4096);
}

static void own_region_is_detached(void) {
    long memory = 0;
    MPI_Aint address;
    MPI_Get_address(&memory, &address);
    MPI_Win_attach(win, &memory, sizeof memory);
    CHECK_ERROR(MPI_Put(&(long){1}, 1, MPI_LONG, rank, address, 1, MPI_LONG, win), MPI_SUCCESS);
    MPI_Win_flush(rank, win);
    MPI_Win_detach(win, &memory);
    CHECK_ERROR(MPI_Put(&(long){2}, 1, MPI_LONG, rank, address, 1, MPI_LONG, win),
                MPI_ERR_RMA_RANGE);
    CHECK_EQUAL(memory, 1);
}

// Elements 0 to 3 and 5 are attached, and the first cut falls inside an element.
static void one_access_spans_regions(long *memory) {
    const long values[] = {1, 2, 3, 4, 5};
    memset(memory, 0, 6 * sizeof *memory);
    MPI_Win_attach(win, memory, 12);
    MPI_Win_attach(win, (char *)memory + 12, 20);
    MPI_Win_attach(win, memory + 5, 8);
    MPI_Datatype around_the_gap;
    MPI_Type_indexed(2, (int[]){4, 1}, (int[]){0, 5}, MPI_LONG, &around_the_gap);
    MPI_Type_commit(&around_the_gap);
    MPI_Aint theirs = address_at_right(memory);
    CHECK_ERROR(MPI_Put(values, 5, MPI_LONG, right, theirs, 5, MPI_LONG, win), MPI_ERR_RMA_RANGE);
    CHECK_ERROR(MPI_Put(values, 4, MPI_LONG, right, theirs, 4, MPI_LONG, win), MPI_SUCCESS);
    MPI_Win_flush(right, win);
    CHECK_ERROR(MPI_Accumulate(values, 5, MPI_LONG, right, theirs, 1, around_the_gap, MPI_SUM, win),
                MPI_SUCCESS);
    settle(win);
    CHECK(memcmp(memory, (long[]){2, 4, 6, 8, 0, 5}, 6 * sizeof *memory) == 0);
    MPI_Type_free(&around_the_gap);

    CHECK_ERROR(MPI_Win_attach(win, memory + 3, 16), MPI_ERR_RMA_ATTACH);
    CHECK_ERROR(MPI_Win_detach(win, memory + 1), MPI_ERR_BASE);
    CHECK_ERROR(MPI_Win_attach(win, memory + 4, 0), MPI_SUCCESS);
    for (size_t i = 0, offsets[] = {0, 12, 32, 40}; i < LENGTH(offsets); i++)
        CHECK_ERROR(MPI_Win_detach(win, (char *)memory + offsets[i]), MPI_SUCCESS);
}

int main(void) {
    test_start();
    long on_stack[6], *from_mpi;
    MPI_Alloc_mem(sizeof on_stack, MPI_INFO_NULL, &from_mpi);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    MPI_Win_lock_all(0, win);
    thousands_of_regions();
    an_address_is_attached_again();
    own_region_is_detached();
    one_access_spans_regions(on_stack);
    one_access_spans_regions(from_mpi);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    MPI_Free_mem(from_mpi);
    return test_finish();
}

// Placing the user's memory changes no byte, and leaves memory that cannot be written alone.
// ranks: 1
// env: FARSIDE_PLACE_USER_MEMORY=1
#include "../check.h"

#include <sys/mman.h>
#include <unistd.h>

enum { PAGES = 8 };

int main(void) {
    test_start();
    MPI_Aint page = getpagesize(), bytes = PAGES * page;
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (madvise(memory, page, MADV_POPULATE_WRITE) != 0) return test_skip("this needs Linux 5.14");
    memset(memory, 7, page);
    MPI_Win win;
    MPI_Win_create(memory + 1, (PAGES - 2) * page, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    unsigned char resident[PAGES];
    CHECK_EQUAL(mincore(memory, bytes, resident), 0);
    for (int i = 0; i < PAGES; i++) CHECK_EQUAL(resident[i] & 1, i < PAGES - 1);
    for (MPI_Aint i = 0; i < bytes; i++) CHECK_EQUAL(memory[i], i < page ? 7 : 0);
    MPI_Win_free(&win);

    mprotect(memory, bytes, PROT_READ);
    CHECK_EQUAL(MPI_Win_create(memory, page, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win), MPI_SUCCESS);
    MPI_Win_free(&win);
    munmap(memory, bytes);
    return test_finish();
}

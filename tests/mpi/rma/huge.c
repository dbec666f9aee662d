// One put and one get of more than 4 GiB arrive whole.
// routes: bulk
// seconds: 180
#include "windows.h"

#include <sys/mman.h>
#include <unistd.h>

#define COUNT (((size_t)1 << 29) + 4099)
#define STEP ((size_t)1 << 20)

static bool is_mark(size_t i) { return i % STEP == 0 || i == COUNT - 1; }

int main(void) {
    test_start();
#ifdef __SANITIZE_THREAD__
    return test_skip("ThreadSanitizer's shadow of 8 GiB does not fit in memory");
#endif
    if ((size_t)sysconf(_SC_PHYS_PAGES) * 4096 < 3 * 8 * COUNT)
        return test_skip("it needs 12 GiB of memory");
    int64_t *memory =
        mmap(NULL, 8 * COUNT, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    madvise(memory, 8 * COUNT, MADV_HUGEPAGE);
    MPI_Win win;
    MPI_Win_create(memory, rank == 1 ? 8 * COUNT : 0, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    for (int64_t sign = 1; sign >= -1; sign -= 2) {
        int source = sign == 1 ? 0 : 1;
        for (size_t i = 0; rank == source && i < COUNT + STEP; i += STEP) {
            size_t mark = i < COUNT ? i : COUNT - 1;
            memory[mark] = sign * (int64_t)(mark + 1);
        }
        MPI_Win_fence(0, win);
        if (rank == 0 && source == 0)
            MPI_Put_c(memory, 8 * COUNT, MPI_BYTE, 1, 0, 8 * COUNT, MPI_BYTE, win);
        if (rank == 0 && source == 1)
            MPI_Get(memory, COUNT, MPI_INT64_T, 1, 0, COUNT, MPI_INT64_T, win);
        MPI_Win_fence(0, win);
        for (size_t i = 0; i < COUNT; i += i < COUNT - 4099 ? 4096 : 1)
            CHECK_EQUAL(memory[i], is_mark(i) ? sign * (int64_t)(i + 1) : 0);
    }
    MPI_Win_free(&win);
    return test_finish();
}

// Shared memory follows what is live, under a limit on file size such as batch queues set.
// routes: default double-mixed ofi-opx
// ranks: 4
#include "../usage.h"
#include "windows.h"

#include <sys/resource.h>

enum { MIB = 1 << 20, LIMIT = 256 * MIB, KEPT_KIB = 6 * 1024 };

static void windows_come_and_go(MPI_Comm node) {
    for (int step = 0; step < 200; step++) {
        MPI_Win win;
        char *base;
        MPI_Win_allocate_shared(600000 + 4096L * step, 1, MPI_INFO_NULL, node, &base, &win);
        CHECK_EQUAL(*base, 0);
        *base = 1;
        MPI_Win_free(&win);
    }
}

static void one_rank_may_take_most_of_the_file(void) {
    for (int taker = 0; taker < ranks; taker++) {
        void *block;
        if (rank == taker) {
            CHECK_ERROR(MPI_Alloc_mem(LIMIT, MPI_INFO_NULL, &block), MPI_ERR_NO_MEM);
            CHECK_EQUAL(MPI_Alloc_mem(LIMIT / 2 + MIB, MPI_INFO_NULL, &block), MPI_SUCCESS);
            MPI_Free_mem(block);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

// Under AddressSanitizer the library keeps freed blocks out of use, until it is short of memory.
static void end_quarantine(void) {
#ifdef __SANITIZE_ADDRESS__
    CHECK_ERROR(MPI_Alloc_mem(LIMIT, MPI_INFO_NULL, &(void *){NULL}), MPI_ERR_NO_MEM);
#endif
}

// A few blocks outlive the others, in every pool.
static void small_blocks_are_returned(size_t bytes) {
    size_t count = 48L * MIB / bytes, period = MIB / bytes;
    char **blocks = must_allocate(count * sizeof *blocks);
    long before_kib = node_file_kib(), mappings = mapping_count();
    for (size_t i = 0; i < count; i++) {
        MPI_Alloc_mem((MPI_Aint)bytes, MPI_INFO_NULL, &blocks[i]);
        memset(blocks[i], (char)i, bytes);
    }
    CHECK(node_file_kib() > before_kib + 40L * 1024);
    for (size_t i = 0; i < count; i++)
        if (i % period) MPI_Free_mem(blocks[i]);
    end_quarantine();
    CHECK(node_file_kib() < before_kib + KEPT_KIB + 48 * (long)bytes / 1024);
    for (size_t i = 0; i < count; i += period) {
        CHECK(blocks[i][0] == (char)i && blocks[i][bytes - 1] == (char)i);
        MPI_Free_mem(blocks[i]);
    }
    end_quarantine();
    CHECK(node_file_kib() < before_kib + KEPT_KIB);
    CHECK(IS_SANITIZED || mapping_count() < mappings + 64);
    free(blocks);
}

int main(void) {
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){LIMIT, LIMIT}) == 0);
    test_start();
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    windows_come_and_go(node);
    MPI_Comm_free(&node);
    one_rank_may_take_most_of_the_file();
    for (size_t bytes = 500; rank == 0 && bytes < 200000; bytes *= 7)
        small_blocks_are_returned(bytes);
    return test_finish();
}

// A list of blocks crosses the network once, and the target keeps a bounded number of them.
// routes: tcp
#include "../usage.h"
#include "windows.h"

#include <linux/tcp.h>
#include <netinet/in.h>

enum { BLOCKS = 4096, WORDS = 1 << 17, TYPES = 1500, CACHE_KIB = 8 * 1024 / 2 };

typedef struct {
    MPI_Datatype type;
    int places[BLOCKS];
} scattering;

static long bytes_sent(void) {
    long bytes = 0;
    for (int descriptor = 0; descriptor < 256; descriptor++) {
        struct tcp_info info;
        if (getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}) == 0)
            bytes += (long)info.tcpi_bytes_sent;
    }
    return bytes;
}

static void draw(scattering *out, uint64_t seed) {
    for (int i = 0; i < BLOCKS; i++) out->places[i] = (int)(test_random(&seed) % WORDS);
    MPI_Type_create_indexed_block(BLOCKS, 1, out->places, MPI_INT64_T, &out->type);
    MPI_Type_commit(&out->type);
}

// Returns the bytes that the request took. Each word of the window holds its own index.
static long gather(const window *w, const scattering *from) {
    static int64_t values[BLOCKS];
    long before = bytes_sent();
    MPI_Get(values, BLOCKS, MPI_INT64_T, 1, 0, 1, from->type, w->win);
    MPI_Win_flush(1, w->win);
    for (int i = 0; i < BLOCKS; i++) CHECK_EQUAL(values[i], from->places[i]);
    return bytes_sent() - before;
}

static void gather_by_many_types(const window *w) {
    static scattering kept, passing;
    draw(&kept, 0);
    CHECK(gather(w, &kept) > 2 * BLOCKS);
    CHECK(gather(w, &kept) < BLOCKS / 2);
    for (int seed = 1; seed < TYPES; seed++) {
        draw(&passing, seed);
        gather(w, &passing);
        MPI_Type_free(&passing.type);
    }
    CHECK(gather(w, &kept) > 2 * BLOCKS);
    CHECK(gather(w, &kept) < BLOCKS / 2);
    MPI_Type_free(&kept.type);
}

int main(void) {
    test_start();
    window w = window_open(ON_MALLOC, 8 * (size_t)WORDS);
    for (int i = 0; i < WORDS; i++) ((int64_t *)w.base)[i] = i;
    long before_kib = heap_kib();
    epoch_begin(w.win, BY_LOCK_ALL);
    if (rank == 0) gather_by_many_types(&w);
    epoch_end(w.win, BY_LOCK_ALL);
    CHECK(heap_kib() < before_kib + CACHE_KIB + 1024);
    window_close(&w);
    return test_finish();
}

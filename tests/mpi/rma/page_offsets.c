// How a contiguous block is copied depends on its size, on its epoch, and on where its two ends lie
// within their pages. Each combination must move just its own bytes.
// ranks: 2
// routes: default mapped tcp
#include "windows.h"

enum { PAGE = 4096, GUARD = 64, ROOM = 44 * PAGE };

static _Alignas(PAGE) unsigned char exposed[ROOM], buffer[ROOM];

typedef struct {
    int bytes, offset, round;
} block;

static unsigned char byte_at(block data, int index, int owner) {
    int position = index - data.offset;
    if (position < 0 || position >= data.bytes) return 0;
    return (unsigned char)(1 + (position + 7 * data.round + owner) % 251);
}

// With `owner` negative, the block is cleared like its guards.
static void fill(unsigned char *memory, block data, int owner) {
    for (int i = data.offset - GUARD; i < data.offset + data.bytes + GUARD; i++)
        memory[i] = owner < 0 ? 0 : byte_at(data, i, owner);
}

static void check(const unsigned char *memory, block data, int owner) {
    for (int i = data.offset - GUARD; i < data.offset + data.bytes + GUARD; i++)
        if (memory[i] != byte_at(data, i, owner)) CHECK_EQUAL(memory[i], byte_at(data, i, owner));
}

// `lead` is how far the window's end of the copy lies past the buffer's.
static void put_and_get(MPI_Win win, int bytes, int lead, int round) {
    epoch_kind kind = (epoch_kind)(round % EPOCH_KINDS);
    block ours = {bytes, PAGE, round}, theirs = {bytes, PAGE + lead, round};
    fill(buffer, ours, rank);
    fill(exposed, theirs, -1);
    epoch_begin(win, kind);
    MPI_Put(buffer + ours.offset, bytes, MPI_BYTE, right, theirs.offset, bytes, MPI_BYTE, win);
    epoch_end(win, kind);
    check(exposed, theirs, left);

    fill(buffer, ours, -1);
    epoch_begin(win, kind);
    MPI_Get(buffer + ours.offset, bytes, MPI_BYTE, right, theirs.offset, bytes, MPI_BYTE, win);
    epoch_end(win, kind);
    check(buffer, ours, rank);
}

int main(void) {
    test_start();
    static const int leads[] = {-32, -31, -16, -1, 0, 1, 16, 31, 32};
    static const int long_sizes[] = {2048, 32768, 32769, 100001, 160000};
    MPI_Win win;
    MPI_Win_create(exposed, sizeof exposed, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    for (size_t size = 0; size < LENGTH(long_sizes); size++)
        for (size_t lead = 0; lead < LENGTH(leads); lead++)
            for (int round = 0; round < EPOCH_KINDS; round++)
                put_and_get(win, long_sizes[size], leads[lead], round);
    // A short block goes by the kernel only once the ways are tried, some hundred operations on.
    for (int round = 0; round < 300; round++)
        put_and_get(win, 1025 + 10 * round, leads[round % LENGTH(leads)], round);
    MPI_Win_free(&win);
    return test_finish();
}

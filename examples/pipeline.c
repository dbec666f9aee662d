// A pipelined stencil: the edit distance of two strings, whose table has a band of columns on each
// rank. A cell needs those above it and to its left, so a rank starts a row as soon as its left
// neighbour has finished that row. One notified put hands over the value and the news.
//
//     mpicc pipeline.c -o pipeline && mpiexec -n 4 ./pipeline
#include <mpi.h>

#include <mpi-ext.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 1000, COLUMNS = 250, ROW_READY = 0 }; // the last is a counter

static int letter(int string, int position) {
    return (position * position / 7 + string * position) % 4;
}

static int least(int a, int b) { return a < b ? a : b; }

// Turns row y - 1 of some columns into row y. cells[0] is the column before them, number `first`.
static void advance(int *cells, int first, int count, int y, int left) {
    int diagonal = cells[0];
    cells[0] = left;
    for (int x = 1; x <= count; x++) {
        int replaced = diagonal + (letter(1, y) != letter(2, first + x));
        diagonal = cells[x];
        cells[x] = least(replaced, least(cells[x], cells[x - 1]) + 1);
    }
}

// Returns the last cell of this rank's band.
static int solve(int rank, int ranks) {
    int *incoming, outgoing[ROWS + 1], cells[COLUMNS + 1], first = rank * COLUMNS;
    int next = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    MPI_Win win;
    MPI_Win_allocate(sizeof outgoing, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &incoming, &win);
    MPI_Win_lock_all(0, win);

    // Each row has its own place at both ends, so nobody waits for a buffer.
    for (int x = 0; x <= COLUMNS; x++) cells[x] = first + x;
    for (int y = 1; y <= ROWS; y++) {
        if (rank > 0) MPIX_Win_notify_wait(ROW_READY, 1, win);
        advance(cells, first, COLUMNS, y, rank > 0 ? incoming[y] : y);
        outgoing[y] = cells[COLUMNS];
        MPIX_Put_notify(&outgoing[y], 1, MPI_INT, next, y, 1, MPI_INT, ROW_READY, win);
    }

    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    return cells[COLUMNS];
}

// The check.
static int solve_alone(int columns) {
    int *cells = calloc((size_t)columns + 1, sizeof *cells);
    if (!cells) return -1;
    for (int x = 0; x <= columns; x++) cells[x] = x;
    for (int y = 1; y <= ROWS; y++) advance(cells, 0, columns, y, y);
    int distance = cells[columns];
    free(cells);
    return distance;
}

int main(int argc, char **argv) {
    int rank, ranks, is_right = 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    int distance = solve(rank, ranks);
    if (rank == ranks - 1) {
        is_right = distance == solve_alone(ranks * COLUMNS);
        printf("pipeline: %d rows on %d ranks, edit distance %d: %s\n", ROWS, ranks, distance,
               is_right ? "right" : "wrong");
    }
    MPI_Finalize();
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}

// A halo exchange: heat spreads over a ring of rows, of which each rank owns a band. Before each
// step a rank puts its first and last rows into its neighbours' halos. It synchronises with those
// two ranks only, and updates its inner rows while the puts travel.
//
//     mpicc halo.c -o halo && mpiexec -n 4 ./halo
#include <mpi.h>

#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 32, COLUMNS = 64, STEPS = 100 };
enum { UPPER_HALO, LOWER_HALO, HALOS };

typedef double row[COLUMNS];

static void relax(row next, const row above, const row here, const row below) {
    for (int x = 0; x < COLUMNS; x++) {
        double left = here[(x + COLUMNS - 1) % COLUMNS], right = here[(x + 1) % COLUMNS];
        next[x] = 0.5 * here[x] + 0.125 * (left + right + above[x] + below[x]);
    }
}

static void heat(row *rows, int first, int count) {
    for (int y = 0; y < count; y++)
        for (int x = 0; x < COLUMNS; x++) rows[y][x] = ((first + y) * 37 + x * 11) % 101;
}

// Leaves the result in bands[STEPS % 2].
static void solve(row bands[2][ROWS], int rank, int ranks) {
    int up = (rank + ranks - 1) % ranks, down = (rank + 1) % ranks;
    MPI_Group world, neighbours;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, up == down ? 1 : 2, (int[]){up, down}, &neighbours);

    // The window's unit is a row, so a displacement names a halo.
    row *halos;
    MPI_Win win;
    MPI_Win_allocate(HALOS * sizeof(row), sizeof(row), MPI_INFO_NULL, MPI_COMM_WORLD, &halos, &win);
    MPI_Win_set_name(win, "halos"); // for FARSIDE_REPORT

    for (int step = 0; step < STEPS; step++) {
        row *now = bands[step % 2], *next = bands[(step + 1) % 2];
        MPI_Win_post(neighbours, 0, win); // they may now write our halos
        MPI_Win_start(neighbours, 0, win);
        MPI_Put(now[0], COLUMNS, MPI_DOUBLE, up, LOWER_HALO, COLUMNS, MPI_DOUBLE, win);
        MPI_Put(now[ROWS - 1], COLUMNS, MPI_DOUBLE, down, UPPER_HALO, COLUMNS, MPI_DOUBLE, win);
        for (int y = 1; y < ROWS - 1; y++) relax(next[y], now[y - 1], now[y], now[y + 1]);
        MPI_Win_complete(win);
        MPI_Win_wait(win); // their rows have arrived
        relax(next[0], halos[UPPER_HALO], now[0], now[1]);
        relax(next[ROWS - 1], now[ROWS - 2], now[ROWS - 1], halos[LOWER_HALO]);
    }

    MPI_Win_free(&win);
    MPI_Group_free(&neighbours);
    MPI_Group_free(&world);
}

// The check: solves the whole ring alone, and counts the cells of our band that differ.
static int count_wrong_cells(row *band, int rank, int ranks) {
    int height = ROWS * ranks, wrong = 0;
    row *rings = malloc(2 * (size_t)height * sizeof(row));
    if (!rings) return ROWS * COLUMNS;
    row *now = rings, *next = rings + height;
    heat(now, 0, height);
    for (int step = 0; step < STEPS; step++) {
        for (int y = 0; y < height; y++)
            relax(next[y], now[(y + height - 1) % height], now[y], now[(y + 1) % height]);
        row *done = next;
        next = now;
        now = done;
    }
    for (int y = 0; y < ROWS; y++) {
        for (int x = 0; x < COLUMNS; x++) {
            double error = band[y][x] - now[rank * ROWS + y][x];
            wrong += !(-1e-9 < error && error < 1e-9);
        }
    }
    free(rings);
    return wrong;
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    static row bands[2][ROWS];
    heat(bands[0], rank * ROWS, ROWS);
    solve(bands, rank, ranks);

    int wrong = count_wrong_cells(bands[STEPS % 2], rank, ranks);
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) printf("halo: %d steps on %d ranks, %d wrong cells\n", STEPS, ranks, wrong);
    MPI_Finalize();
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}

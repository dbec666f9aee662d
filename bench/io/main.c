// File transfer rates: contiguous calls beside plain pwrite and pread, and collective calls on
// interleaved blocks. Standard MPI only. The file stays in the page cache, so the figures show the
// library's cost and not the disk's.
//
//     mpiexec -n 2 farside-bench-io [FILE]
#include <mpi.h>

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BYTES = 16 << 20, SAMPLES = 15 }; // a rank moves BYTES in one sample

static int rank, ranks, descriptor;
static MPI_File file;
static char *given, *taken;

static void require(bool condition, const char *what) {
    if (condition) return;
    fprintf(stderr, "farside-bench-io: %s\n", what);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double megabytes_per_second(double seconds[SAMPLES], int movers) {
    qsort(seconds, SAMPLES, sizeof *seconds, ascending);
    return (double)BYTES * movers / seconds[SAMPLES / 2] / 1e6;
}

static double time_contiguous(bool by_mpi, bool writes, int block) {
    double start = MPI_Wtime();
    for (int at = 0; at < BYTES; at += block) {
        if (by_mpi && writes)
            MPI_File_write_at(file, at, given + at, block, MPI_BYTE, MPI_STATUS_IGNORE);
        else if (by_mpi)
            MPI_File_read_at(file, at, taken + at, block, MPI_BYTE, MPI_STATUS_IGNORE);
        else if (writes)
            require(pwrite(descriptor, given + at, (size_t)block, at) == block, "pwrite failed");
        else
            require(pread(descriptor, taken + at, (size_t)block, at) == block, "pread failed");
    }
    return MPI_Wtime() - start;
}

// The two take turns, so that both meet the same noise.
static void compare_contiguous(bool writes, int block) {
    double plain[SAMPLES], by_mpi[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        plain[i] = time_contiguous(false, writes, block);
        by_mpi[i] = time_contiguous(true, writes, block);
    }
    double rate = megabytes_per_second(by_mpi, 1), bar = megabytes_per_second(plain, 1);
    printf("%-18s %9d %9.0f %9.0f %7.2f\n", writes ? "write_at" : "read_at", block, rate, bar,
           rate / bar);
}

static void measure_collective(bool writes, int block) {
    double seconds[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        MPI_Barrier(MPI_COMM_WORLD);
        double start = MPI_Wtime();
        if (writes)
            MPI_File_write_at_all(file, 0, given, BYTES, MPI_BYTE, MPI_STATUS_IGNORE);
        else
            MPI_File_read_at_all(file, 0, taken, BYTES, MPI_BYTE, MPI_STATUS_IGNORE);
        MPI_Barrier(MPI_COMM_WORLD);
        seconds[i] = MPI_Wtime() - start;
    }
    if (rank == 0)
        printf("%-18s %9d %9.0f\n", writes ? "strided write_all" : "strided read_all", block,
               megabytes_per_second(seconds, ranks));
}

static void measure_strided(int block) {
    MPI_Datatype filetype;
    MPI_Type_vector(BYTES / block, block, block * ranks, MPI_BYTE, &filetype);
    MPI_Type_commit(&filetype);
    MPI_File_set_view(file, (MPI_Offset)block * rank, MPI_BYTE, filetype, "native", MPI_INFO_NULL);
    MPI_Type_free(&filetype);
    measure_collective(true, block);
    memset(taken, 0, BYTES);
    measure_collective(false, block);
    require(memcmp(given, taken, BYTES) == 0, "what was read is not what was written");
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const char *path = argc > 1 ? argv[1] : "farside-bench-io.data";
    given = malloc(2 * (size_t)BYTES);
    if (!given) return MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    taken = given + BYTES;
    for (int i = 0; i < BYTES; i++) given[i] = (char)(i % 251 + rank);

    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(MPI_COMM_WORLD, path,
                  MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &file);
    if (rank == 0) {
        require((descriptor = open(path, O_RDWR)) >= 0, "open failed");
        printf("%-18s %9s %9s %9s %7s\n", "call", "block", "MB/s", "plain", "ratio");
        for (int block = 4096; block <= BYTES; block *= 16) {
            compare_contiguous(true, block);
            compare_contiguous(false, block);
        }
        close(descriptor);
    }
    for (int block = 16; block <= 1 << 20; block *= 16) measure_strided(block);
    MPI_File_close(&file);
    free(given);
    return MPI_Finalize();
}

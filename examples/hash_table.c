// A distributed hash table that counts keys, with no locks and no help from a slot's owner. The
// slots of all ranks form one array, which is probed linearly. A compare-and-swap claims a slot for
// a key, and an accumulate adds to its count.
//
//     mpicc hash_table.c -o hash_table && mpiexec -n 4 ./hash_table
#include <mpi.h>

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS_PER_RANK = 1024, KEYS = 600 };
enum { KEY, COUNT, FIELDS }; // the words of a slot
static const uint64_t NO_KEY = 0;

typedef struct {
    MPI_Win win;
    uint64_t slots;
} table;

typedef struct {
    int rank;
    MPI_Aint word;
} place;

static table table_create(MPI_Comm comm) {
    int ranks;
    MPI_Comm_size(comm, &ranks);
    table t = {.slots = (uint64_t)ranks * SLOTS_PER_RANK};
    uint64_t *words;
    size_t bytes = sizeof *words * FIELDS * SLOTS_PER_RANK;
    MPI_Win_allocate((MPI_Aint)bytes, sizeof *words, MPI_INFO_NULL, comm, &words, &t.win);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, t.win); // one epoch for the table's whole life
    memset(words, 0, bytes);
    MPI_Win_sync(t.win);
    MPI_Barrier(comm);
    return t;
}

static void table_free(table *t) {
    MPI_Win_unlock_all(t->win);
    MPI_Win_free(&t->win);
}

// Where to look for a key at the given attempt.
static place probe(const table *t, uint64_t key, uint64_t attempt) {
    uint64_t slot = ((key * 0x9e3779b97f4a7c15U >> 32) + attempt) % t->slots;
    return (place){(int)(slot / SLOTS_PER_RANK), (MPI_Aint)(slot % SLOTS_PER_RANK) * FIELDS};
}

// False if the table is full.
static bool table_add(const table *t, uint64_t key, uint64_t amount) {
    for (uint64_t attempt = 0; attempt < t->slots; attempt++) {
        place at = probe(t, key, attempt);
        uint64_t holder;
        MPI_Compare_and_swap(&key, &NO_KEY, &holder, MPI_UINT64_T, at.rank, at.word + KEY, t->win);
        MPI_Win_flush(at.rank, t->win);
        if (holder != NO_KEY && holder != key) continue;
        MPI_Accumulate(&amount, 1, MPI_UINT64_T, at.rank, at.word + COUNT, 1, MPI_UINT64_T, MPI_SUM,
                       t->win);
        MPI_Win_flush(at.rank, t->win);
        return true;
    }
    return false;
}

static uint64_t table_count(const table *t, uint64_t key) {
    for (uint64_t attempt = 0; attempt < t->slots; attempt++) {
        place at = probe(t, key, attempt);
        uint64_t slot[FIELDS];
        // Unlike MPI_Get, this may run while other ranks add.
        MPI_Get_accumulate(NULL, 0, MPI_UINT64_T, slot, FIELDS, MPI_UINT64_T, at.rank, at.word,
                           FIELDS, MPI_UINT64_T, MPI_NO_OP, t->win);
        MPI_Win_flush(at.rank, t->win);
        if (slot[KEY] == key) return slot[COUNT];
        if (slot[KEY] == NO_KEY) break;
    }
    return 0;
}

int main(int argc, char **argv) {
    int rank, ranks, wrong = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    table t = table_create(MPI_COMM_WORLD);

    // All ranks race to add i to the key i * i. No square is 2 more than another.
    for (uint64_t i = 1; i <= KEYS; i++) wrong += !table_add(&t, i * i, i);
    MPI_Barrier(MPI_COMM_WORLD);
    for (uint64_t i = 1; i <= KEYS; i++) {
        wrong += table_count(&t, i * i) != i * (uint64_t)ranks;
        wrong += table_count(&t, i * i + 2) != 0;
    }

    table_free(&t);
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) printf("hash_table: %d keys on %d ranks, %d wrong counts\n", KEYS, ranks, wrong);
    MPI_Finalize();
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}

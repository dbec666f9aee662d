// Linked with a benchmark or the doctor, this is a library with the fault that TEST_FAULT names.
#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static bool has_fault(const char *name) {
    const char *fault = getenv("TEST_FAULT");
    return fault && strcmp(fault, name) == 0;
}

// The third call: neither the first nor the last, which are the easy ones to notice.
static bool is_lost(const char *name) {
    static int calls;
    return has_fault(name) && ++calls == 3;
}

int MPI_Put(const void *data, int count, MPI_Datatype type, int target, MPI_Aint at,
            int target_count, MPI_Datatype target_type, MPI_Win win) {
    if (has_fault("ignored-gaps")) return PMPI_Put(data, count, type, target, at, count, type, win);
    static int calls;
    if (has_fault("only-first-put") && calls++) return MPI_SUCCESS;
    int lost = has_fault("short-put") - has_fault("long-put");
    return PMPI_Put(data, count - lost, type, target, at, target_count - lost, target_type, win);
}

int MPI_Get(void *data, int count, MPI_Datatype type, int target, MPI_Aint at, int target_count,
            MPI_Datatype target_type, MPI_Win win) {
    int lost = has_fault("short-get");
    return PMPI_Get(data, count - lost, type, target, at, target_count - lost, target_type, win);
}

int MPI_Accumulate(const void *data, int count, MPI_Datatype type, int target, MPI_Aint at,
                   int target_count, MPI_Datatype target_type, MPI_Op op, MPI_Win win) {
    if (is_lost("lost-accumulate")) return MPI_SUCCESS;
    return PMPI_Accumulate(data, count, type, target, at, target_count, target_type, op, win);
}

int MPI_Fetch_and_op(const void *data, void *result, MPI_Datatype type, int target, MPI_Aint at,
                     MPI_Op op, MPI_Win win) {
    static uint64_t elsewhere;
    if (has_fault("no-fetch")) result = &elsewhere;
    return PMPI_Fetch_and_op(data, result, type, target, at, op, win);
}

int MPI_Compare_and_swap(const void *data, const void *guess, void *result, MPI_Datatype type,
                         int target, MPI_Aint at, MPI_Win win) {
    if (!is_lost("false-swap"))
        return PMPI_Compare_and_swap(data, guess, result, type, target, at, win);
    memcpy(result, guess, sizeof(uint64_t));
    return MPI_SUCCESS;
}

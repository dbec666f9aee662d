#include "paths.h"

#include <mpi.h>
#include <stddef.h>

enum { BY_NIC, BY_TARGET, HITS, MISSES, VARIABLES };

static const char *const names[VARIABLES] = {
    "farside_network_operations", "farside_messages_operations", "farside_registration_cache_hits",
    "farside_registration_cache_misses"};

static MPI_T_pvar_session session;
static MPI_T_pvar_handle handles[VARIABLES];

void paths_start(void) {
    int provided, index, length;
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    MPI_T_pvar_session_create(&session);
    for (int i = 0; i < VARIABLES; i++) {
        handles[i] = MPI_T_PVAR_HANDLE_NULL;
        if (MPI_T_pvar_get_index(names[i], MPI_T_PVAR_CLASS_COUNTER, &index) != MPI_SUCCESS)
            continue;
        MPI_T_pvar_handle_alloc(session, index, NULL, &handles[i], &length);
        MPI_T_pvar_start(session, handles[i]);
    }
}

bench_paths paths_finish(void) {
    unsigned long long counts[VARIABLES] = {0};
    for (int i = 0; i < VARIABLES; i++)
        if (handles[i] != MPI_T_PVAR_HANDLE_NULL) MPI_T_pvar_read(session, handles[i], &counts[i]);
    MPI_T_pvar_session_free(&session);
    MPI_T_finalize();
    MPI_Allreduce(MPI_IN_PLACE, counts, VARIABLES, MPI_UNSIGNED_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
    return (bench_paths){(double)counts[BY_NIC], (double)counts[BY_TARGET], (double)counts[HITS],
                         (double)counts[MISSES]};
}

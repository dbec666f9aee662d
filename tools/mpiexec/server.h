// The PMI-1 server: a key store and a barrier.
#ifndef MPIEXEC_SERVER_H
#define MPIEXEC_SERVER_H

#include "job.h"

void server_open(void);
// The value of FS_PMI_ADDRESS_VARIABLE.
const char *server_address(void);
void server_attach(process *rank, int socket);
// Serves what the rank has sent so far, such as its last words.
void server_drain(process *rank);
// For a rank that has ended. Fails the job if others wait for it, now or later.
void server_note_departure(process *rank);
// Whether a program is still between MPI_Init and MPI_Finalize as this rank. It may outlive the
// wrapper that we started.
bool server_has_client(const process *rank);

#endif

// The PMI-1 server: a key store and a barrier.
#ifndef MPIEXEC_SERVER_H
#define MPIEXEC_SERVER_H

#include "job.h"

void server_open(void);
void server_attach(process *rank, int socket);
// Serves what the rank has sent so far, such as its last words.
void server_drain(process *rank);
// For a rank that has ended. Fails the job if others wait for it, now or later.
void server_detach(process *rank);

#endif

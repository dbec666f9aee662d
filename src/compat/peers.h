// The lengths of the datatype arrays of MPI_Alltoallw and its kin. Each is 0 for a communicator
// that the call itself is about to refuse.
#ifndef FS_COMPAT_PEERS_H
#define FS_COMPAT_PEERS_H

int fs_count_peers(int comm);
int fs_count_peers_sent_to(const void *sendbuf, int comm);
int fs_count_sources(int comm);
int fs_count_destinations(int comm);

#endif

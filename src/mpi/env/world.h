// How far the world model has come, from before MPI_Init to after MPI_Finalize.
#ifndef FS_ENV_WORLD_H
#define FS_ENV_WORLD_H

typedef enum { FS_WORLD_NOT_STARTED, FS_WORLD_STARTED, FS_WORLD_FINISHED } fs_world_phase;

// Any thread may ask at any time, and then sees all that was done before the phase was entered.
fs_world_phase fs_world_current_phase(void);
void fs_world_enter_phase(fs_world_phase next);

// Fails unless this is between MPI_Init and MPI_Finalize, when MPI_COMM_WORLD exists.
int fs_world_check(void);

#endif

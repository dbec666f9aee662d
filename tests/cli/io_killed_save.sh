#!/bin/bash
# A job that is killed while it saves leaves the previous checkpoint whole.
source tests/cli/check.bash

checkpointer() { mpiexec -n 2 checkpointer "$1" "$scratch/state" "$2"; }

expect 0 checkpointer save a
expect 137 checkpointer die b
expect 0 find "$scratch" -name 'state.*.part' -size +0
lines 1 part
expect 0 checkpointer load a
lines 2 MPI_SUCCESS

expect 0 checkpointer save c
expect 0 checkpointer load c
lines 2 MPI_SUCCESS

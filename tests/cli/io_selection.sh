#!/bin/bash
# Without a usable liburing, files go through posix, unless uring is forced.
source tests/cli/check.bash

save() { mpiexec -n 1 checkpointer save "$scratch/state" a; }
touch "$scratch/liburing.so.2"
export LD_LIBRARY_PATH=$scratch

expect 0 farside-info
lines 1 'fbtl +posix +priority'
lines 1 'fbtl +uring +cannot run here: .*liburing'
expect 0 save
lines 1 MPI_SUCCESS
FARSIDE_FBTL=' URING ' expect 0 save
lines 1 'FARSIDE_FBTL forces uring, which cannot run: .*liburing'
expect 0 ls "$scratch"
lines 0 'part$'

#!/bin/bash
# A save that fills the disk fails on every rank, frees its space, and loses nothing.
source tests/cli/check.bash

if [[ ${1:-} != inside ]]; then
    if ! output=$(unshare --map-root-user --mount mount -t tmpfs none "$scratch" 2>&1); then
        echo "cannot mount a small file system: $output"
        exit 77
    fi
    unshare --map-root-user --mount "$0" inside "$scratch"
    exit
fi

disk=$2
checkpointer() { mpiexec -n 2 checkpointer "$1" "$disk/state" "$2"; }

expect 0 mount -t tmpfs -o size=3500k none "$disk"
expect 0 checkpointer save a
expect 0 checkpointer save b
lines 2 "^MPI_ERR_NO_SPACE.*cannot write $disk/state"
expect 0 ls "$disk"
lines 1 state
expect 0 checkpointer load a
lines 2 MPI_SUCCESS

# What suits a disk does not suit this file system.
FARSIDE_VERBOSE=1 expect 0 checkpointer load a
lines 2 'fbtl: selected posix'
lines 2 'fbtl: not uring'

#!/bin/bash
# The checker ends a job whose ranks wait for each other, and shows the cycle.
source tests/cli/checker.bash
source=tests/checked/stuck.c
expect 0 mpicc -g $source -o "$scratch/stuck"
at() { echo "at $(line_of $source "$1")"; }

# The jobs only wait, so they run side by side.
start() { # NAME WAY
    (timeout $((30 * ${TIME_FACTOR:-1})) mpiexec --check -n 3 "$scratch/stuck" "$2"
        echo "status $?") >"$scratch/$1" 2>&1 &
}
for way in messages locks epochs slow; do
    start $way $way
    FARSIDE_NODES=3 FARSIDE_MTL=tcp FARSIDE_OSC=pt2pt start $way-tcp $way
done
wait

for route in '' -tcp; do
    output=$(cat "$scratch/messages$route")
    lines 1 "^farside\[0\] race: deadlock: rank 0 in MPI_Recv $(at receive) waits for rank 1 in MPI_Ssend \
$(at send), which waits for rank 2 in MPI_Barrier $(at barrier), which waits for rank 0$|\
^farside\[0\] race: deadlock: rank 1 in MPI_Ssend $(at send) waits for rank 2 in MPI_Barrier $(at barrier), which waits for rank 1$"
    lines 1 '^  rank 1: MPI_Ssend waits for rank 2 to receive a message with tag 7 on MPI_COMM_WORLD'
    lines 1 "^status $FOUND$"

    output=$(cat "$scratch/locks$route")
    lines 1 "deadlock: rank 0 in MPI_Win_lock $(at lock) waits for rank 1 in MPI_Win_lock $(at lock), which waits for rank 0$"
    lines 1 '^  1 more rank can never go on either$'
    lines 1 "^status $FOUND$"

    output=$(cat "$scratch/epochs$route")
    lines 1 "deadlock: rank 0 in MPI_Win_wait $(at wait) waits for rank 1 in MPI_Win_fence $(at fence), which"
    lines 1 "^status $FOUND$"

    output=$(cat "$scratch/slow$route")
    lines 0 farside
    lines 1 '^status 0$'
done

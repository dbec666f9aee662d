#!/bin/bash
# However a job fails, it ends with one verdict and leaves nothing running.
# shellcheck disable=SC2016 # the ranks' shells expand these
source tests/cli/check.bash

verdict() { # STATUS PATTERN ARGUMENT...
    expect "$1" timeout "$FAILURE_SECONDS" mpiexec -n 3 "${@:3}"
    lines 1 '^mpiexec: '
    lines 1 "^mpiexec: $2"
}

verdict 7 'rank 2 aborted the job with status 7' actor abort
verdict 137 'rank 2 was killed by signal 9' actor die
FARSIDE_NODES=3 verdict 137 'rank 2 was killed by signal 9' actor die
ulimit -c 0
verdict 134 'rank 2 was killed by signal 6' actor crash
for nodes in 1 2 3; do
    FARSIDE_NODES=$nodes verdict 137 'rank 2 was killed by signal 9' actor die-locked
done
verdict 1 'rank 2 exited with status 0 without calling MPI_Finalize' actor leave
verdict 1 'rank 3 exited while others wait' actor : true
verdict 127 'cannot run no-such-program' no-such-program
verdict 5 'rank 3 exited with status 5' sh -c 'trap "" TERM; sleep 600' : sh -c 'sleep 0.2; exit 5'
verdict 6 'rank 2 aborted' actor misuse
lines 1 '^farside\[2\] MPI_Send: MPI_ERR_RANK: .*99'
expect 9 mpiexec -n 3 actor fail-late
lines 3 'of 3'
expect 16 actor early
lines 1 'MPI_Barrier: .*MPI_Init has not been called'

both_started() { [[ -s $scratch/0 && -s $scratch/1 ]]; }
has_ended() { ! grep -qs '^State:.[^Z]' "/proc/$1/status"; }

# The sleepers are the ranks' own children.
for signal in TERM KILL; do
    rm -f "$scratch"/*
    mpiexec -n 2 sh -c 'sleep 600 & echo $! >"$0/$PMI_RANK"; wait' "$scratch" &
    eventually both_started
    kill -s $signal $!
    wait $!
    (($? == 128 + $(kill -l $signal))) || fail "the wrong status after SIG$signal"
    eventually has_ended "$(<"$scratch/0")"
    eventually has_ended "$(<"$scratch/1")"
done

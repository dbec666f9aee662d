#!/bin/bash
# Start-up under launchers that are mistaken or silent, and through wrappers.
# shellcheck disable=SC2016 # the ranks' shells expand these
source tests/cli/check.bash
PATH=$PWD/tests/cli:$PATH

# A host for each rank, as Slurm may claim; and a mapping of 8,000 characters.
for mapping in '(vector,(0,4,1))' "(vector$(printf ',(0,1,1)%.0s' {1..1000}))"; do
    expect 0 mistaken-launcher "$mapping" 4 launched place
    lines 4 'of application 0: 4 on the node of rank 0$'
done

expect 0 mpiexec -n 2 closing-wrapper launched place : -n 1 closing-wrapper launched open-files : launched place
lines 4 ': 4 on the node of rank 0$'
lines 1 '^rank 2 of application 1'
expect 0 mpiexec -n 2 sh -c 'closing-wrapper actor && actor && closing-wrapper actor'
lines 6 'of 2'
expect 7 mpiexec -n 2 closing-wrapper actor abort
lines 1 'rank 1 aborted the job'
expect 16 mpiexec -n 1 env PMI_SIZE=2 closing-wrapper actor
lines 1 'this_job_has_no_such_rank'
expect 16 mpiexec -n 1 sh -c 'launched save 0 | { read -r _ && closing-wrapper actor; echo "status $?" >&2; kill -s USR1 $$; } &
    trap "exit 16" USR1; wait'
lines 1 'another_process_has_started_MPI_as_this_rank'
lines 1 '^status 16$'
expect 16 mistaken-launcher '' 1 closing-wrapper actor
lines 1 'not open as a socket; a wrapper must pass it on'

# MPI_Session_init waits for nobody.
expect 0 timeout 20 mpiexec -n 3 late_session "$scratch/opened"
lines 3 '^rank [012] counts 3$'

# The launcher is found behind wrappers, and the CPUs are those that the ranks really have.
first_cpu=$(grep -oP 'Cpus_allowed_list:\s*\K\d+' /proc/self/status)
through() { expect 0 sh -c 'echo "launcher $$"; exec mpiexec -v "$@" actor' - "$@"; }
through -n 2 sh -c 'closing-wrapper "$0"; true'
launcher=$(grep -oP '^launcher \K\d+' <<<"$output")
lines 2 "boot: this host has 2 of 2 ranks, on [0-9]+ CPUs, under process $launcher\$"
(($(nproc) == 1)) || lines 0 'on 1 CPUs'
through -n 2 --bind-to none taskset -c "$first_cpu"
lines 2 'boot: this host has 2 of 2 ranks, on 1 CPUs'

# Waits that last say so, and end only if there is a limit.
export FARSIDE_STALL_SECONDS=1
mpiexec -n 2 actor : sh -c 'until [ -e "$0" ]; do sleep 0.05; done; exec actor' "$scratch/go" &>"$scratch/log" &
job=$!
FARSIDE_START_TIMEOUT=2 expect 1 mistaken-launcher mute 1 actor
lines 1 'start-up: still waiting for the launcher to answer after 1 s'
lines 1 'fatal: gave up waiting for the launcher to answer after 2 s'
eventually grep -q '^mpiexec: after 1 s, the job still waits for rank 2 to start MPI$' "$scratch/log"
eventually grep -q '^farside\[1\] start-up: still waiting for the other ranks to start MPI' "$scratch/log"
touch "$scratch/go"
wait $job || fail "a late rank failed the job: $(<"$scratch/log")"

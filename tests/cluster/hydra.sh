#!/bin/bash
# MPICH's launcher, through PMI-1; and our mpiexec's hand-over to it.
# seconds: 300
source tests/cluster/hosts.bash

check_launcher pmi1 mpiexec.hydra -hosts host1,host2,host3

expect 0 timeout 60 mpiexec.hydra -pmi-port -hosts host1,host2 -n 3 "$BUILD/tests/cli/actor"
lines 3 'of 3'

printf 'host2 slots=2\nhost3\n' >"$scratch/file"
# shellcheck disable=SC2016 # the ranks' shells expand these
expect 0 timeout 60 mpiexec --hostfile "$scratch/file" -x A='1 2' -wdir / --bind-to core --tag-output \
    sh -c 'echo "$(hostname) $A $PWD"'
lines 2 '^\[[01]\] host2 1 2 /$'
lines 1 '^\[2\] host3 1 2 /$'
# shellcheck disable=SC2016
expect 0 timeout 60 mpiexec -hosts host1:2,host2 --map-by node \
    sh -c 'echo "$(hostname) $FARSIDE_RANK $FARSIDE_LOCAL_RANK/$FARSIDE_LOCAL_SIZE"'
lines 3 '^(host1 0 0/2|host2 1 0/1|host1 2 1/2)$'
expect 0 timeout 60 mpiexec -hosts host1,host2 actor : -n 2 actor
lines 2 'of 3 in application 1'

# Our mpiexec takes all of its ranks to be on its own host, which a wrapper can make untrue.
expect 0 timeout 60 mpiexec -n 2 on-host host1 launched place : on-host host2 launched place
lines 2 '^rank [01] .*: 2 on the node of rank 0$'
lines 1 '^rank 2 .*: 1 on the node of rank 2$'

#!/bin/bash
# Large transfers are striped over the ports that reach the peer, and over no others.
# seconds: 120
source tests/cli/check.bash
export LD_LIBRARY_PATH=$BUILD/tests/verbs-double FARSIDE_NODES=2 FARSIDE_RDMA_RAILS=4

# The job moves 60 MiB. A device that is in use gets at least half of an even share.
uses() { # RANKS DEVICE...
    local device moved
    expect 0 mpiexec -n "$1" striped 20
    for device in 0 1 2 3; do
        moved=$(awk -v name="double$device" '$1 == name { print $2 }' <<<"$output")
        if [[ " ${*:2} " == *" $device "* ]]; then
            ((moved * ($# - 1) >= 30)) || fail "double$device has moved only $moved MiB"
        else
            ((moved == 0)) || fail "double$device has moved $moved MiB"
        fi
    done
}

DOUBLE_NETWORKS=a100,a100 uses 2 0 1
DOUBLE_NETWORKS=a100,b100,c100,d100 DOUBLE_NETWORKS_1=d100,b100,a100,c100 DOUBLE_PROFILE=connectx6 uses 2 0 1 2 3
DOUBLE_NETWORKS=A100,A100 DOUBLE_PROFILE=irdma uses 4 0 1
# A port that is slower, that leads nowhere, or whose network the peer lacks, is no rail.
DOUBLE_NETWORKS=a100,b25,-100,c100 uses 2 0 3
DOUBLE_NETWORKS=a100,b100 DOUBLE_NETWORKS_1=a100 uses 2 0
DOUBLE_NETWORKS=a100,b100 FARSIDE_RDMA_RAILS=1 uses 2 0
DOUBLE_NETWORKS=a100,b100 DOUBLE_FULL_DEVICE=1 FARSIDE_LINK_TIMEOUT=$((2 * ${TIME_FACTOR:-1})) uses 2 0

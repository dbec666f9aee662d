#!/bin/bash
# A job finds the network that works, uses it as it is set up, and says what has failed on it.
# seconds: 120
source tests/cli/check.bash
export LD_LIBRARY_PATH=$BUILD/tests/verbs-double FARSIDE_NODES=3

runs_on() { # PATTERN-OF-DEVICE...
    FARSIDE_VERBOSE=1 expect 0 mpiexec -n 6 all_to_all
    lines 1 '^rdma, '
    local node=0 device
    for device; do
        lines 2 "^farside\[($((2 * node))|$((2 * node + 1)))\] verbs: using $device port 2"
        node=$((node + 1))
    done
}

says() { # PATTERN
    grep -qE -- "$1" <<<"$output" || fail "no line matches \"$1\""
}

# ---- Choosing the network
DOUBLE_NETWORKS=-100,a25 runs_on double1 double1 double1
DOUBLE_NETWORKS=m10,a100 runs_on double1 double1 double1
# The nodes list their devices in different orders.
DOUBLE_NETWORKS=a100,b100 DOUBLE_NETWORKS_1=b100,a100 runs_on double0 double1 double0
# The fast network lacks one node, or is slow on one.
DOUBLE_NETWORKS=a100,b25 DOUBLE_NETWORKS_2=b25 runs_on double1 double1 double0
DOUBLE_NETWORKS=a100,b25 DOUBLE_NETWORKS_2=a10,b25 runs_on double1 double1 double1
says 'verbs: GID 1 was chosen, of 1 in use, because it is the first for RoCE v2 over global IPv6'

# The nearest port wins, unless the ranks of a node could then not reach each other.
if [[ -e /sys/devices/system/node/node0 ]]; then
    mkdir -p "$scratch/double1/device"
    echo 0 >"$scratch/double1/device/numa_node"
    DOUBLE_SYSFS=$scratch DOUBLE_NETWORKS=a100,a100 runs_on double1 double1 double1
    DOUBLE_SYSFS=$scratch DOUBLE_NETWORKS=A100,A100 runs_on double0 double0 double0
fi

# ---- Partitions and classes of service. The double carries only the ones that it is told to.
export FARSIDE_NODES=2
DOUBLE_PROFILE=connectx6 FARSIDE_VERBOSE=1 expect 0 mpiexec -n 2 all_to_all
lines 2 'verbs: P_Key 0x8001,'
for pkey in 0x8002 ' 0X2 ' 32770; do
    DOUBLE_PROFILE=connectx6 DOUBLE_PKEY_INDEX=3 FARSIDE_RDMA_PKEY=$pkey expect 0 mpiexec -n 2 all_to_all
    lines 1 '^rdma, '
done
DOUBLE_PROFILE=connectx6 FARSIDE_RDMA_PKEY=0x7fff expect 0 farside-info
says 'port 2 has no full-membership P_Key'
DOUBLE_SERVICE_LEVEL=3 DOUBLE_TRAFFIC_CLASS=0 FARSIDE_RDMA_SERVICE_LEVEL=3 FARSIDE_RDMA_TRAFFIC_CLASS=0 \
    expect 0 mpiexec -n 2 all_to_all
lines 1 '^rdma, '
FARSIDE_RDMA_SERVICE_LEVEL=16 expect 1 farside-info
lines 1 'FARSIDE_RDMA_SERVICE_LEVEL is "16"; it must be a whole number from 0 to 15'

# ---- A peer that is unreachable is an error, and one that only computes is not.
both_ends='from double0 port 2 on .+ \(fd00:.+\) to double0 port 2 on .+ \(fd00:.+\)'
FARSIDE_LINK_TIMEOUT=1 DOUBLE_NETWORKS_1=-100 expect 1 mpiexec -n 2 late_receiver 9
says "farside\[0\].*lost rank 1: it has been unreachable for 1 s, $both_ends"
FARSIDE_LINK_TIMEOUT=1 DOUBLE_PROFILE_1=connectx6 expect 1 mpiexec -n 2 late_receiver 9
says 'lost rank 1: .*no route from RoCE over IPv6 to InfiniBand'
FARSIDE_LINK_TIMEOUT=$((2 * ${TIME_FACTOR:-1})) expect 0 mpiexec -n 2 late_receiver $((1 + 2 * ${TIME_FACTOR:-1}))
# The double refuses a queue pair that would never send a lost packet again.
FARSIDE_LINK_TIMEOUT=0 expect 0 mpiexec -n 2 all_to_all
lines 1 '^rdma, '

# ---- Failures during a job
export TEST_ROUNDS=1000
DOUBLE_FAILURE=port expect 1 mpiexec -n 2 all_to_all
says 'farside\[1\] warning: double0 port 2 on .+ has gone down'
says 'lost rank 0: transport retry counter exceeded, from .*which is down\) to '
DOUBLE_FAILURE=queue-pair expect 1 mpiexec -n 2 all_to_all
says "lost rank 0: local work queue catastrophic error, $both_ends"
DOUBLE_FAILURE=device expect 1 mpiexec -n 2 all_to_all
says 'double0 port 2 on .+ has failed: local catastrophic error'

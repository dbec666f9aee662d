#!/bin/bash
# Which component places pages, what it says when it cannot, and which RDMA device is nearest.
source tests/cli/check.bash

LD_DEBUG=files expect 0 placement_probe
lines 0 libhwloc
expect 33 placement_probe 99999
lines 1 'farside_placement is "99999", not local, interleaved or the number'

TEST_FORBID_BINDING=1 expect 0 placement_probe interleaved
lines 0 .
export FARSIDE_VERBOSE=1
TEST_FORBID_BINDING=1 expect 0 placement_probe interleaved
lines 1 'affinity: not hwloc: the system refuses to bind memory: Operation not permitted'
lines 1 'affinity: [0-9]+ bytes are placed by first touch: only hwloc'
TEST_FORBID_BINDING=1 FARSIDE_AFFINITY=hwloc expect 16 placement_probe
lines 1 'FARSIDE_AFFINITY forces hwloc, which cannot run: the system refuses'

# Of two devices, one is on a NUMA node and the other says nothing.
[[ -e /sys/devices/system/node/node0 ]] || { echo 'this kernel has no NUMA nodes' && exit 77; }
for near in double0 double1; do
    mkdir -p "$scratch/$near/$near/device"
    echo 0 >"$scratch/$near/$near/device/numa_node"
    DOUBLE_SYSFS=$scratch/$near LD_LIBRARY_PATH=$BUILD/tests/verbs-double FARSIDE_NODES=2 \
        expect 0 mpiexec -n 2 placement_probe
    lines 2 "verbs: using $near port 2"
done

#!/bin/bash
# Cards lose only the features that they lack, and a job keeps within their limits.
# seconds: 180
source tests/cli/check.bash
export LD_LIBRARY_PATH=$BUILD/tests/verbs-double FARSIDE_NODES=2

uses_rdma() { # RANKS
    expect 0 mpiexec -n "$1" all_to_all
    lines 1 '^rdma, '
}

for profile in connectx6 irdma bnxt_re; do
    FARSIDE_VERBOSE=1 DOUBLE_PROFILE=$profile uses_rdma 4
    lines 4 'mtl: selected verbs'
done
DOUBLE_PROFILE_1=bnxt_re uses_rdma 4 # only one node has atomics

FARSIDE_VERBOSE=1 DOUBLE_PROFILE=efa expect 0 mpiexec -n 2 all_to_all
lines 2 'osc: not rdma: .*double0 port 2 has no reliable connections'

# An older rdma-core tells the kind of an address only through sysfs.
mkdir -p "$scratch/double0/ports/2/gid_attrs/types"
echo 'RoCE v2' >"$scratch/double0/ports/2/gid_attrs/types/1"
LD_LIBRARY_PATH=$LD_LIBRARY_PATH/old DOUBLE_SYSFS=$scratch DOUBLE_NETWORKS=a100 uses_rdma 2

# Queue pairs: as few as the device says, fewer than it says, none to spare, and too few.
FARSIDE_NODES=8 DOUBLE_MAX_QP=64 TEST_ROUNDS=1 uses_rdma 64
FARSIDE_NODES=8 DOUBLE_MAX_QP=4 uses_rdma 8
FARSIDE_VERBOSE=1 FARSIDE_NODES=8 DOUBLE_MAX_QP=64 DOUBLE_QPS_TAKEN=59 uses_rdma 8
[[ $output == *'verbs: keeping to '*' connections'* ]] || fail 'the device refused nothing'
FARSIDE_LINK_TIMEOUT=1 DOUBLE_MAX_QP=64 DOUBLE_QPS_TAKEN=62 expect 1 mpiexec -n 2 all_to_all
[[ $output == *'cannot connect double0 port 2 on '*'cannot create a queue pair'* ]] || fail 'no cause'
FARSIDE_VERBOSE=1 DOUBLE_MAX_QP=3 expect 0 mpiexec -n 2 all_to_all
lines 2 'mtl: not verbs: double0 has only 3 queue pairs'

# Without a shared receive queue, each connection pins buffers. Rank 1 has room for a few.
FARSIDE_VERBOSE=1 FARSIDE_NODES=8 DOUBLE_PROFILE=irdma DOUBLE_MEMLOCK=2700000 uses_rdma 8
grep -q 'keeping to . connections: cannot register.*ulimit -l' <<<"$output" || fail 'none was refused'

# The shared receive queue grows with the connections, if locked memory allows.
uses_rdma 2
lines 1 ' 64 receives$'
ulimit -S -l 8192 || skip "the other checks passed, but ulimit -l is too low for more receive buffers"
FARSIDE_NODES=20 TEST_ROUNDS=0 uses_rdma 20
lines 1 ' 128 receives$'

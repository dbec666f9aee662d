#!/bin/bash
# Where mpiexec binds ranks, on NUMA nodes that hwloc makes up.
source tests/cli/check.bash

[[ $(taskset -c 0,1 nproc) == 2 ]] || { echo 'this needs CPUs 0 and 1' && exit 77; }

# The kernel's view of each rank, and the report, must both give these CPUs.
binds() { # 'CPUS...' OPTION...
    local rank=0 cpus each
    read -ra each <<<"$1"
    expect 0 taskset -c "${allowed:-0,1}" mpiexec -n ${#each[@]} --tag-output --report-bindings \
        "${@:2}" grep Cpus_allowed_list /proc/self/status
    for cpus in "${each[@]}"; do
        lines 1 "^\[$rank\] Cpus_allowed_list:\s+$cpus\$"
        lines 1 "rank $rank is bound to CPUs $cpus\$"
        rank=$((rank + 1))
    done
}

export HWLOC_SYNTHETIC='numa:1 core:2 pu:1'
binds '0 1' --map-by numa
binds '0-1 0-1' --bind-to ' NUMA '
allowed=1 binds '1 1' --bind-to numa

export HWLOC_SYNTHETIC='numa:2(indexes=1,0) core:1 pu:1'
if [[ $(</sys/devices/system/cpu/cpu1/topology/thread_siblings_list) == 1* ]]; then
    binds '1 0' --map-by numa
    binds '1 0 1' --map-by numa
    binds '1 0 1' --bind-to numa --map-by core
fi

expect 0 mpiexec --bind-to none --report-bindings true
lines 1 'rank 0 is not bound'
LD_DEBUG=files expect 0 mpiexec --bind-to core true
lines 0 libhwloc
expect 2 mpiexec --map-by socket true
lines 1 'takes core or numa'

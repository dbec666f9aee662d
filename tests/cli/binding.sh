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
expect 2 mpiexec --map-by rack true
lines 1 'takes hwthread, .* not "rack"'
expect 2 taskset -c 0 mpiexec --cpu-set 0-1 true
lines 1 'CPU 1, which this job may not use'

# Hybrid jobs. Only threads that are crowded beside an idle CPU are worth a warning.
unset HWLOC_SYNTHETIC
OMP_NUM_THREADS=' 2 ' binds 0-1
lines 0 threads
binds 0-1 -x OMP_NUM_THREADS=8,2
OMP_NUM_THREADS=2 binds '0 1'
lines 0 threads
OMP_NUM_THREADS=2 binds 0 --bind-to hwthread
lines 1 'rank 0 runs 2 threads on 1 of the CPUs, while no rank may use 1 more'

# This rank's threads are its own idea. They spin until the warning has come.
taskset -c 0,1 mpiexec --bind-to hwthread spinner &>"$scratch/log" &
eventually grep -q 'rank 0 runs 3 threads on 1 of the CPUs' "$scratch/log"
kill $!
wait $!
output=$(<"$scratch/log")
lines 1 threads

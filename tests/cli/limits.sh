#!/bin/bash
# When a rank runs out of something, the job falls back or every rank hears which limit to raise.
source tests/cli/check.bash
[[ -z ${SANITIZE:-} ]] || skip "a sanitizer's own runtime fails first at these limits"
export FARSIDE_RDMA_DEVICE=double0 # so that a real device changes nothing

outcome() { # RESOURCE PATTERN
    expect 0 mpiexec -n 2 exhaust "$1"
    lines 2 "$2"
}

outcome descriptors '^worked$'
FARSIDE_NODES=2 outcome descriptors 'ulimit -n'
for nodes in 1 2; do
    FARSIDE_NODES=$nodes outcome memory 'MPI_ERR_NO_MEM.*ulimit -v'
    (($(</proc/sys/vm/max_map_count) > 2000000)) ||
        FARSIDE_NODES=$nodes outcome mappings 'MPI_ERR_NO_MEM.*vm.max_map_count'
done

# Wherever in the job's life the descriptors run out, it ends, and says so.
for limit in {7..18}; do
    output=$(FARSIDE_NODES=2 timeout "$FAILURE_SECONDS" \
        mpiexec -n 3 window_probe 100 : prlimit --nofile="$limit" window_probe 100 2>&1)
    status=$?
    [[ $status == 0 || ($status != 124 && $output == *'ulimit -n'*) ]] ||
        fail "status $status with $limit descriptors"
done
((status == 0)) || fail "$limit descriptors were not enough"

#!/bin/bash
# The examples get their answers alone, on one node and across nodes.
source tests/cli/check.bash

for job in 1:1 2:1 3:1 3:2; do
    ranks=${job%:*}
    export FARSIDE_NODES=${job#*:}
    expect 0 mpiexec -n "$ranks" "$BUILD/examples/halo"
    lines 1 "on $ranks ranks, 0 wrong cells"
    expect 0 mpiexec -n "$ranks" "$BUILD/examples/hash_table"
    lines 1 "on $ranks ranks, 0 wrong counts"
    expect 0 mpiexec -n "$ranks" "$BUILD/examples/work_stealing"
    lines 1 "1000 tasks on $ranks ranks, .* 78498 primes: right"
    expect 0 mpiexec -n "$ranks" "$BUILD/examples/pipeline"
    lines 1 "on $ranks ranks, edit distance [0-9]+: right"
done

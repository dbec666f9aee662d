#!/bin/bash
# farside-bench runs what was chosen, reports it in each format, and notices wrong data.
source tests/cli/check.bash

bench() { mpiexec -n "${RANKS:-2}" farside-bench --time 0.01 "$@"; }
figures='( +[0-9.]+){4}$'

expect 0 bench
lines 1 '^Farside .* 2 ranks, thread level single$'
lines 16 "^latency +(put|get) +(allocate|create) +flush +sm +[0-9]+$figures"

# Every test and operation, then every window and sync mode, and then a rank that only looks on.
expect 0 bench --tests all --operations all --windows create --sizes 24
lines 51 ' create '
lines 1 'thread level multiple$'
expect 0 bench --tests latency,contention,halo,creation --windows all --sync all --sizes 8
lines 100 ' sm '
RANKS=3 FARSIDE_NODES=2 FARSIDE_OSC=pt2pt expect 0 \
    bench -t bidirectional,contention,gups,halo -o put,accumulate,compare-and-swap -w shared,dynamic -y pscw -s 8
lines 7 ' dynamic +pscw +pt2pt '
lines 1 'skipping shared windows: the ranks are on several nodes'

expect 0 bench --format ' CSV' --tests Strided --operations 'GET_accumulate, Put' --windows=alloc_mem \
    --sync Lock_All --sizes '8:64:4, 1.5 KiB,2kb'
lines 1 '^test,operation,window,sync,component,bytes,median_us,p99_us,mb_per_s,mops_per_s,samples,batch$'
lines 8 '^strided,(put|get-accumulate),alloc-mem,lock-all,sm,(8|32|1536|2048)(,[0-9.]+){6}$'
# The median is at most the 99th percentile, and the two rates agree.
# shellcheck disable=SC2016
expect 0 awk -F , 'NR > 1 && ($7 > $8 || ($9 / $10 / $6 - 1) ^ 2 > 0.02 ^ 2) { exit 1 }' <<<"$output"

expect 0 bench --format json --tests latency,creation --sizes 8
lines 1 '^\{"library": "Farside .*", "ranks": 2, "thread_level": "single", "results": \[$'
lines 1 '^  \{"test": "latency", "operation": "put", .* "bytes": 8, "median_us": [0-9.]+, .*\}$'
lines 5 '^ ,\{.*\}$'
lines 2 '"creation", "operation": null, .*"mb_per_s": null'
lines 1 '^\]\}$'

# Which way each operation took.
FARSIDE_NODES=2 LD_LIBRARY_PATH=$BUILD/tests/verbs-double expect 0 \
    bench --paths --windows create --operations put,accumulate --sizes 1K,512K
lines 1 'Mop/s +NIC % +target % +hits %$'
lines 1 '^latency +put .* 1024 .* 100 +0 +-$'
lines 1 '^latency +put .* 524288 .* 100 +0 +[0-9]+$'
lines 2 '^latency +accumulate .* 0 +100 +(-|[0-9]+)$'

# Only a terminal is shown the progress.
expect 0 script -qec 'mpiexec -n 2 farside-bench --time 0.01 --sizes 8 >/dev/null' /dev/null
lines 1 '\[1/4\] latency put allocate flush 8.*\[4/4\] latency get create flush 8'

notices() { # FAULT TEST OPERATION
    TEST_FAULT=$1 expect 1 mpiexec -n 2 faulty_bench --time 0.01 -w allocate -s 256 -t "$2" -o "$3"
    lines 1 "^farside-bench: wrong data in $2"
    lines 0 "^$2 "
}
notices short-put bandwidth put
notices short-put halo put
notices short-put pingpong-flag put
notices ignored-gaps strided put
notices short-get latency get
notices short-get creation get
notices lost-accumulate latency accumulate
notices lost-accumulate gups accumulate
notices no-fetch latency fetch-and-op
notices no-fetch contention fetch-and-op
notices false-swap latency compare-and-swap

refuses() { # MESSAGE ARGUMENT...
    expect 2 bench "${@:2}"
    lines 1 "^farside-bench: $1"
}
refuses 'there is no test "speed"; the choices are latency, bandwidth, .*creation' --tests speed
refuses 'the list of windows is empty' --windows ,
refuses 'there is no format "xml"' -f xml
for size in 12 0 -8 2G 8X nan; do refuses "a size must be a multiple of 8 .* not \"$size\"" --sizes "$size"; done
refuses 'the range from 64 to 8 bytes is empty' --sizes 64:8
refuses "a range's factor must be a number from 2" --sizes 8:64:1
refuses '--threads must be a whole number' --threads 1.5
refuses '--time must be a number' --time soon
refuses '--sizes needs a value' --sizes
refuses 'unknown option --fast' --fast
refuses '"get" belongs to no option' -o put get
refuses 'skipping the test busy: it has none of the chosen sync modes' -t busy -y fence
RANKS=1 refuses 'this needs two ranks'

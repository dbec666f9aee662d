#!/bin/bash
# farside-bench-pattern runs what its arguments describe, notices wrong bytes, and names mistakes.
source tests/cli/check.bash

bench() { mpiexec -n "${RANKS:-2}" farside-bench-pattern --time 0.01 "$@"; }
timed='^ +[0-9]+\.[0-9]{4}  '

# Each layout's datatype and its list of blocks agree, on either side.
layouts=(contiguous vector:4:9 resized:3 transposed:6 nested:2:3 struct:1 struct:8 tile:6:10
    {x,y,z}-face:4:5 interior:3:4 {indexed,shuffled}-block:2:7 indexed:5:3)
expect 0 bench "${layouts[@]/#/type=record,elements=48,calls=2,origin=vector:3:4,target=}" \
    "${layouts[@]/#/op=get-accumulate:max,type=short,elements=48,origin=}"
lines $((2 * ${#layouts[@]})) "$timed"

# A ring, and then a rank that only looks on.
RANKS=3 expect 0 bench op=compare-and-swap,type=int,calls=5,origins=all,sync={lock,pscw,fence} \
    op=accumulate,sync={flush-local,request,lock-shared,lock-all},target-state=computes sync={pscw,fence}
lines 9 "$timed"

notices() { # FAULT PATTERN BUFFER
    TEST_FAULT=$1 expect 1 mpiexec -n 2 faulty_pattern --time 0.01 "$2" op=get-accumulate
    lines 1 "^ +wrong  $2$"
    lines 1 "${timed}op=get-accumulate$"
    lines 1 "^farside-bench-pattern: rank [01]: word [0-9]+ of the $3 is "
}
notices short-put type=int8,elements=100 window
notices long-put type=int8,elements=100 window
notices only-first-put elements=100 window
notices ignored-gaps elements=8,target=vector:2:3 window
notices short-get op=get,elements=100 'fetched data'
notices lost-accumulate op=accumulate,calls=4 window
notices no-fetch op=fetch-and-op 'fetched data'
notices false-swap op=compare-and-swap,type=int64,calls=4 window

expect 1 bench --time 60000 --limit 1 op=put
[[ $output == *"over the time limit"* ]] || fail "the limit is not named"

expect 0 bench --help
lines 1 '^  vector +:BLOCK:STRIDE$'

refuses() { # MESSAGE ARGUMENT...
    expect 2 bench "${@:2}"
    lines 1 "^farside-bench-pattern: $1"
    lines 0 "$timed"
}
refuses 'no pattern is given'
refuses 'there is no key "size"; the choices are window, .* \(in size=8\)$' op=put size=8
refuses '"put" is not KEY=VALUE' put
refuses 'there is no layout "spiral"' target=spiral
refuses 'vector takes 2 numbers' target=vector:4
refuses 'vector needs a multiple of 4 elements, not 6' elements=6,target=vector:4:8
refuses 'the blocks of tile overlap' elements=8,origin=tile:4:3
refuses 'x-face spans too many elements' elements=4096,target=x-face:64:16000000
refuses 'a buffer would be larger than 1 GiB' elements=1000000,calls=1000
refuses 'calls must be a number from 1' calls=0
refuses 'origins must be one or all, not "two"' origins=two
refuses 'get takes no reduction' op=get:sum
refuses 'this accumulate does not apply to type complex' op=accumulate:max,type=complex
refuses 'no-op needs an operation that fetches' op=accumulate:no-op
refuses 'fetch-and-op moves one element' op=fetch-and-op,elements=2
refuses 'fetch-and-op has no form with a request' op=fetch-and-op,sync=request
refuses 'a target that computes needs one origin' target-state=computes,sync=fence
refuses 'unknown option --fast' --fast op=put
FARSIDE_NODES=2 refuses 'a shared window needs all ranks on one node' window=shared
RANKS=1 refuses 'this needs two ranks' op=put

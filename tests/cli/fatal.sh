#!/bin/bash
# An error that ends the job names the program's line, its callers, and the window.
source tests/cli/check.bash
source=tests/cli/mistaken.c
readonly ERR_TRUNCATE=15 ERR_RMA_RANGE=48

ends() { expect "$1" timeout 20 mpiexec -n 2 "${@:2}"; }

ends $ERR_RMA_RANGE mistaken named
lines 1 '^farside\[0\] MPI_Put: MPI_ERR_RMA_RANGE: '
lines 1 '^farside\[0\]   on window "halo %s"$'
places 1 "^farside\[0\]   called at $(line_of $source put) in put_at"
places 1 "^farside\[0\]   from $(line_of $source outer) in "
lines 0 'libc\.so|_start|libmpi_abi'

ends $ERR_RMA_RANGE mistaken unnamed
places 1 "^farside\[0\]   on an unnamed window made at $(line_of $source allocate)$"

ends $ERR_TRUNCATE mistaken truncate
lines 1 '^farside\[0\]   on communicator "rows"$'
places 1 "^farside\[0\]   called at $(line_of $source wait) in "

# Without debug data there are offsets, which addr2line takes.
expect 0 objcopy --strip-all "$BUILD/tests/cli/mistaken" "$scratch/stripped"
ends $ERR_RMA_RANGE "$scratch/stripped" unnamed
lines 1 'made at /.*/stripped\+0x[0-9a-f]+$'
expect 0 addr2line -e "$BUILD/tests/cli/mistaken" "$(sed -n 's/.*called at .*stripped+//p' <<<"$output")"
lines 1 "$(line_of $source put)"

# The same holds where libdw cannot be loaded.
touch "$scratch/libdw.so.1"
LD_LIBRARY_PATH=$scratch ends $ERR_RMA_RANGE mistaken unnamed
lines 2 '(made|called) at /.*/mistaken\+0x[0-9a-f]+$'

output=$(FARSIDE_VERBOSE=1 timeout 20 mpiexec -n 2 mistaken lose-memory 2>&1) && fail "the job succeeded"
grep -q '\] cma: ' <<<"$output" && skip "the last case needs cross-memory attach"
lines 1 '^farside\[0\] fatal: '
lines 1 '^farside\[0\]   on window "gone"$'
lines 1 '^farside\[0\]   called at [^ ]*mistaken'

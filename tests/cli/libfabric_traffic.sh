#!/bin/bash
# What libfabric is asked to carry, and what it may not do to the process.
source tests/cli/libfabric.bash

# Rank 0 is the only origin, so the sum over both ranks is its own.
carried() { # WHAT LEAST MOST
    local count
    count=$(grep -oE "[0-9]+ $1" <<<"$output" | awk '{ sum += $1 } END { print sum + 0 }')
    ((count >= $2 && count <= $3)) || fail "$count $1, and not $2 to $3"
}

export STRICT_COUNT=1
# Puts gather only while an earlier one is on its way.
STRICT_STALL=1 expect 0 posing_as efa job series puts
carried writes 1 2
carried injected 1 2
expect 0 posing_as cxi job series sums
carried atomics 90 100
expect 0 posing_as cxi job series swaps
carried atomics 90 100
expect 0 posing_as cxi job series products
carried atomics 0 0
STRICT_ATOMICS=0 expect 0 posing_as cxi job series sums
carried atomics 0 0
expect 0 posing_as opx job series attachments

expect 0 posing_as opx job untouched
expect 0 forcing shm job untouched
expect 0 forcing tcp job untouched

# The shim can tell: a provider that completes writes before they are delivered fails this test.
FARSIDE_MTL=tcp STRICT_FAIL=delivery expect 1 posing_as cxi job "$BUILD/tests/mpi/rma/remote_completion"
says 'memcmp'

# The rest of these routes' tests are in "make test-libfabric".
expect 0 env ROUTES=libfabric FOLDERS=mpi tests/run rma/random

#!/bin/bash
# A provider's error, a dead peer and a cut link each end the job, and the message says why.
source tests/cli/libfabric.bash

# Each waits a second for the launcher's verdict, so they run side by side.
fails_saying() { # PATTERN COMMAND...
    (
        expect 1 "${@:2}"
        says "$1"
    ) &
    checks+=($!)
}
checks=()

own_words="failed in libfabric's provider cxi: Remote I/O error \(the shim's own words\)"
STRICT_FAIL='send' fails_saying "lost rank [01]: a send $own_words" posing_as cxi probe
STRICT_FAIL='write' fails_saying "lost rank 1: a write $own_words" posing_as cxi probe
STRICT_FAIL='read' fails_saying "lost rank 1: a read $own_words" posing_as cxi probe
STRICT_FAIL='atomic' fails_saying "lost rank 1: an atomic $own_words" posing_as cxi probe
STRICT_FAIL='refuse' FARSIDE_LINK_TIMEOUT=1 \
    fails_saying 'lost rank 1: a write .*does not answer' posing_as efa probe
for check in "${checks[@]}"; do wait "$check" || exit; done

expect 137 forcing tcp job actor die-locked
lines 1 '^mpiexec: rank 1 was killed by signal 9'

# A rank that computes for longer than the limit is not taken for dead, but one behind a cut link is.
export FARSIDE_LINK_TIMEOUT=$((2 * ${TIME_FACTOR:-1}))
forcing tcp job traffic "$scratch/never" $((FARSIDE_LINK_TIMEOUT + 2)) >"$scratch/log" 2>&1 &
sleep $FARSIDE_LINK_TIMEOUT
eventually grep -q running "$scratch/log"
ip link set lo down
status=0
wait $! || status=$?
output=$(<"$scratch/log")
[[ $status == 1 ]] || fail "status $status after the link was cut"
says 'lost rank [01]: .* provider tcp.*does not answer \(see FARSIDE_LINK_TIMEOUT\)'

#!/bin/bash
# FARSIDE_HOSTILE makes each mistake show, on one node and between nodes, and spares the mended program.
source tests/cli/check.bash
mistakes=(missing-flush local-flush waited-put reused-buffer early-read other-request notice-alone)

gives() { # RESULT SCENE [mended]
    expect 0 timeout 30 mpiexec -n 2 careless "${@:2}"
    lines 1 "^$1$"
}

# This one is asleep until the library's patience ends.
FARSIDE_HOSTILE=1 timeout 30 mpiexec -n 2 careless eventual &>"$scratch/eventual" &
eventual=$!

for scene in "${mistakes[@]}"; do
    FARSIDE_HOSTILE='' gives right "$scene"
    for nodes in 1 2; do
        export FARSIDE_NODES=$nodes FARSIDE_MTL=tcp FARSIDE_OSC=
        ((nodes == 1)) || FARSIDE_OSC=pt2pt
        FARSIDE_HOSTILE=0 gives wrong "$scene"
        FARSIDE_HOSTILE=0 gives right "$scene" mended
    done
    unset FARSIDE_NODES FARSIDE_MTL FARSIDE_OSC
done

# The order follows from the seed.
orders=()
for seed in 1 2 3 98765432109876543210 1; do
    FARSIDE_HOSTILE=$seed gives right overlapping mended
    FARSIDE_HOSTILE=$seed gives 'last [0-9]+' overlapping
    orders+=("$output")
done
[[ ${orders[0]} == "${orders[4]}" ]] || fail "one seed gave two orders: ${orders[*]}"
(($(printf '%s\n' "${orders[@]}" | grep last | sort -u | wc -l) > 2)) || fail "the seeds gave ${orders[*]}"

wait $eventual || fail "a put that nothing flushed never arrived: $(<"$scratch/eventual")"
output=$(<"$scratch/eventual")
lines 1 '^right$'

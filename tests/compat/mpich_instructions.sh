#!/bin/bash
# The layer adds at most 25 instructions to a put, and to a get.
source tests/compat/compat.bash
[[ -z ${SANITIZE:-} ]] || skip "the budget is for a build without sanitizers"
[[ $(uname -m) == x86_64 ]] || skip "the budget is for x86-64"
need_mpich
readonly CALLS=6400 BUDGET=25

# The instructions of one call that are in the layer's own file.
within_budget() { # OPERATION
    expect 0 timeout 50 mpiexec --mpich-abi -n 1 valgrind -q --tool=callgrind --instr-atstart=no \
        --compress-strings=no --callgrind-out-file="$scratch/counts" \
        "$scratch/repeater" "$1" $CALLS : -n 1 "$scratch/repeater" "$1" $CALLS
    local mean
    mean=$(awk -v calls=$CALLS '
        /^ob=/ { in_layer = /libfarside_mpich/ }
        /^fn=/ { in_flush = /Win_flush/ }
        /^calls=/ { getline; next } # the next line is what the callee cost
        /^[0-9+*-]/ && in_layer && !in_flush { sum += $2 }
        END { printf "%.0f", sum / calls }' "$scratch/counts")
    echo "The layer adds $mean instructions to a $1"
    ((mean > 0 && mean <= BUDGET)) || fail "that is not within the budget of $BUDGET"
}

expect 0 mpich_cc -O2 tests/cli/repeater.c -o "$scratch/repeater"
within_budget put
within_budget get

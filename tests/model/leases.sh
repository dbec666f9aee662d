#!/bin/bash
# Spin checks every interleaving of the lease protocol for a lost update, an accumulate out of order
# and a deadlock. It finds a fault when any one safeguard is taken out.
# seconds: 240
source tests/cli/check.bash
[[ -z ${SANITIZE:-} ]] || skip "the model is the same under sanitizers"
command -v spin >/dev/null || skip "Spin is not installed"
model=$PWD/tests/model/leases.pml
cd "$scratch" || exit

search() { # DEFINITION
    expect 0 spin -D"$1" -a "$model"
    expect 0 cc -O0 -w -DSAFETY -o pan pan.c
    output=$(./pan -m100000 -w24)
}

search EVERYTHING
lines 1 'errors: 0$'
lines 0 'Search not completed|depth too small'
grep 'states, stored' <<<"$output"

for safeguard in STRIPE DRAINING COUNT_OF_ISSUERS VOIDING AWAITING_MESSAGES; do
    search WITHOUT_$safeguard
    lines 1 '^pan:1: assertion violated'
done

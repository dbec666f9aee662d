#!/bin/bash
# The fast paths keep their budgets of instructions. Counts repeat where times do not.
source tests/cli/check.bash
[[ -z ${SANITIZE:-} ]] || skip "the budgets are for a build without sanitizers"
[[ $(uname -m) == x86_64 ]] || skip "the budgets are for x86-64"
readonly CALLS=6400

# The mean of a function's calls, with all that it calls. A burst reaches the verbs provider
# only at its flush.
within() { # BUDGET FUNCTION OPERATION
    expect 0 timeout 50 mpiexec -n 1 valgrind -q --tool=callgrind --instr-atstart=no \
        --callgrind-out-file="$scratch/counts" --toggle-collect="PMPI_$2" \
        repeater "$3" $CALLS : -n 1 repeater "$3" $CALLS
    local mean
    mean=$(awk -v calls=$CALLS '/^totals:/ { printf "%.0f", $2 / calls }' "$scratch/counts")
    echo "MPI_$2${FARSIDE_OSC:+ on $FARSIDE_OSC}: $mean instructions"
    ((mean > 0 && mean <= $1)) || fail "that is not within the budget of $1"
}

within 60 Put put
within 60 Get get
within 25 Win_flush flush
within 90 Fetch_and_op fetch-and-op
FARSIDE_OSC=rdma LD_LIBRARY_PATH=$BUILD/tests/verbs-double within 150 Put put

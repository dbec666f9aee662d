#!/bin/bash
# The fast paths keep their budgets of instructions. Counts repeat where times do not.
source tests/cli/check.bash
[[ -z ${SANITIZE:-} ]] || skip "the budgets are for a build without sanitizers"
[[ $(uname -m) == x86_64 ]] || skip "the budgets are for x86-64"
readonly CALLS=6400
export TEST_ROUNDS=$CALLS

count() { # OPERATION BURST CALLS CALLGRIND-OPTION...
    rm -f "$scratch"/counts*
    expect 0 timeout 50 mpiexec -n 1 valgrind -q --tool=callgrind --instr-atstart=no \
        --callgrind-out-file="$scratch/counts" "${@:4}" repeater "$1" "$3" "$2" : -n 1 repeater "$1" "$3" "$2"
}

judge() { # BUDGET WHAT COUNT
    echo "$2: $3 instructions"
    (($3 > 0 && $3 <= $1)) || fail "that is not within the budget of $1"
}

# The mean of a function's calls, with all that it calls but the verbs provider.
within() { # BUDGET FUNCTION OPERATION BURST
    count "$3" "$4" $CALLS --toggle-collect="PMPI_$2" --compress-strings=no
    judge "$1" "MPI_$2${FARSIDE_OSC:+ in a burst on $FARSIDE_OSC}" "$(awk -v calls=$CALLS '
        /^totals:/ { sum += $2 }
        /^cfn=/ { is_provider = /=post_send$/ }
        /^calls=/ { getline; if (is_provider) sum -= $2 }
        END { printf "%.0f", sum / calls }' "$scratch/counts")"
}

# From the entry of a call that has no company, to that of the provider's ibv_post_send.
reaches_provider() { # BUDGET FUNCTION OPERATION
    count "$3" 1 1 --zero-before="PMPI_$2" --dump-before=post_send
    judge "$1" "MPI_$2 up to the verbs provider" "$(awk '/^totals:/ { print $2 }' "$scratch/counts.1")"
}

within 60 Put put 32
within 60 Get get 32
within 25 Win_flush put 1
within 90 Fetch_and_op fetch-and-op 32
export FARSIDE_OSC=rdma LD_LIBRARY_PATH=$BUILD/tests/verbs-double DOUBLE_PROFILE=connectx6
within 150 Put put 32
reaches_provider 100 Put put
reaches_provider 150 Fetch_and_op fetch-and-op

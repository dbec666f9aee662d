#!/bin/bash
# The seeded model test is clean under the checker, and is caught without one of its barriers.
# seconds: 120
source tests/cli/checker.bash
[[ -z ${SANITIZE:-} ]] || skip "this needs a library without sanitizers"
export TEST_ROUNDS=${TEST_ROUNDS:-3}

expect 0 cc -I"$BUILD/include" -c tests/checked/omit.c -o "$scratch/omit.o"
expect 0 mpicc --check -O1 -D_GNU_SOURCE tests/mpi/rma/random.c "$scratch/omit.o" -o "$scratch/random"
checked 0 4 "$scratch/random"
lines 0 farside
FARSIDE_NODES=2 checked 0 4 "$scratch/random"
lines 0 farside
for epoch in ${TEST_OMITTED:-2}; do
    TEST_OMIT=$epoch TEST_MEETING=$scratch/meeting$epoch checked $FOUND 4 "$scratch/random"
    grep -qE '^farside\[[0-9]\] race: .*random.c:[0-9]+ and .*random.c:[0-9]+' <<<"$output" || fail "no lines"
done

#!/bin/bash
# The ranks' output arrives whole and in time, and its loss is never silent.
# shellcheck disable=SC2016 # the ranks' shells expand these
source tests/cli/check.bash

for ranks in 1 3; do
    expect 137 mpiexec -n $ranks launched crash
    lines $ranks '^before MPI_Init$'
    lines $ranks '^rank . is about to crash'
done
expect 137 env -u PYTHONUNBUFFERED mpiexec --tag-output python3 -c 'import os; print("last"); os.kill(os.getpid(), 9)'
lines 1 '^\[0\] last$'

# Rank 0 gets its answer only once its prompt and rank 1's progress bar have shown.
mkfifo "$scratch/answer"
exec {answer}<>"$scratch/answer"
mpiexec --tag-output sh -c 'printf "Size? "; read -r size; touch "$0"; echo "$size"' "$scratch/answered" : \
    sh -c 'until [ -e "$0" ]; do printf . >&2; sleep 0.02; done' "$scratch/answered" <&$answer &>"$scratch/log" &
eventually grep -q '^\[0\] Size? ' "$scratch/log"
eventually grep -q '^\[1\] \.\.' "$scratch/log"
echo 42 >&$answer
wait $! || fail "status $?"
output=$(<"$scratch/log")
lines 1 '^\[0\] (Size\? )?42$'
lines 0 '^[^[]|.\['

# Lines stay whole behind a slow reader, on both streams, and all of them arrive.
output=$(mpiexec -n 4 sh -c 'yes "rank $PMI_RANK writes whole lines" | head -n 20000 >&$((1 + PMI_RANK % 2))' 2>&1 |
    { sleep 1 && cat; }) || fail "status $?"
lines 80000 '^rank [0-3] writes whole lines$'
head -c 3000000 /dev/urandom >"$scratch/bytes"
mpiexec cat "$scratch/bytes" : true | cmp - "$scratch/bytes" || fail "binary output was changed"

expect 1 sh -c 'mpiexec echo result : true >/dev/full'
lines 1 "^mpiexec: cannot write the ranks' output: No space left on device$"
expect 1 sh -c 'mpiexec sh -c "echo warning >&2" : true 2>/dev/full'
if [[ ${SANITIZE:-} == thread ]]; then
    echo "skipped the limit on file size: ThreadSanitizer writes a file of its own before main"
else
    expect 1 sh -c 'ulimit -f 0; mpiexec echo result : true >"$0"' "$scratch/log"
    lines 1 'File too large'
fi
expect 141 timeout "$FAILURE_SECONDS" bash -o pipefail -c 'mpiexec -n 2 yes | head -n 1'

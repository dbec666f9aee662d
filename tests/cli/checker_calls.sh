#!/bin/bash
# The checker finds each kind of mistake in a program's calls, and none once it is mended.
source tests/cli/checker.bash
source=tests/checked/calls.c
readonly ERR_ARG=13
expect 0 mpicc -g $source -o "$scratch/calls"

plays 3 "$scratch/calls" $source
FARSIDE_NODES=3 FARSIDE_MTL=tcp FARSIDE_OSC=pt2pt plays 3 "$scratch/calls" $source
FARSIDE_NODES=2 FARSIDE_NIC_ATOMICS_AFTER=1 LD_LIBRARY_PATH=$BUILD/tests/verbs-double \
    plays 3 "$scratch/calls" $source
FARSIDE_HOSTILE=1 plays 3 "$scratch/calls" $source

# A finding says where, who, and what would order them; and the report has it too.
FARSIDE_REPORT=$scratch/report.html checked $FOUND 3 "$scratch/calls"
output=$(grep -A7 -E "race: .*$(line_of $source interleaved | head -n 1) " <<<"$output")
lines 1 '^  bytes 16 to 8179 of window "stage", on rank 2$'
lines 2 '^  rank [01]: MPI_Put writes them, at .*calls.c:[0-9]+ in interleaved$'
output=$(cat "$scratch/report.html")
lines 1 'MPI_MODE_NOPUT, but MPI_Put'
lines 0 'window "stage"'
expect 0 python3 -c 'import json, sys
kinds = [each["kind"] for each in json.load(open(sys.argv[1]))["findings"]]
print(kinds.count("race"), kinds.count("warning"))' "$scratch/report.json"
lines 1 '^26 2$'

# A program that gives up on wrong data still hears why.
TEST_ABORT=1 checked 3 3 "$scratch/calls"
lines 1 '^farside\[1\] race: MPI_Put at .* and MPI_Get at'

# ---- Suppressions, as people save them
suppressing() { # STATUS TEXT
    printf '%b' "$2" >"$scratch/quiet"
    FARSIDE_CHECK_SUPPRESS=$scratch/quiet checked "$1" 3 "$scratch/calls"
}
suppressing $FOUND "\xef\xbb\xbf  Ticket_LOCK \r\n\r\n# known\r\nrace: no_p* # two\r\n$(line_of $source scan | sed -n '1s/.*\*//p')"
lines 1 '^farside\[0\] check: 22 findings and 2 warnings$'
suppressing 0 'checked/calls.c\n'
lines 0 farside
suppressing $ERR_ARG '\xff\xfec\0a\0'
(($(grep -c 'has a zero byte; save it as plain text' <<<"$output") > 0)) || fail "no reason"
FARSIDE_CHECK_SUPPRESS=$scratch/absent checked $ERR_ARG 1 "$scratch/calls"
lines 1 'cannot read .*/absent, which FARSIDE_CHECK_SUPPRESS names: No such file'

# ---- A job that is checked only in part is refused, and does not hang.
expect 1 timeout 30 mpiexec -n 1 env FARSIDE_CHECK=1 "$scratch/calls" : -n 2 "$scratch/calls"
(($(grep -c 'runs under the checker, and this rank does not' <<<"$output") > 0)) || fail "no reason"

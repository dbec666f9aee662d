#!/bin/bash
# Options, output and binding.
# shellcheck disable=SC2016 # the ranks' shells expand these
source tests/cli/check.bash

expect 0 actor
lines 1 'rank 0 of 1'
expect 0 mpirun -np 2 --oversubscribe --allow-run-as-root actor : -n 1 actor
lines 2 'rank [01] of 3 in application 0'
lines 1 'rank 2 of 3 in application 1'
expect 0 mpiexec -n 64 actor
lines 64 'of 64'

expect 0 mpiexec -x A=1 -genv B 2 -env C 3 -wdir / sh -c 'echo "$A$B$C $PWD"' : sh -c 'echo "$A$B$C"'
lines 1 '^123 /$'
lines 1 '^12$'

expect 0 mpiexec -n 3 --tag-output sh -c 'printf "one "; sleep 0.1; echo "line $PMI_RANK"; cat' <<<input
lines 3 '^\[([012])\] one line \1$'
lines 1 input
lines 1 '^\[0\] input$'
expect 0 mpiexec -n 4 sh -c 'yes "rank $PMI_RANK writes whole lines" | head -n 20000'
lines 80000 '^rank [0-3] writes whole lines$'
expect 0 sh -c 'mpiexec -n 2 sh -c "echo out; echo err >&2; printf end" 2>/dev/null'
lines 0 err
lines 2 out
[[ $output == *end ]] || fail "an unfinished line was lost"

cpus=$(nproc)
expect 0 mpiexec -n "$cpus" grep Cpus_allowed_list /proc/self/status
[[ $(sort -u <<<"$output" | wc -l) == "$cpus" ]] || fail "ranks share CPUs"
expect 0 mpiexec -n "$cpus" --bind-to none nproc
lines "$cpus" "^$cpus$"
expect 0 mpiexec -n $((cpus + 1)) nproc
lines $((cpus + 1)) "^$cpus$"

expect 0 mpiexec --help
lines 1 '^Usage'
expect 0 mpiexec --version
lines 1 Farside
expect 2 mpiexec -n 0 true
expect 2 mpiexec -n 2
expect 2 mpiexec --bind-to rack true
expect 2 mpiexec --frobnicate true
lines 1 'unknown option --frobnicate'
expect 2 mpiexec --map-bye core true
lines 1 'unknown option --map-bye; the nearest is --map-by,'
expect 2 mpiexec -pnp 2 true
lines 1 'the nearest is -(np|ppn),'
expect 2 mpiexec --tag-output=yes true
expect 2 mpiexec --mca btl
lines 1 'needs a name and a value'
expect 2 mpiexec -n 2 --stdin 2 true
expect 2 mpiexec --timeout soon true
lines 1 'timeout needs a number .* not "soon"'
expect 0 mpiexec -NP=' 2 ' --Bind_To=NONE --tag --oversub -- echo text
lines 2 '^\[[01]\] text$'

expect 0 mpiexec -n 2 sh -c 'echo "$FARSIDE_RANK $FARSIDE_LOCAL_RANK/$FARSIDE_LOCAL_SIZE"; exec actor'
lines 2 '^([01]) \1/2$'
lines 0 warning

# A file of programs, as an editor on Windows saves it. Its text is never run by a shell.
printf '\xef\xbb\xbf# two programs\r\n-genv A "a  b"\r\n\r\n -n 2 printenv A # both :\r\n: -n 1 \\\r\n\techo $(id) ;' \
    >"$scratch/programs"
expect 0 mpiexec -configfile "$scratch/programs" -l
lines 2 '^\[[01]\] a  b$'
lines 1 '^\[2\] \$\(id\) ;$'
printf -- '-n 1 true\n-n two true\n' >"$scratch/programs"
expect 2 mpiexec -configfile "$scratch/programs"
lines 1 'programs, line 2: -n needs a number'
echo "-configfile $scratch/programs" >"$scratch/programs"
expect 2 mpiexec -configfile "$scratch/programs"
expect 2 mpiexec -configfile /dev/null
lines 1 'names no program'

expect 0 mpiexec --output-filename "$scratch/100%r done" echo text
expect 0 cat "$scratch/100%r done/1/rank.0/stdout"
lines 1 '^text$'
expect 1 mpiexec -outfile-pattern "$scratch/programs/below" true
lines 1 'cannot write the output to .*below: Not a directory'

expect 0 mpiexec -v printenv FARSIDE_VERBOSE
lines 1 ^1$

#!/bin/bash
# After SIGTERM the ranks have time to save their state, and the launcher ends whatever its output's
# reader does. The jobs mostly sleep, so they run side by side.
# shellcheck disable=SC2016 # the ranks' shells expand these
source tests/cli/check.bash
PATH=$PWD/tests/cli:$PATH
declare -A job
trap 'jobs -pr | xargs -r kill -s KILL; rm -rf "$scratch"' EXIT

both_ready() { [[ $(grep -cs ready "$scratch/$1") == 2 ]]; }
has_ended() { ! grep -qs '^State:.[^Z]' "/proc/$1/status"; }

terminate() { # NAME ARGUMENT...
    mpiexec -n 2 "${@:2}" &>"$scratch/$1" &
    job[$1]=$!
    eventually both_ready "$1"
    kill -s TERM $!
}

ends() { # NAME [STATUS]
    local status=0
    eventually has_ended "${job[$1]}"
    wait "${job[$1]}" || status=$?
    output=$(<"$scratch/$1")
    [[ $status == "${2:-143}" ]] || fail "status $status from $1"
}

terminate plain launched save 3
terminate shell sh -c 'launched save 2; true'
terminate detached closing-wrapper --detach launched save 2
terminate impatient -x FARSIDE_GRACE_SECONDS=' 1' closing-wrapper --detach launched save 600
FARSIDE_GRACE_SECONDS=600 terminate twice launched save 600

# Nobody reads this pipe. One job is still writing when the signal comes, and one has ended.
mkfifo "$scratch/pipe"
exec {pipe}<>"$scratch/pipe"
mpiexec -n 2 sh -c 'touch "$0"; exec yes' "$scratch/writing" 1>&$pipe 2>&1 &
job[writing]=$!
eventually test -e "$scratch/writing"
sleep 0.3
mpiexec -n 2 sh -c 'echo result; touch "$0"' "$scratch/done" 1>&$pipe 2>"$scratch/ended" &
job[ended]=$!
eventually test -e "$scratch/done"
sleep 0.3
kill -s TERM "${job[writing]}" "${job[ended]}" "${job[twice]}"
ends writing
ends ended
lines 1 'output is lost, because nobody reads it'

for name in plain shell detached; do
    ends $name
    lines 2 'has saved'
done
for name in impatient twice; do
    ends $name
    lines 0 'has saved'
done

FARSIDE_GRACE_SECONDS=soon expect 2 mpiexec true
lines 1 'FARSIDE_GRACE_SECONDS is "soon"'

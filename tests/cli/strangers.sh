#!/bin/bash
# A job on one host listens on loopback only, and stray connections do not disturb it.
source tests/cli/check.bash
isolate --net # the job's are then the only sockets in sight
ip link set lo up || exit

FARSIDE_NODES=2 FARSIDE_MTL=tcp FARSIDE_OSC=pt2pt mpiexec -n 2 traffic "$scratch/stop" \
    >"$scratch/log" 2>&1 &
job=$!
eventually grep -q running "$scratch/log"

expect 0 ss -Hltn
lines 2 .
lines 2 ' 127\.0\.0\.1:[0-9]+ '
mapfile -t ports < <(grep -oP '127\.0\.0\.1:\K\d+' <<<"$output")

is_dropped_unanswered() { # DESCRIPTOR
    local status=0 answer=
    read -r -t 10 -N 1 -u "$1" answer 2>/dev/null || status=$?
    [[ $status == 1 && -z $answer ]] || fail "a stranger was answered or kept: status $status"
}

for port in "${ports[@]}"; do
    exec {garbage}<>"/dev/tcp/127.0.0.1/$port"
    printf 'GET / HTTP/1.1\r\nHost: localhost\r\n\r\n' >&"$garbage"
    is_dropped_unanswered "$garbage"

    # Well formed, from either rank to the other, but with the wrong key.
    for ranks in '\0\0\0\0\1\0\0\0' '\1\0\0\0\0\0\0\0'; do
        exec {forged}<>"/dev/tcp/127.0.0.1/$port"
        printf '0123456789abcdef%b' "$ranks" >&"$forged"
        is_dropped_unanswered "$forged"
    done

    printf half >"/dev/tcp/127.0.0.1/$port"
    exec {silent}<>"/dev/tcp/127.0.0.1/$port"
    is_dropped_unanswered "$silent"
    # shellcheck disable=SC2034 # held open until the job has ended
    for _ in {1..300}; do exec {crowd}<>"/dev/tcp/127.0.0.1/$port"; done
done

touch "$scratch/stop"
wait $job || fail "the job ended with status $?: $(<"$scratch/log")"

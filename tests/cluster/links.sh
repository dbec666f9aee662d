#!/bin/bash
# Choosing among a host's addresses, and telling a cut link from a busy peer.
source tests/cluster/hosts.bash

launch=(timeout 60 mpiexec.hydra -hosts 'host1,host2' -n 2)
probe() { "${launch[@]}" "$BUILD/tests/cli/window_probe" 100; }

# A second network between two hosts, with IPv6 alone. The launcher stays on the first.
ip -n host1 link add fast type veth peer name fast netns host2
for number in 1 2; do
    ip -n host$number address add fd00::$number/64 dev fast nodad
    ip -n host$number link set fast up
done
eventually links_are_up
sent_on_fast() { on-host host1 cat /sys/class/net/fast/statistics/tx_bytes; }
FARSIDE_TCP_INTERFACE=' Fast' expect 0 "${launch[@]}" "$BUILD/tests/cli/window_probe" 1000000
(($(sent_on_fast) > 1000000)) || fail "the data did not take the chosen interface"
FARSIDE_TCP_INTERFACE=absent expect 16 probe
[[ $output == *'no running interface named absent'* ]] || fail "no reason was given"

export FARSIDE_TCP_INTERFACE=fast FARSIDE_LINK_TIMEOUT=2
touch "$scratch/stop"
expect 0 "${launch[@]}" "$BUILD/tests/cli/traffic" "$scratch/stop" 8

"${launch[@]}" "$BUILD/tests/cli/traffic" "$scratch/never" >"$scratch/log" 2>&1 &
job=$!
eventually grep -q running "$scratch/log"
ip -n host2 address flush dev fast scope global
status=0
wait $job || status=$?
output=$(<"$scratch/log")
[[ $status == 1 && $output == *'lost rank '[01]': Connection timed out'* ]] ||
    fail "status $status after the link was cut"
unset FARSIDE_TCP_INTERFACE FARSIDE_LINK_TIMEOUT

# Addresses that look closest, and lead nowhere: one that both hosts have, as on a container
# bridge, and a pair on networks that are not joined.
ip -n host1 link del fast
for number in 1 2; do
    ip -n host$number link add island up type veth peer name shore
    ip -n host$number link set shore up
    ip -n host$number address add 172.17.0.1/16 dev island
    ip -n host$number address add 192.168.0.$((number + 1))/24 dev island
done
eventually links_are_up
expect 0 probe
lines 1 '^pt2pt$'

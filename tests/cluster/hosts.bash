#!/bin/bash
# Makes a cluster: host1 to host3, each a network namespace with its own name, on one bridge. The
# script itself becomes the head node, in namespaces of its own, so that nothing reaches the real
# network and no process outlives it.
source tests/cli/check.bash
isolate --net --mount --uts --pid --fork --kill-child --mount-proc
PATH=$PWD/tests/cluster:$PATH:/usr/sbin:/sbin
# shellcheck disable=SC2034 # for the scripts that read this one
hosts=(host1 host2 host3)

add_host() { # NUMBER
    ip netns add "host$1"
    ip link add "port$1" master switch up type veth peer name eth0 netns "host$1"
    ip -n "host$1" address add "10.0.0.$1/24" dev eth0
    ip -n "host$1" link set eth0 up
    ip -n "host$1" link set lo up
    echo "10.0.0.$1 host$1" >>"$scratch/hosts"
}

make_cluster() (
    set -e
    mount -t tmpfs run /run
    ip link set lo up
    ip link add switch up type bridge
    ip address add 10.0.0.254/24 dev switch
    hostname head
    printf '127.0.0.1 localhost\n10.0.0.254 head\n' >"$scratch/hosts"
    for number in 1 2 3; do add_host $number; done
    mount --bind "$scratch/hosts" /etc/hosts
)

make_cluster
[[ -e /run/netns/host3 ]] || fail "cannot make the hosts"

# The kernel takes up to a second to notice a new link.
links_are_up() { ! ip -all netns exec ip -brief link | grep -v '^lo ' | grep -qE ' (DOWN|LOWERLAYERDOWN|UNKNOWN) '; }
eventually links_are_up
export HYDRA_LAUNCHER=rsh HYDRA_LAUNCHER_EXEC=$PWD/tests/cluster/on-host

# What a launcher must do, given as the command that takes "-n RANKS PROGRAM" and deals ranks out
# to the three hosts.
check_start_and_end() { # COMPONENT COMMAND...
    local launch=("${@:2}") act status
    FARSIDE_VERBOSE=1 expect 0 timeout 60 "${launch[@]}" -n 3 "$BUILD/tests/cli/window_probe" 100
    lines 3 "boot: selected $1"
    lines 3 'mtl: selected tcp'
    lines 1 '^pt2pt$'
    expect 0 timeout 60 "${launch[@]}" -n 5 "$BUILD/tests/cli/launched" place
    lines 4 '^rank ([03] .*2 on the node of rank 0|[14] .*2 on the node of rank 1)$'
    lines 5 'of application 0:'

    for act in die die-locked leave abort; do
        status=0
        output=$(timeout $((2 * FAILURE_SECONDS)) "${launch[@]}" -n 4 "$BUILD/tests/cli/actor" $act 2>&1) || status=$?
        [[ $status != 0 && $status != 124 ]] || fail "status $status after a rank's $act"
        eventually no_process actor
    done
}

check_launcher() { # COMPONENT COMMAND...
    check_start_and_end "$@"
    LAUNCHER=${*:2} FOLDERS=mpi ROUTES=cluster tests/run rma/ mpi/messages || exit
}

no_process() { ! grep -qsE "^[0-9]+ \($1\) [^Z]" /proc/[0-9]*/stat; }

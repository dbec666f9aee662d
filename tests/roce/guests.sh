#!/bin/bash
# RDMA between two kernels: two guests with soft-RoCE, on two virtual cables. Each has a first
# device that leads nowhere, so the job has to find the other two, and stripes large transfers over
# them. Hydra runs in the first guest. This script is also what each guest runs.
# seconds: 600
set -uo pipefail

join_cables() { # NUMBER
    hostname "guest$1"
    for cable in 0 1; do
        ip address add "10.0.$cable.$1/24" dev eth$cable && ip link set eth$cable mtu 9000 up &&
            rdma link add cable$cable type rxe netdev eth$cable || exit
    done
}

packets_on() { # DEVICE
    sleep 0.1 # the kernel caches the counters
    cat "/sys/class/infiniband/$1/ports/1/hw_counters/sent_pkts"
}

case ${1:-} in
on-guest) # on-guest HOST COMMAND...: Hydra's way to start its proxies
    [[ $2 == 10.0.0.1 ]] && exec sh -c "${*:3}"
    until exec 3<>"/dev/tcp/$2/22"; do sleep 1; done 2>/dev/null
    echo "${*:3}; exit" >&3
    exec cat <&3
    ;;
second)
    join_cables 2
    exec busybox nc -ll -p 22 -e /bin/sh
    ;;
first)
    join_cables 1
    printf '#!/bin/sh\nexec %q on-guest "$@"\n' "$PWD/$0" >/run/on-guest
    chmod +x /run/on-guest
    export HYDRA_LAUNCHER=rsh HYDRA_LAUNCHER_EXEC=/run/on-guest
    launch=(mpiexec.hydra -localhost 10.0.0.1 -hosts '10.0.0.1,10.0.0.2')
    "$BUILD/bin/farside-info" | grep -E '^  rxe0 port 1 .*; cable0 port 1 ' || exit
    source tests/cli/check.bash
    FARSIDE_VERBOSE=1 expect 0 timeout -k 5 120 "${launch[@]}" -n 4 "$BUILD/tests/cli/all_to_all"
    lines 4 'verbs: using cable0 port 1'
    lines 1 '^rdma, '
    expect 0 timeout -k 5 120 "${launch[@]}" -n 2 "$BUILD/bin/farside-doctor" --timeout 60
    echo "$output"
    LAUNCHER=${launch[*]} FOLDERS=mpi ROUTES=cluster TIME_FACTOR=5 \
        tests/run rma/{active_target,dynamic,locks,passive} || exit
    # Its puts make 1,536 packets, of which the second cable should carry almost half.
    first=$(packets_on cable0) second=$(packets_on cable1)
    expect 0 timeout -k 5 120 "${launch[@]}" -n 2 "$BUILD/tests/cli/striped" 3
    first=$(($(packets_on cable0) - first)) second=$(($(packets_on cable1) - second))
    echo "striped transfers sent $first packets on one cable, and $second on the other"
    ((first > 500 && second > 500))
    exit
    ;;
esac

source tests/cli/check.bash
# The guests' kernel is fetched, if need be, before the network goes.
[[ -n ${TEST_IS_ISOLATED:-} ]] || scripts/softroce-run --prepare || exit
isolate --net --pid --fork --kill-child --mount-proc
ip link set lo up

# The cables are streams, since datagrams would be lost in the burst that answers a long read.
boot() { # ROLE NUMBER listen|connect
    local cable cables=
    for cable in 0 1; do
        cables+=" -device virtio-net-pci,netdev=cable$cable,romfile=,mac=52:54:00:00:0$cable:0$2"
        cables+=" -netdev socket,id=cable$cable,$3=127.0.0.1:500$cable"
    done
    SOFTROCE_CPUS=1 SOFTROCE_MEM=1024 SOFTROCE_QEMU_ARGS=$cables \
        scripts/softroce-run env BUILD="$BUILD" "$0" "$1"
}
boot second 2 listen &
while kill -0 $! && ! ss -Hltn 'sport = 5001' | grep -q .; do sleep 0.1; done
boot first 1 connect
status=$?
kill $!
exit $status

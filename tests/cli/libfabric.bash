#!/bin/bash
# What the tests of libfabric source. They run where the only network is loopback.
source tests/cli/check.bash
[[ -e $BUILD/tests/ofi-strict/libfabric.so.1 ]] || skip "Farside was built without libfabric"
isolate --net --mount
PATH=$PATH:/usr/sbin:/sbin
ip link set lo up || exit
export FARSIDE_NODES=2 SLINGSHOT_VNIS=7 SLINGSHOT_DEVICES=cxi0,cxi1

job() { timeout $((30 * ${TIME_FACTOR:-1})) mpiexec -n 2 "$@"; }
probe() { job window_probe 100; }

posing_as() { # PROVIDER COMMAND...
    FI_PROVIDER=$1 STRICT_PROFILE=$1 LD_LIBRARY_PATH=$BUILD/tests/ofi-strict "${@:2}"
}

forcing() { # PROVIDER COMMAND...
    FI_PROVIDER=$1 FARSIDE_MTL=ofi FARSIDE_OSC=ofi "${@:2}"
}

# Where ranks race to report a fault, at least one of them says this.
says() { # PATTERN
    grep -qE -- "$1" <<<"$output" || fail "no line matches \"$1\""
}

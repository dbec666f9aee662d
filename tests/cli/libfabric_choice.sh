#!/bin/bash
# When libfabric is chosen, what is said about it, and what happens when it cannot be used.
source tests/cli/libfabric.bash

# A machine of our own making, with no device at first.
mount -t tmpfs classes /sys/class || exit
[[ ! -d /sys/bus/pci/drivers ]] || mount -t tmpfs drivers /sys/bus/pci/drivers || exit
export LD_LIBRARY_PATH=$BUILD/tests/ofi-strict

LD_DEBUG=files FARSIDE_VERBOSE=1 expect 0 probe
lines 1 '^pt2pt$'
lines 0 'file=libfabric'
lines 2 'ofi: it ranks last, because this machine has no device of Slingshot, EFA or Omni-Path'

with_device() { # PROVIDER FOLDER COMMAND...
    mkdir -p "$2" || exit
    STRICT_PROFILE=$1 "${@:3}"
    local status=$?
    rmdir "$2"
    return $status
}
on_slingshot() { with_device cxi /sys/class/cxi/cxi0 "$@"; }

FARSIDE_VERBOSE=1 expect 0 on_slingshot probe
lines 1 '^ofi$'
lines 2 'mtl: selected ofi'
lines 2 'ofi: using the provider cxi of libfabric .* on cxi0, because it has found a device of Slingshot'
FARSIDE_VERBOSE=1 expect 0 with_device opx /sys/class/infiniband/hfi1_0 probe
lines 2 'provider opx .* a device of Omni-Path'
FARSIDE_VERBOSE=1 expect 0 posing_as efa probe
lines 2 'provider efa .* a device of EFA'
FARSIDE_NODES=1 LD_DEBUG=files expect 0 on_slingshot probe
lines 0 'file=libfabric'

# The ranks of a node share out the devices that the launcher has granted.
FARSIDE_VERBOSE=1 expect 0 on_slingshot timeout 60 mpiexec -n 4 window_probe 100
lines 2 'provider cxi .* on cxi1'
SLINGSHOT_DEVICES=cxi1 FARSIDE_VERBOSE=1 expect 0 on_slingshot probe
lines 2 'provider cxi .* on cxi1'

expect 0 on_slingshot farside-info
lines 2 '(mtl|osc) +ofi +priority +70'
lines 1 'would use the provider cxi .* a device of Slingshot'
expect 0 on_slingshot job farside-doctor --min-memlock 0
says 'the component ofi uses the provider cxi'

# ---- A device that cannot be used

unset SLINGSHOT_VNIS
FARSIDE_VERBOSE=1 expect 0 on_slingshot probe
lines 1 '^pt2pt$'
says 'mtl: not ofi: .*no network id in SLINGSHOT_VNIS'
expect 1 on_slingshot job farside-doctor --min-memlock 0
says '^Finding: The job uses the component tcp'
says 'SLINGSHOT_VNIS'

echo 'not a library' >"$scratch/libfabric.so.1"
LD_LIBRARY_PATH=$scratch FARSIDE_VERBOSE=1 expect 0 on_slingshot probe
lines 1 '^pt2pt$'
says 'mtl: not ofi: .*libfabric.so.1'
LD_LIBRARY_PATH=$scratch expect 16 forcing tcp probe
says 'FARSIDE_MTL forces ofi, which cannot run: .*libfabric.so.1'

# ---- The real library

umount /sys/class
unset LD_LIBRARY_PATH
expect 16 forcing carrier-pigeon probe
says 'no provider of messages and RMA for FI_PROVIDER=carrier-pigeon'
FARSIDE_OSC=ofi FI_PROVIDER=tcp expect 0 probe
lines 1 '^ofi$'
FARSIDE_MTL=ofi FI_PROVIDER=tcp expect 0 probe
lines 1 '^pt2pt$'

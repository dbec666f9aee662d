#!/bin/bash
# UCX ranks above TCP only if it can itself use RDMA, whatever devices the system lists.
source tests/cli/check.bash
export FARSIDE_NODES=2 FARSIDE_RDMA_DEVICE=none UCX_TLS=tcp UCX_NET_DEVICES=lo
FARSIDE_OSC=ucx mpiexec -n 2 window_probe 100 &>/dev/null || skip "UCX cannot run here"
isolate --mount

# UCX finds its interfaces in /sys/class/net.
mkdir -p "$scratch/class/infiniband/unusable0"
cp -a --attributes-only -d /sys/class/net "$scratch/class/"
mount --bind "$scratch/class" /sys/class || skip "this machine allows no mount over /sys"

FARSIDE_VERBOSE=1 expect 0 mpiexec -n 2 window_probe 100
lines 2 'mtl: not ucx: UCX can use none of the RDMA devices'
lines 2 'mtl: selected tcp'
lines 1 '^pt2pt$'
FARSIDE_MTL=tcp expect 0 mpiexec -n 2 window_probe 100
lines 1 '^pt2pt$'
FARSIDE_MTL=tcp expect 0 mpiexec -n 2 window_probe 100 ucx
lines 1 '^ucx$'

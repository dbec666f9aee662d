#!/bin/bash
# Which component a window gets, what is said about it, and what happens when one cannot run.
source tests/cli/check.bash

with_double() { LD_LIBRARY_PATH=$BUILD/tests/verbs-double "$@"; }
probe() { mpiexec -n 2 window_probe "$@"; }
export FARSIDE_RDMA_DEVICE=double0 # so that a real device changes nothing

FARSIDE_VERBOSE=1 expect 0 probe 100
lines 1 '^sm$'
lines 2 'osc: not rdma: no peer of the window is on another node'

FARSIDE_NODES=2 expect 0 with_double probe 100
lines 1 '^rdma$'

# Without a usable port, and then with one rank unable to register.
FARSIDE_NODES=2 FARSIDE_MTL=tcp FARSIDE_VERBOSE=1 FARSIDE_RDMA_PORT=1 expect 0 with_double probe 100
lines 2 'osc: not rdma: no usable RDMA port: double0 port 1 is not active'
lines 1 '^(pt2pt|ucx)$'
FARSIDE_NODES=2 FARSIDE_VERBOSE=1 DOUBLE_MEMLOCK=4000000 expect 0 with_double probe 3000000
lines 1 '^farside\[1\] osc: not rdma: cannot register 3000000 bytes.*ulimit -l'
lines 1 '^farside\[0\] osc: not rdma: on another rank, cannot register 3000000 bytes.*ulimit -l'
lines 1 '^(pt2pt|ucx)$'

FARSIDE_NODES=2 FARSIDE_OSC=sm expect 16 probe 100
[[ $output == *'MPI_Win_create'*'FARSIDE_OSC forces sm, which cannot run: the window spans'* ]] ||
    fail 'no reason was given'

# The info key asks; the setting decides.
expect 0 probe 100 ' PT2PT '
lines 1 '^pt2pt$'
expect 0 probe 100 rdma
lines 1 '^sm$'
FARSIDE_OSC=' Ucx' expect 0 probe 100 pt2pt
lines 1 '^ucx$'

for mtl in tcp verbs ucx; do
    for osc in rdma ucx pt2pt; do
        FARSIDE_NODES=2 FARSIDE_MTL=$mtl FARSIDE_OSC=$osc expect 0 with_double probe 300000
        lines 1 "^$osc\$"
    done
done

TEST_DISPLACEMENT=97 expect 48 probe 100
lines 1 '^farside\[0\].*MPI_Put.*MPI_ERR_RMA_RANGE.*100 bytes at displacement 97.*100 bytes of target rank 1'

expect 0 with_double farside-info
lines 1 'double0 port 1 is not active; double0 port 2 \(RoCE, MTU 1024, GID 1\)'
lines 1 'osc +rdma +priority'
lines 1 'FARSIDE_RDMA_DEVICE=double0'
FARSIDE_RDMA_GID=0 expect 0 with_double farside-info
lines 1 'osc +rdma +cannot run here: .*has no address'
FARSIDE_MTL=carrier-pigeon expect 1 farside-info
lines 1 'the choices are shm, verbs, ucx, ofi, tcp'

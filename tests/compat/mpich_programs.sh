#!/bin/bash
# seconds: 120
# C programs that were built for MPICH: some of our own tests, and one of the translation itself.
source tests/compat/compat.bash
need_mpich

for name in compat/translation mpi/{attributes,collectives,communicators,sessions,io/calls} \
    mpi/{removed,sentinels,stale_handles} mpi/topo/{graphs,neighbours} mpi/rma/{accumulate,active_target,misuse}; do
    ranks=$(sed -n 's|^// ranks: \([0-9]* \)\{0,1\}\([0-9]*\).*|\2|p' "tests/$name.c")
    expect 0 mpich_cc "tests/$name.c" -lm -o "$scratch/program"
    expect 0 mpiexec --mpich-abi -n "${ranks:-2}" "$scratch/program"
done

# This MPICH's library may lack some of the extensions, so the layer itself is linked.
expect 0 mpich_cc tests/compat/mpich_extensions.c "$layer/libfarside_mpich.so" -o "$scratch/program"
expect 0 mpiexec --mpich-abi -n 2 "$scratch/program"

expect 0 mpicxx.mpich "${sanitizer[@]}" -w tests/compat/bindings.cc -o "$scratch/program"
expect 0 mpiexec --mpich-abi -n 2 "$scratch/program"
lines 2 '^product 12, deleted 2, rank error 1$'

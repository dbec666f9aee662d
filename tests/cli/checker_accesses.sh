#!/bin/bash
# With mpicc --check, the checker finds mistakes in loads, stores and threads.
source tests/cli/checker.bash
[[ -z ${SANITIZE:-} ]] || skip "this needs a library without sanitizers"
source=tests/checked/accesses.c

expect 0 mpicc --check -O2 -fopenmp -c $source -o "$scratch/accesses.o"
expect 0 mpicc --check -fopenmp "$scratch/accesses.o" -o "$scratch/accesses"
plays 2 "$scratch/accesses" $source
FARSIDE_NODES=2 FARSIDE_MTL=tcp FARSIDE_OSC=pt2pt plays 2 "$scratch/accesses" $source

# Such a program is checked under any launcher, unless it is told not to be.
expect $FOUND timeout 30 mpiexec -n 2 "$scratch/accesses"
names_marked_lines $source
FARSIDE_CHECK=0 expect 0 timeout 30 mpiexec -n 2 "$scratch/accesses"

expect 2 mpicc --check -fsanitize=undefined,thread $source -o "$scratch/both"
lines 1 'cannot be combined with -fsanitize=undefined,thread'

if command -v mpifort >/dev/null; then
    expect 0 mpifort --check tests/checked/halo.f90 -o "$scratch/halo"
    plays 2 "$scratch/halo" tests/checked/halo.f90
fi

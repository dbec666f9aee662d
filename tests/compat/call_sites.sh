#!/bin/bash
# A fatal error names the program's line, and not one of the layer that the call came through.
source tests/compat/compat.bash
need_mpich
[[ -e $BUILD/lib/libfarside_fortran.so ]] || skip "the Fortran bindings were not built"
readonly ERR_RMA_RANGE=48

names_lines() { # SOURCE CREATION-MARK MPIEXEC-ARGUMENT...
    expect $ERR_RMA_RANGE timeout 20 mpiexec "${@:3}"
    places 1 "on an unnamed window made at $(line_of "$1" "$2")$"
    places 1 "called at $(line_of "$1" put) in "
    lines 0 'libfarside|libmpi|src/compat'
}

fortran=tests/compat/mistaken.f90
expect 0 mpifort -g $fortran -o "$scratch/standard"
names_lines $fortran create -n 1 "$scratch/standard"
expect 0 mpich_fortran -g $fortran -o "$scratch/fortran"
names_lines $fortran create --mpich-abi -n 1 "$scratch/fortran"
expect 0 mpich_cc -g tests/cli/mistaken.c -o "$scratch/c"
names_lines tests/cli/mistaken.c allocate --mpich-abi -n 2 "$scratch/c" unnamed

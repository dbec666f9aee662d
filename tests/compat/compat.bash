#!/bin/bash
# What the tests of src/compat share.
source tests/cli/check.bash
# shellcheck disable=SC2034
layer=$BUILD/lib/farside/mpich
sanitizer=(${SANITIZE:+"-fsanitize=$SANITIZE"})
# The layer is preloaded, and so comes before the sanitizer's library. It replaces none of its calls.
export ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}verify_asan_link_order=0

need_mpich() {
    [[ -d $layer ]] || skip "the MPICH interface was not built: it needs Python 3"
    echo '#include <mpi.h>' | mpicc.mpich -E - &>/dev/null ||
        skip "MPICH's compiler and headers are missing: scripts/install-deps compat"
}

mpich_cc() { mpicc.mpich "${sanitizer[@]}" -D_GNU_SOURCE -pthread -w "$@"; }
mpich_fortran() { mpifort.mpich "${sanitizer[@]}" -DFOR_MPICH "$@"; }

# Builds bindings.F90 with the module and with mpif.h, then the other Fortran programs, and runs them.
check_fortran() { # C-COMPILER FORTRAN-COMPILER [MPIEXEC-OPTION...]
    local interface
    expect 0 "$1" -c tests/compat/mixed.c -o "$scratch/mixed.o"
    for interface in USE_MODULE USE_INCLUDE; do
        expect 0 "$2" -D$interface -ffree-line-length-none -J"$scratch" tests/compat/bindings.F90 \
            "$scratch/mixed.o" -o "$scratch/bindings"
        expect 0 timeout 40 mpiexec "${@:3}" -wdir "$scratch" -n 2 "$scratch/bindings"
        lines 2 '^all checked$'
    done
    expect 0 "$2" -ffree-line-length-none -J"$scratch" tests/compat/f08.F90 "$scratch/mixed.o" -o "$scratch/f08"
    expect 0 timeout 40 mpiexec "${@:3}" -n 2 "$scratch/f08"
    lines 2 '^all checked$'

    # A profiler in C, preloaded beside one rank and linked into the other.
    expect 0 "$1" -fPIC -c tests/compat/profiler.c -o "$scratch/profiler.o"
    expect 0 "$1" -shared "$scratch/profiler.o" -o "$scratch/profiler.so"
    expect 0 "$2" -c tests/compat/profiled.f90 -o "$scratch/profiled.o"
    expect 0 "$2" "$scratch/profiled.o" -o "$scratch/plain"
    expect 0 "$2" "$scratch"/profile{d,r}.o -o "$scratch/profiled"
    expect 0 timeout 40 mpiexec "${@:3}" -env LD_PRELOAD "$scratch/profiler.so" "$scratch/plain" : "$scratch/profiled"
    lines 2 '^sum 64$'
    lines 6 '^profiled MPI_Allreduce$'
    lines 0 MPI_Type_commit
}

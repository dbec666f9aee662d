#!/bin/bash
# The compiler wrappers work from a moved tree, with no environment.
source tests/cli/check.bash

prefix="$scratch/moved tree"
mkdir "$prefix" && cp -a "$BUILD"/{bin,include,lib} "$prefix"
echo '#include <mpi.h>
int main(void) { return MPI_Init(0, 0) || MPI_Finalize(); }' | tee "$scratch/c.c" >"$scratch/c++.cc"

expect 0 "$prefix/bin/mpicc" -Wall -Werror -c "$scratch/c.c" -o "$scratch/c.o"
expect 0 "$prefix/bin/mpicc" "$scratch/c.o" -o "$scratch/c"
expect 0 "$prefix/bin/mpicxx" -Wall -Werror "$scratch/c++.cc" -o "$scratch/c++"
expect 0 env -i "$prefix/bin/mpiexec" "$scratch/c" : "$scratch/c++"
expect 0 ldd "$scratch/c"
lines 1 "libmpi_abi.so.1 => .*moved tree/lib"

expect 0 mpicc -show 'a b.c'
lines 1 "-I$BUILD/include 'a b.c' .*-lmpi_abi$"
expect 0 mpicc -show -c a.c
lines 0 -lmpi_abi
MPI_CXX=other++ expect 0 mpicxx -show
lines 1 '^other\+\+ '
expect 0 mpic++ -cxx=other++ --showme:command
lines 1 '^other\+\+$'

answers() { # QUERY PATTERN
    expect 0 mpicc "$1"
    lines 1 "^$2\$"
}
flags="(-f[^ ]* |-W[^ ]* )*" # those of a sanitizer
answers --showme:version 'mpicc: Farside [0-9.]+'
answers --showme:incdirs "$BUILD/include"
answers -showme:libdirs "$BUILD/lib"
answers -showme:libs mpi_abi
answers -show-compile-info "$flags-I$BUILD/include"
answers -show-link-info "$flags-L$BUILD/lib .*-lmpi_abi"
answers --link-info "[^ ]+ .*-I$BUILD/include .*-lmpi_abi"
expect 2 mpicc --showme:everything

# The header is old C, names its parameters, and warns of each name that MPI 3.0 removed.
cat >"$scratch/old.c" <<'END'
#include <mpi-ext.h>
int main(void) { MPI_Aint bytes; return MPI_Init(0, 0) || MPI_Type_extent(MPI_UB, &bytes) || bytes || MPI_Finalize(); }
END
expect 0 mpicc -std=c89 -pedantic-errors "$scratch/old.c" -o "$scratch/old"
lines 2 'warning: .*MPI_(Type_extent|UB).* is deprecated: removed in MPI 3.0; use MPI_Type_'
expect 0 "$scratch/old"
expect 0 mpicc -Werror -DFARSIDE_NO_DEPRECATION_WARNINGS -fsyntax-only "$scratch/old.c"
expect 0 mpicc -E "$scratch/old.c"
lines 1 ' MPI_Put \(const void \*origin_addr, int origin_count,'

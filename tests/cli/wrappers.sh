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

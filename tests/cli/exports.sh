#!/bin/bash
# Every function that the headers declare links, under both of its names, and nothing else is exported.
source tests/cli/check.bash

echo '#include <mpi-ext.h>' | mpicc -E -x c - | grep -v '^typedef' | grep -oP '\bP?MPIX?_\w+(?= *\((?!\*))' |
    sort -u >"$scratch/declared"
output=$(<"$scratch/declared")
lines 702 '^PMPI_' # the standard ABI's 664, 28 conversions and 10 removed functions
lines 702 '^MPI_'

{
    echo '#include <mpi-ext.h>'
    echo 'void (*functions[])(void) = {'
    sed 's/.*/(void (*)(void))&,/' "$scratch/declared"
    echo '}; int main(void) { return !functions[0]; }'
} >"$scratch/all.c"
expect 0 mpicc -w "$scratch/all.c" -o "$scratch/all"
expect 0 "$scratch/all"

nm -D --defined-only --format=just-symbols "$BUILD/lib/libmpi_abi.so.1" |
    grep -vxE 'MPI_F(08)?_STATUS(ES)?_IGNORE' | sort >"$scratch/exported"
expect 0 diff "$scratch/declared" "$scratch/exported"

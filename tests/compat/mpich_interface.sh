#!/bin/bash
# The layer has MPICH's constants, and every symbol of MPICH's libraries.
source tests/compat/compat.bash
need_mpich

# An older MPICH lacks the newest constants, and gives a type that it cannot support the null handle.
echo '#include <mpi.h>' | mpicc.mpich -E -dD - | grep -ow 'MPI_\w*' | sort -u >"$scratch/names"
{
    echo '#include <mpi.h>'
    echo '#define CONSTANT(family, name, value) _Static_assert((int)(long)(name) == (int)(value) ||
        (int)(long)(name) == MPI_DATATYPE_NULL, #name);' | tr -d '\n'
    printf '\n#define %s CONSTANT' HANDLE KEY
    echo
    grep -wFf "$scratch/names" src/compat/mpich/constants.def
} >"$scratch/constants.c"
expect 0 mpich_cc -fsyntax-only "$scratch/constants.c"
(($(wc -l <"$scratch/constants.c") > 290)) || fail "too few constants were compared"

exports() { nm -D --defined-only --format=just-symbols "$@" | sort -u; }
exports "$layer/libfarside_mpich.so" >"$scratch/ours"
{
    exports "$BUILD/lib/libmpi_abi.so.1" | grep -E '^P?MPI_'
    exports "$(mpicc.mpich -print-file-name=libmpich.so)"
    # Only MPICH's own bindings call its glue.
    exports "$(mpicc.mpich -print-file-name=libmpichfort.so)" | grep -v mpi_c_interface_glue
} | sort -u >"$scratch/wanted"
(($(wc -l <"$scratch/wanted") > 6000)) || fail "too few functions were compared"
expect 0 comm -23 "$scratch/wanted" "$scratch/ours"
lines 0 .

# A call from the library to one of its own names would land in the layer.
expect 0 readelf --relocs --wide "$BUILD/lib/libmpi_abi.so.1"
lines 0 'MPI_'

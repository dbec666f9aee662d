#!/bin/bash
# Fortran programs that mpifort builds.
source tests/compat/compat.bash
[[ -x $BUILD/bin/mpifort ]] || skip "mpifort was not built: it needs gfortran and Python 3"

check_fortran mpicc mpifort

# Fixed form, from a moved tree.
prefix="$scratch/moved tree"
mkdir "$prefix" && cp -a "$BUILD"/{bin,include,lib} "$prefix"
printf '      %s\n' "include 'mpif.h'" 'call MPI_Init(i)' 'call MPI_Comm_size(MPI_COMM_WORLD, n, i)' \
    'call MPI_Finalize(i)' 'print *, n' end >"$scratch/fixed.f"
expect 0 "$prefix/bin/mpifort" -std=f2008 -Werror "$scratch/fixed.f" -o "$scratch/fixed"
expect 0 timeout 40 "$prefix/bin/mpiexec" -n 3 "$scratch/fixed"
lines 3 '^ +3$'

# The module knows its subroutines' arguments.
printf '%s\n' 'use mpi' 'call MPI_Barrier(MPI_COMM_WORLD)' end >"$scratch/mistake.f90"
expect 1 mpifort -fsyntax-only "$scratch/mistake.f90"
lines 1 'Missing actual argument.*ierror'
printf '%s\n' 'use mpi_f08' 'call MPI_Barrier(MPI_INTEGER)' end >"$scratch/mistake.f90"
expect 1 mpif90 -fsyntax-only "$scratch/mistake.f90"
lines 1 'no specific subroutine for the generic .*mpi_barrier'

# Every procedure that the modules declare is there to link.
grep -oiP '^(subroutine|.* function) \KP?MPIX?_\w+(?=\()' "$BUILD/generated/compat/modules.f90" | tr '[:upper:]' '[:lower:]' |
    grep -vE '_function(_c)?$|equal$|sizeof' | sed 's/$/_/' | sort -u >"$scratch/declared"
(($(wc -l <"$scratch/declared") > 2000)) || fail "too few procedures were compared"
expect 0 comm -23 "$scratch/declared" <(nm -D --defined-only --format=just-symbols "$BUILD/lib/libfarside_fortran.so.1" | sort)
lines 0 .

# The C functions stay the library's alone.
expect 0 nm -D --defined-only "$BUILD/lib/libfarside_fortran.so.1"
lines 0 MPI_

#!/bin/bash
# Fortran programs that were built for MPICH.
source tests/compat/compat.bash
need_mpich
check_fortran mpich_cc mpich_fortran --mpich-abi

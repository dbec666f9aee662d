#!/bin/bash
# Given only PATH, CMake and Meson take all three languages from Farside, and not from the system's MPI.
source tests/package/installed.bash
[[ -x $BUILD/bin/mpifort ]] || skip "mpifort was not built: it needs gfortran and Python 3"
for name in mpicc mpiCC mpif90; do
    command -v $name >/dev/null || skip "no other MPI has $name here: scripts/install-deps package"
done
PATH=$BUILD/bin:$PATH

check_programs() { # FOLDER
    expect 0 mpiexec "$1/in_c" : "$1/in_cxx" : "$1/in_fortran"
    lines 3 '^Farside '
}

expect 0 cmake -S tests/package/languages -B "$scratch/cmake"
lines 3 "Found MPI_(C|CXX|Fortran): $BUILD/lib/"
expect 0 cmake --build "$scratch/cmake"
check_programs "$scratch/cmake"

# Some versions of Meson ask pkg-config for Open MPI before it looks at PATH.
if pkg-config --exists ompi-c; then export PKG_CONFIG_LIBDIR=/dev/null; fi
expect 0 meson setup "$scratch/meson" tests/package/languages
expect 0 meson compile -C "$scratch/meson"
check_programs "$scratch/meson"

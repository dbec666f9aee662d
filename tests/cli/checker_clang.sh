#!/bin/bash
# The same with Clang's instrumentation and its OpenMP runtime.
source tests/cli/checker.bash
[[ -z ${SANITIZE:-} ]] || skip "this needs a library without sanitizers"
echo 'int main(void) { return 0; }' | clang -fopenmp -x c - -o "$scratch/empty" 2>/dev/null ||
    skip "Clang or its OpenMP runtime is not installed"

expect 0 mpicc -cc=clang --check -O1 -fopenmp tests/checked/accesses.c -o "$scratch/accesses"
plays 2 "$scratch/accesses" tests/checked/accesses.c
